package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/testguard/testguard/internal/scripttest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"guard": func() {
		hasty = os.Getenv("HASTY") != ""
		main()
	}})
}

// TestScripts runs each story in testdata/script, with real git.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scripttest.Params(filepath.Join("testdata", "script")))
}
