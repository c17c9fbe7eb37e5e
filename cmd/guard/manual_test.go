package main

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/scripttest"
)

// TestManual plays the manual's examples.
func TestManual(t *testing.T) {
	t.Parallel()
	params := scripttest.WithGo(t, scripttest.Params(filepath.Join("testdata", "manual")))
	params.Cmds["finds"] = finds
	testscript.Run(t, params)
}

// finds requires exactly one finding, and undoes the change: finds SEVERITY RULE [COMMAND]
func finds(ts *testscript.TestScript, _ bool, args []string) {
	status := map[string]string{"stop": "1", "note": "0"}[args[0]]
	scripttest.Status(ts, false, slices.Concat([]string{status, "guard"}, args[2:], []string{"--format", "json"}))
	var r report.Report
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &r))
	if len(r.Findings) != 1 || string(r.Findings[0].Rule) != args[1] {
		ts.Fatalf("want one finding, of %s", args[1])
	}
	ts.Check(ts.Exec("git", "reset", "-q", "--hard"))
}

// The commands that sentences and tables name are not run, but they must exist, with their flags.
func TestManualNamesRealCommands(t *testing.T) {
	pages, err := scripttest.Manual()
	if err != nil {
		t.Fatal(err)
	}
	placeholder := regexp.MustCompile(`^[A-Z]+$`)
	for name, page := range pages {
		for _, span := range page.Spans {
			words := strings.Fields(span)
			if len(words) == 0 || words[0] != "guard" {
				continue
			}
			cmd, args, err := rootCommand().Find(goFlagsLast(rootCommand(), words[1:]))
			if err == nil {
				err = cmd.ParseFlags(args)
			}
			if rest := cmd.Flags().Args(); err == nil && cmd.HasSubCommands() && !slices.ContainsFunc(rest, placeholder.MatchString) {
				err = cobra.NoArgs(cmd, rest)
			}
			if err != nil {
				t.Errorf("%s: %s: %v", name, span, err)
			}
		}
	}
}
