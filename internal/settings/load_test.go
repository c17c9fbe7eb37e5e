package settings

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/scripttest"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "rules:\n  test-retired: off\nregression:\n  - suites: e2e/suites/\n    goldens: [e2e/want]\napproval: {allow-author: true}\n"
	want := Default()
	want.Rules = map[finding.Rule]finding.Severity{finding.TestRetired: finding.Off}
	want.Regression = []Regression{{Suites: "e2e/suites", Goldens: []string{"e2e/want"}}}
	want.Approval.AllowAuthor = true
	for name, tt := range map[string]struct {
		text string
		want Settings
	}{
		"clean":           {text, want},
		"CRLF":            {strings.ReplaceAll(text, "\n", "\r\n"), want},
		"byte-order mark": {"\ufeff" + text, want},
		"document marks":  {"---\n" + text + "---\n", want},
		"empty":           {"", Default()},
		"only a comment":  {"# nothing yet\n", Default()},
		"empty section":   {"approval:\n", Default()},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Load(change.Memory{File: tt.text})
			if diff := cmp.Diff(tt.want, got); err != nil || diff != "" {
				t.Errorf("error %v, diff (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nexlude: [a]":                    `:2: unknown key "exlude": did you mean "exclude"?`,
		"approval:\n\n  trustlabel: no":    `:3: unknown key "trustlabel": did you mean "trust-label"?`,
		"rules: {test-retird: note}":       `:1: unknown rule "test-retird": did you mean "test-retired"?`,
		"rules:\n  test-retired: warn":     `:2: test-retired must be stop, note or off, not "warn"`,
		"rules:\n  test-retired:":          `:2: test-retired needs a single value`,
		"rules: [test-retired]":            `:1: rules must hold keys and values`,
		"exclude: vendor/**":               `:1: exclude must be a list`,
		"exclude:\n  - a\n  - '[b'":        `:3: "[b" is not a valid pattern`,
		"goldens: [/api/**]":               `:1: "/api/**" can match nothing`,
		"regression:\n  - goldens: [a]":    `:2: a regression layout needs suites`,
		"approval: {label: ''}":            `:1: label needs a single value`,
		"approval: {label: 'a,b'}":         `:1: a label cannot hold a comma`,
		"approval: {allow-author: maybe}":  `:1: allow-author must be true or false`,
		"exclude: [a]\nexclude: [b]":       `:2: mapping key "exclude" already defined`,
		"exclude: [a]\n\tgoldens: [b]":     `:2: invalid YAML`,
		"exclude: [a]\n---\nexclude: [b]":  `:2: holds a second document`,
		"exclude: &self [*self]":           `:1: exclude needs a single value`,
		"#" + strings.Repeat("x", maxSize): `:1: is over the limit`,
	} {
		got, err := Load(change.Memory{File: text})
		if _, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(err.Error(), File+want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
		if diff := cmp.Diff(Default(), got); diff != "" {
			t.Errorf("%.40q: not the defaults (-want +got):\n%s", text, diff)
		}
	}
}

func TestTheManualsExampleIsValid(t *testing.T) {
	pages, err := scripttest.Manual()
	if err != nil {
		t.Fatal(err)
	}
	example, err := pages["settings.md"].Example("# .guard.yml")
	if err != nil {
		t.Fatal(err)
	}
	got, err := Parse([]byte(example.Text))
	want := Default()
	if diff := cmp.Diff(want.Approval, got.Approval, cmpopts.EquateEmpty()) + cmp.Diff(want.Regression, got.Regression); err != nil || diff != "" || len(got.Rules) == 0 {
		t.Errorf("error %v, rules %v, and what it calls the defaults differs by:\n%s", err, got.Rules, diff)
	}
}
