package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/docs"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/scripttest"
)

func manual(t *testing.T) map[string]scripttest.Page {
	t.Helper()
	pages, err := scripttest.Manual()
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func TestEveryExampleIsPlayed(t *testing.T) {
	pages, played := manual(t), map[scripttest.Example]bool{}
	// This diagram is the only block with nothing to run.
	keys := [][]string{{"", "architecture.md", "forge: which commits"}}
	for _, pattern := range []string{"cmd/guard/testdata/manual/*.txtar", "*/*/testdata/manual.txtar"} {
		scripts, _ := fs.Glob(os.DirFS(".."), pattern)
		for _, script := range scripts {
			text, err := os.ReadFile("../" + script)
			if err != nil {
				t.Fatal(err)
			}
			keys = append(keys, regexp.MustCompile(`(?m)^example (\S+) '(.+?)'`).FindAllStringSubmatch(string(text), -1)...)
		}
	}
	for _, key := range keys {
		example, err := pages[key[1]].Example(key[2])
		if err != nil {
			t.Error(err)
		}
		played[example] = true
	}
	for name, page := range pages {
		for _, example := range page.Examples {
			if !played[example] {
				t.Errorf("%s: no script plays this block; add an example command to one in cmd/guard/testdata/manual:\n%s", name, example.Text)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, punctuation := manual(t), regexp.MustCompile(`[^\w -]`)
	for name, page := range pages {
		for _, link := range page.Links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			if file == "" {
				file = name
			}
			_, err := os.Stat(filepath.Join(filepath.Dir(page.Path), file))
			if err != nil || anchor != "" && !slices.ContainsFunc(pages[filepath.Base(file)].Headings, func(heading string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s: the link %s leads nowhere", name, link)
			}
		}
		if name != "README.md" && !slices.Contains(pages["README.md"].Links, "docs/"+name) {
			t.Errorf("the README does not list %s", name)
		}
	}
}

func TestEveryRuleIsExplained(t *testing.T) {
	for _, rule := range finding.Rules {
		for _, part := range []string{"```", "**Lets through:**", "**To clear it:**"} {
			if !strings.Contains(docs.Section(rule), part) {
				t.Errorf("the section on %s lacks %s", rule, part)
			}
		}
	}
}

func TestQualityRulesAreListedInOrder(t *testing.T) {
	rest := manual(t)["linting.md"].Text
	for _, rule := range quality.Rules {
		row := strings.Replace(fmt.Sprintf("\n| `%s` | %d |", rule.Name, rule.Rubric), " 0 ", " ", 1)
		var found bool
		if _, rest, found = strings.Cut(rest, row); !found || strings.Contains(rest, "| advisory |") == rule.Advisory {
			t.Fatalf("the row %q is missing or out of place", row)
		}
		if _, err := docs.Rule(rule.Name); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryJSONFieldIsNamed(t *testing.T) {
	for page, types := range map[string][]reflect.Type{
		"settings.md": {reflect.TypeFor[report.Report](), reflect.TypeFor[report.Target](), reflect.TypeFor[report.Approval](), reflect.TypeFor[finding.Finding]()},
		"planting.md": {reflect.TypeFor[report.Planting](), reflect.TypeFor[finding.Unnoticed]()},
		"verify.md":   {reflect.TypeFor[report.OldTests](), reflect.TypeFor[report.NotRun]()},
	} {
		spans := manual(t)[page].Spans
		for _, typ := range types {
			for _, field := range reflect.VisibleFields(typ) {
				if field.Anonymous {
					continue // Its own fields follow.
				}
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && !slices.Contains(spans, name) {
					t.Errorf("%s does not name the field %s of %s", page, name, typ)
				}
			}
		}
	}
}
