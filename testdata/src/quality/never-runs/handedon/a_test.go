package handedon

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Getenv("NO_DATABASE") != "" {
		return
	}
	os.Exit(Main(m))
}
