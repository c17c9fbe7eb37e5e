package main

import (
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/testguard/testguard/internal/scripttest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"testcount": main})
}

func TestScripts(t *testing.T) {
	params := scripttest.WithGo(t, scripttest.Params("testdata"))
	params.Cmds["vet"] = vet
	testscript.Run(t, params)
}

// vet runs go vet with testcount as its tool: vet STATUS ARG...
func vet(ts *testscript.TestScript, _ bool, args []string) {
	tool, err := exec.LookPath("testcount")
	ts.Check(err)
	scripttest.Status(ts, false, append([]string{args[0], "go", "vet", "-vettool=" + tool}, args[1:]...))
}
