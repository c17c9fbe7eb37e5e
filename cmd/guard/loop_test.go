package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/testguard/testguard/internal/scripttest"
)

// TestLoop runs the stories of the local loop, with real git, go and hooks.
func TestLoop(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scripttest.WithGo(t, scripttest.Params(filepath.Join("testdata", "loop"))))
}
