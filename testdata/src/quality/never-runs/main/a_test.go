package main

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) { // want `TestMain never calls m.Run`
	os.Setenv("MODE", "test")
}
