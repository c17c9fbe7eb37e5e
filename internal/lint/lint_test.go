package lint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/lint"
	"github.com/testguard/testguard/internal/lint/qualitypass"
	"github.com/testguard/testguard/internal/load/folder"
)

const flawed = `package m

import "testing"

func TestLogs(t *testing.T) {
	if got := Fee(); got != 1 {
		t.Logf("got %d, want 1", got)
	}
}

func TestSkips(t *testing.T) {
	t.Skip()
	if Fee() != 1 {
		t.Fatal()
	}
}
`

func run(t *testing.T, o lint.Options, files map[string]string) (lint.Result, error) {
	dir := t.TempDir()
	files["go.mod"] = "module m\n"
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	folders, err := folder.Match(dir, []string{"./..."})
	if err != nil {
		t.Fatal(err)
	}
	shown, binding, err := o.Rules()
	if err != nil {
		return lint.Result{}, err
	}
	return lint.Run(dir, folders, shown, binding)
}

func TestWhichFindingsShowAndWhichFail(t *testing.T) {
	for _, tt := range []struct {
		enable, disable string
		advisory        bool
		want            string
	}{
		{want: "cannot-fail; fails"},
		{advisory: true, want: "cannot-fail; permanent-skip (advisory); fails"},
		{advisory: true, disable: "cannot-fail", want: "permanent-skip (advisory)"},
		{advisory: true, disable: "all"},
		{enable: "permanent-skip", disable: "all", want: "permanent-skip; fails"},
		{enable: "cannot-fial", want: `unknown rule "cannot-fial": did you mean "cannot-fail"?`},
	} {
		o := lint.Options{Switches: qualitypass.Switches{Enable: strings.Fields(tt.enable), Disable: strings.Fields(tt.disable)}, Advisory: tt.advisory}
		result, err := run(t, o, map[string]string{"m_test.go": flawed})
		var got []string
		for _, f := range result.Findings {
			if f.Advisory {
				f.Rule += " (advisory)"
			}
			got = append(got, f.Rule)
		}
		if err != nil {
			got = append(got, err.Error())
		} else if result.Fails() {
			got = append(got, "fails")
		}
		if strings.Join(got, "; ") != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}

func TestAFixIsGivenInBytesOfItsFile(t *testing.T) {
	result, err := run(t, lint.Options{}, map[string]string{"a_test.go": "package m\n", "m_test.go": flawed})
	if err != nil || len(result.Findings) != 1 || result.Findings[0].Fix == nil {
		t.Fatalf("got %+v, %v", result, err)
	}
	fix := result.Findings[0].Fix
	if got := flawed[:fix.Start] + fix.New + flawed[fix.End:]; got != strings.Replace(flawed, "Logf", "Errorf", 1) {
		t.Errorf("the fix gives:\n%s", got)
	}
}

func TestAFolderWithABrokenFileIsAnErrorAndHasNoFindings(t *testing.T) {
	result, err := run(t, lint.Options{}, map[string]string{"a_test.go": "package m\nfunc (", "m_test.go": flawed})
	if !strings.Contains(fmt.Sprint(err), "a_test.go") || len(result.Findings) > 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestBacklogRanksByRuleAndCountsATestOnce(t *testing.T) {
	var result lint.Result
	for i, test := range strings.Fields("A A B C D E") {
		result.Findings = append(result.Findings, lint.Finding{Rule: "order-coupling", Rubric: 4, Path: "a", Line: i + 1, Test: test, Message: test})
	}
	result.Findings = append(result.Findings, lint.Finding{Rule: "never-runs", Path: "z", Line: 9, Test: "Z", Message: "Z"})
	var out strings.Builder
	const want = `REFACTOR-001 [test-quality:never-runs] z:9: Z
REFACTOR-002 [test-quality:4] a:1: A
REFACTOR-003 [test-quality:4] a:3: B
REFACTOR-004 [test-quality:4] a:4: C
REFACTOR-005 [test-quality:4] a:5: D
`
	if err := result.Backlog().WriteRows(&out); err != nil || out.String() != want {
		t.Errorf("got %v:\n%s", err, &out)
	}
}
