package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/testguard/testguard/internal/scripttest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"golangci-lint": main})
}

// TestScripts gives each story one cache for all its runs, as a user has.
func TestScripts(t *testing.T) {
	params := scripttest.WithGo(t, scripttest.Params("testdata"))
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("GOLANGCI_LINT_CACHE", filepath.Join(t.TempDir(), "cache"))
		return setup(env)
	}
	testscript.Run(t, params)
}
