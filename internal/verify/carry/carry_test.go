package carry

import (
	"go/format"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
)

// TestCarry ports each change in testdata. All are packages of one module, so that there are only two builds.
// A file's "base" and "head" are its versions, and "want" holds what the carried tests must and must not say.
func TestCarry(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	sides := map[string]map[string]string{"base": {}, "head": {}, "want": {}}
	var dirs []string
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		must(t, err)
		dir := strings.TrimSuffix(filepath.Base(name), ".txtar")
		dirs = append(dirs, dir)
		for _, f := range archive.Files {
			side, rest, _ := strings.Cut(f.Name, "/")
			sides[side][path.Join(dir, rest)] = string(f.Data)
		}
	}
	if len(dirs) == 0 {
		t.Fatal("no changes in testdata")
	}
	old, now, mixed, isTestSide := sides["base"], maps.Clone(sides["base"]), maps.Clone(sides["base"]), map[string]bool{}
	for name, text := range sides["head"] {
		if now[name], isTestSide[name] = text, gotool.IsTest(name) || strings.Contains(name, "/helper/"); !isTestSide[name] {
			mixed[name] = text
		}
	}
	code, err := Read(change.Between(old, now), isTestSide, nil)
	must(t, err)
	port := code.Port()
	before, after := load(t, old, dirs, nil), load(t, mixed, dirs, port.Imports(dirs))
	for _, dir := range dirs {
		t.Run(dir, func(t *testing.T) {
			if ok, err := port.Study(before, dir); !ok || err != nil {
				t.Fatalf("the base does not check: %v", err)
			}
			p, err := port.Carry(t.Context(), after, dir)
			must(t, err)
			texts := p.Texts(t.Context())
			if problems := after.check(dir, texts, everything).problems; len(problems) > 0 {
				t.Errorf("the carried tests do not check: %v", problems)
			}
			got := describe(t, p, old, texts)
			for line := range strings.Lines(sides["want"][dir]) {
				if strings.Contains(squeeze(got), squeeze(line[1:])) != (line[0] == '+') {
					t.Errorf("want %sgot:\n%s", line, got)
				}
			}
		})
	}
}

// describe returns the carried texts and what was lost. It checks that each test keeps its line.
func describe(t *testing.T, p *Package, old map[string]string, texts map[string][]byte) (all string) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text, err := format.Source(texts[name])
		must(t, err)
		all += string(text)
		carried, err := analyzer.Parse(name, texts[name])
		must(t, err)
		was, err := analyzer.Parse(name, []byte(old[name]))
		if err != nil {
			continue // a guest
		}
		for _, test := range was.Tests {
			if why := p.Lost(name, test.Line()); why != "" {
				all += "lost " + test.Name + ": " + why + "\n"
			} else if now := carried.Lookup(test.Name); now == nil || now.Line() != test.Line() {
				t.Errorf("%s is not on line %d of:\n%s", test.Name, test.Line(), texts[name])
			}
		}
	}
	return all
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

func load(t *testing.T, files map[string]string, dirs, imports []string) *Build {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.WriteFile(filepath.Join(root, "go.mod"), []byte("module m\n\ngo 1.26\n"), 0o666))
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Join(root, path.Dir(name)), 0o777))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o666))
	}
	b, err := Load(t.Context(), gotool.Runner{Root: root}, ".", dirs, imports)
	must(t, err)
	return b
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
