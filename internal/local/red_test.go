package local

import (
	"testing"

	"github.com/testguard/testguard/internal/gotool"
)

// A tool's failure reverts nothing, so a mistake here costs either work or a red tree.
func TestToolFailuresAreToldFromTheCodesOwn(t *testing.T) {
	for _, tt := range []struct {
		status gotool.Status
		output string
		want   bool
	}{
		{gotool.NotBuilt, "fee/fee.go:3:9: undefined: rate", false},
		{gotool.NotBuilt, "imports m/fee: import cycle not allowed", false},
		{gotool.NotBuilt, "found packages fee (a.go) and other (b.go)", false},
		{gotool.NotBuilt, "fee/fee.go:3:8: no required module provides package example.com/absent", true},
		{gotool.NotBuilt, "fee/fee.go:3:8: missing go.sum entry", true},
		{gotool.NotBuilt, `cgo: C compiler "gcc" not found`, true},
		{gotool.NotBuilt, "./fee.go:4:10: fatal error: zlib.h: No such file or directory", true},
		{gotool.Failed, "    fee_test.go:9: got 10, want 11", false},
		{gotool.Failed, "    fee_test.go:9: the child ended with signal: killed", false},
		{gotool.Failed, "panic: test timed out after 1s", false},
		{gotool.Failed, "signal: killed\nFAIL", true},
		{gotool.Failed, "    fee_test.go:9: write /tmp/a: no space left on device", true},
		{gotool.Passed, "signal: killed", false},
	} {
		inPackage := gotool.Outcome{Status: tt.status, Output: tt.output}
		inTest := gotool.Outcome{Status: tt.status, Tests: []gotool.Test{{Output: tt.output}}}
		if isToolFailure(inPackage) != tt.want || isToolFailure(inTest) != tt.want {
			t.Errorf("%s with %q: want %v", tt.status, tt.output, tt.want)
		}
	}
}

func TestRulesAreNeverReverted(t *testing.T) {
	for name, want := range map[string]bool{
		".guard.yml": true, "a/.gitignore": true, ".dockerignore": true, "a/.gitattributes": true, ".gitmodules": true,
		"a/.guard.yml": false, "ignore": false, "a/ignore.go": false,
	} {
		if isRules(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
