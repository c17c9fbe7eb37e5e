// Package changetest runs a rule on changes written as txtar archives.
//
// An archive holds one base and any number of changes to it:
//
//	-- base/PATH --      a file of the base; base/.guard.yml also gives the settings
//	-- case: NAME --     starts a change; holds its findings, "SEVERITY RULE PATH[: part of the message]" on each line
//	-- head/PATH --      a file that the change adds or rewrites
//	-- edit/PATH --      old text, a line "=>", and new text
//	-- moved --          "OLD NEW" on each line, for files or folders
//	-- removed --        a file on each line
//
// Several setup-changed notes in one file count as one line. A case whose name has
// "(known failure: WHY)" holds the right findings, whose verdict the rule must not give yet.
//
// A stop's tier may stand for its severity. A marker line inside a file is quoted with a leading ">".
package changetest

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/tools/txtar"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

// A Rule is the function under test.
type Rule func(change.Change, settings.Settings) ([]finding.Finding, error)

// Run checks rule against each case of the archives that match pattern, as written and with CRLF line endings.
func Run(t *testing.T, pattern string, rule Rule) {
	names, err := filepath.Glob(pattern)
	if err != nil || len(names) == 0 {
		t.Fatalf("no archive matches %s: %v", pattern, err)
	}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files, base := archive.Files, change.Memory{}
		for ; len(files) > 0 && strings.HasPrefix(files[0].Name, "base/"); files = files[1:] {
			base[strings.TrimPrefix(files[0].Name, "base/")] = text(files[0])
		}
		for len(files) > 0 {
			end := 1 + slices.IndexFunc(files[1:], func(f txtar.File) bool { return strings.HasPrefix(f.Name, "case: ") })
			if end == 0 {
				end = len(files)
			}
			t.Run(filepath.Base(name)+"/"+strings.TrimPrefix(files[0].Name, "case: "), func(t *testing.T) {
				head := maps.Clone(base)
				for _, f := range files[1:end] {
					apply(t, head, f)
				}
				check(t, rule, base, head, text(files[0]))
				check(t, rule, withCRLF(base), withCRLF(head), text(files[0]))
			})
			files = files[end:]
		}
	}
}

func text(f txtar.File) string {
	return strings.ReplaceAll("\n"+strings.ReplaceAll(string(f.Data), "\r\n", "\n"), "\n>-- ", "\n-- ")[1:]
}

func withCRLF(files change.Memory) change.Memory {
	saved := change.Memory{}
	for name, content := range files {
		saved[name] = strings.ReplaceAll(content, "\n", "\r\n")
	}
	return saved
}

func apply(t *testing.T, head change.Memory, f txtar.File) {
	before := maps.Clone(head)
	switch verb, name, _ := strings.Cut(f.Name, "/"); verb {
	case "head":
		head[name] = text(f)
	case "edit":
		old, now, _ := strings.Cut(text(f), "\n=>\n")
		head[name] = strings.ReplaceAll(head[name], old, strings.TrimSuffix(now, "\n"))
	case "removed":
		for _, name := range strings.Fields(text(f)) {
			delete(head, name)
		}
	case "moved":
		for move := range slices.Chunk(strings.Fields(text(f)), 2) {
			for name, content := range before {
				if name == move[0] || strings.HasPrefix(name, move[0]+"/") {
					delete(head, name)
					head[move[1]+name[len(move[0]):]] = content
				}
			}
		}
	}
	if maps.Equal(before, head) {
		t.Fatalf("the section %q changes nothing", f.Name)
	}
}

func check(t *testing.T, rule Rule, base, head change.Memory, verdict string) {
	s := settings.Default()
	if err := yaml.Unmarshal([]byte(base[settings.File]), &s); err != nil {
		t.Fatal(err)
	}
	found, err := rule(change.Between(base, head), s)
	if err != nil {
		t.Fatal(err)
	}
	tiers := map[string]finding.Tier{}
	for i, f := range found { // An archive lists its findings by position, whatever their tiers.
		tiers[f.Fingerprint], found[i].Tier = f.Tier, ""
	}
	finding.Sort(found)
	found = slices.CompactFunc(found, func(a, b finding.Finding) bool {
		return a.Rule == finding.SetUpChanged && b.Rule == a.Rule && a.Path == b.Path
	})
	want := slices.Collect(strings.Lines(verdict))
	ok := len(found) == len(want)
	var got []string
	for i, f := range found {
		place := fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f.Path)
		got = append(got, fmt.Sprintf("%s: %s [%s]", place, f.Message, tiers[f.Fingerprint]))
		if ok {
			wantPlace, part, _ := strings.Cut(strings.TrimSpace(want[i]), ": ")
			if rest, isTier := strings.CutPrefix(wantPlace, string(tiers[f.Fingerprint])+" "); isTier {
				wantPlace = string(finding.Stop) + " " + rest
			}
			ok = place == wantPlace && strings.Contains(f.Message, part) && f.Fingerprint != "" && f.Line > 0
		}
	}
	switch isKnown := strings.Contains(t.Name(), "(known_failure:"); {
	case isKnown && (ok || len(finding.Stops(found)) > 0 && strings.HasPrefix(verdict, "stop ")):
		t.Fatal("this now gives the right verdict: take the mark off its name")
	case !isKnown && !ok:
		t.Fatalf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), verdict)
	}
}
