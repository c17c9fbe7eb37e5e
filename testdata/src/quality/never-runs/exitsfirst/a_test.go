package exitsfirst

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) { // want `TestMain never calls m.Run`
	os.Exit(0)
	m.Run()
}
