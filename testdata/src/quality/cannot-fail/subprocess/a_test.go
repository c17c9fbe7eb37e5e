package subprocess

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Getenv("CHILD") == "" {
		os.Exit(m.Run())
	}
	os.Exit(0)
}
