package plan

import (
	"go/ast"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/mod/modfile"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/golden"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
)

// isTestSide reports whether a changed file belongs to the tests, and not to the code under test.
func (p *planner) isTestSide(f change.File) bool {
	switch name := path.Base(f.Path); {
	case golden.Watches(p.settings, f.Path):
		return !p.servesProduction(f.Path)
	case strings.Contains("/"+f.Path, "/vendor/"):
		return false
	case path.Ext(name) == ".go":
		return gotool.IsTest(name) || gotool.IsCode(f.Path) && p.isHelper(f.Path)
	case name == "go.mod" || name == "go.sum":
		return p.cutsOff(path.Dir(f.Path))
	case affected.IsSource(name): // C and assembly go with their package.
		return namedForTests(path.Dir(f.Path)) && p.isTestOnly(path.Dir(f.Path))
	}
	return f.Path[0] != '.' && namedForTests(f.Path) && !p.servesProduction(f.Path)
}

var doubleWords = strings.Fields("mock mocks fake fakes stub stubs fixture fixtures e2e")

// namedForTests also takes a path that is named for a test's doubles, as httpmock is.
func namedForTests(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return analyzer.SaysTest(name) || slices.ContainsFunc(words, func(word string) bool {
		return word != "mocknet" && slices.ContainsFunc(doubleWords, func(part string) bool { return strings.HasPrefix(word, part) || strings.HasSuffix(word, part) })
	})
}

// servesProduction reports whether production code embeds a data file.
func (p *planner) servesProduction(name string) bool { return p.embedder(name) != "" }

// embedder returns the folder of the production code that embeds a data file, or "".
func (p *planner) embedder(name string) string {
	return gotool.Upward(path.Dir(name), func(dir string) bool {
		return slices.ContainsFunc(p.embedded(dir), func(pattern string) bool { return affected.Covers(path.Join(dir, pattern), name) })
	})
}

// embedded returns the go:embed patterns of a folder's production code.
func (p *planner) embedded(dir string) []string {
	patterns, known := p.embeds[dir]
	if known {
		return patterns
	}
	for _, name := range p.head.code(dir) {
		if !gotool.IsTest(name) && strings.Contains(p.head.text(name), "//go:embed") && p.head.file(name) != nil && !p.isHelper(name) {
			for _, d := range p.head.file(name).Decls {
				patterns = append(patterns, d.Embeds()...)
			}
		}
	}
	p.embeds[dir] = patterns
	return patterns
}

func importsTesting(f *analyzer.File) bool {
	return f != nil && f.Uses(check.IsTestLibrary)
}

// isHelper reports whether a Go file that is no test file exists for the tests alone.
func (p *planner) isHelper(name string) bool {
	return p.remember(name, func() bool {
		dir := path.Dir(name)
		return len(p.base.code(dir)) > 0 && (p.isTestOnly(dir) && len(p.base.importers(dir)) > 0 || p.isHelperFile(name))
	})
}

// remember answers each question once, and with no while it is being asked.
func (p *planner) remember(key string, answer func() bool) bool {
	if _, ok := p.answers[key]; !ok {
		p.answers[key] = false
		p.answers[key] = answer()
	}
	return p.answers[key]
}

// isTestOnly reports whether a package looks made for tests, and production code does not import it.
func (p *planner) isTestOnly(dir string) bool {
	return p.remember(dir+"/", func() bool {
		files := slices.DeleteFunc(p.base.code(dir), gotool.IsTest)
		switch {
		case namedForTests(dir):
		case len(files) == 0 || p.base.file(files[0]) == nil || p.base.file(files[0]).Package == "main":
			return false
		case p.base.hasTests(dir): // A library's own package may have no importers, and one file for its users' tests.
			return false
		case strings.Contains("/"+dir+"/", "/internal/"):
		case !slices.ContainsFunc(files, func(name string) bool { return importsTesting(p.base.file(name)) }):
			return false
		}
		return !slices.ContainsFunc(slices.Concat(p.base.importers(dir), p.head.importers(dir)), p.isProduction)
	})
}

func (p *planner) isProduction(name string) bool {
	return !gotool.IsTest(name) && !p.isTestOnly(path.Dir(name)) && !p.isHelperFile(name)
}

// isHelperFile reports whether a file of a production package, such as
// mock_store.go, looks made for tests, has none of its own, and production code uses nothing of it.
func (p *planner) isHelperFile(name string) bool {
	return p.remember(name+"/", func() bool {
		tested := p.base.read(strings.TrimSuffix(name, ".go")+"_test.go") != nil
		if tested || !namedForTests(path.Base(name)) && !importsTesting(p.base.file(name)) {
			return false
		}
		return !p.usedInProduction(p.base, name) && !p.usedInProduction(p.head, name)
	})
}

func (p *planner) usedInProduction(t *tree, name string) bool {
	f, dir := t.file(name), path.Dir(name)
	if f == nil {
		return false
	}
	var keys []string
	for _, d := range f.Decls {
		extendsOtherFile := d.Recv != "" && f.Lookup(d.Recv) == nil // Such a method can be called through an interface.
		if extendsOtherFile || d.Key() == "init" || d.Key() == "main" {
			return true
		}
		if d.Recv == "" {
			keys = append(keys, d.Names...)
		}
	}
	own := t.ImportPath(dir)
	return slices.ContainsFunc(slices.Concat(t.code(dir), t.importers(dir)), func(other string) bool {
		if other == name || gotool.IsTest(other) || t.file(other) == nil {
			return false
		}
		mentions := mentionsIn(t.file(other), t.file(other).Syntax, nil)
		return slices.ContainsFunc(keys, func(key string) bool {
			isUsedBeside := key != "_" && path.Dir(other) == dir && mentions[key]
			return isUsedBeside || ast.IsExported(key) && mentions[own+"."+key]
		}) && p.isProduction(other)
	})
}

// cutsOff reports whether the change makes dir a module that ./... no longer
// reaches, and that no other module builds on.
func (p *planner) cutsOff(dir string) bool {
	before := p.base.Module(dir).Root
	if splitsOff := before != "" && before != dir && p.head.Module(dir).Root == dir; !splitsOff || len(p.base.testFolders(dir)) == 0 {
		return false
	}
	for _, f := range p.files {
		if base := path.Base(f.Path); base != "go.mod" && base != "go.work" || path.Dir(f.Path) == dir {
			continue
		}
		for word := range strings.FieldsSeq(p.head.text(f.Path)) {
			if modfile.IsDirectoryPath(word) && path.Join(path.Dir(f.Path), word) == dir {
				return false
			}
		}
	}
	return true
}

// hiddenBy returns the folders whose tests the changed go.mod in dir takes out of ./....
func (p *planner) hiddenBy(dir string) []string {
	switch {
	case p.cutsOff(dir):
		return p.base.testFolders(dir)
	case !p.head.Module(dir).HasIgnores():
		return nil
	}
	return slices.DeleteFunc(p.base.testFolders(dir), func(tests string) bool {
		return p.base.Module(tests).Hides(tests) || !p.head.Module(tests).Hides(tests)
	})
}
