package affected

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/testguard/testguard/internal/gotool"
)

// A use ties a changed file to the package in dir.
type use struct {
	dir, file, why string
	compiled       bool // the file is part of the test binary, so the test cache sees the change
	spreads        bool // the package's importers are affected too
}

// A search looks for the code that uses some changed files.
type search struct {
	changed    []string
	words      map[string]bool // the parts of their paths
	extensions map[string]bool
	data       bool                   // one of them is not Go code
	tree       func() map[string]bool // every file and folder
}

// uses finds the Go files that embed or name the changed files. It reads
// patterns, not the files that they match now, so a deletion counts too.
func (p Project) uses(changed []string) ([]use, error) {
	files, err := p.goFiles()
	s := search{changed: changed, words: map[string]bool{".": true, "..": true}, extensions: map[string]bool{}}
	for _, name := range changed {
		for word := range strings.SplitSeq(name, "/") {
			s.words[word] = true
		}
		s.extensions[path.Ext(name)] = path.Ext(name) != ""
		s.data = s.data || !isCode(name)
	}
	s.tree = sync.OnceValue(func() map[string]bool {
		tree := map[string]bool{}
		for _, f := range p.Files {
			for name := f.Path; !tree[name]; name = path.Dir(name) {
				tree[name] = true
			}
		}
		return tree
	})
	var uses []use
	for _, f := range files {
		uses = append(uses, s.in(f)...)
	}
	return uses, err
}

// isTestSide reports whether f is a test, or a helper for tests.
func (f goFile) isTestSide() bool {
	return isTest(f.Path) || f.Testing || containsAny(path.Dir(f.Path), "test", "e2e", "integration")
}

func (s search) in(f goFile) []use {
	dir, testSide := path.Dir(f.Path), f.isTestSide()
	if gotool.Skips(dir) { // its tests never run, but a package may import it
		f.source = source{Embeds: f.Embeds}
	}
	var texts []string
	if testSide || s.data {
		texts = s.candidates(f)
	}
	if len(texts)+len(f.Embeds) == 0 && !f.Builds {
		return nil
	}
	var uses []use
	for _, name := range s.changed {
		u, code := use{dir: dir, file: name, spreads: !isTest(f.Path)}, isCode(name)
		switch {
		case slices.ContainsFunc(f.Embeds, func(pattern string) bool { return covers(path.Join(dir, pattern), name) }):
			u.why, u.compiled = "embeds "+name, true
		case code && (!testSide || path.Dir(name) == dir):
			continue
		case code && f.Builds && !isTest(name):
			u.why = f.Path + " builds Go code"
		case slices.ContainsFunc(texts, func(text string) bool { return s.names(f, text, name) }):
			u.why = f.Path + " names " + name
		default:
			continue
		}
		uses = append(uses, u)
	}
	return uses
}

// candidates returns the few strings of f that share a word or an extension with a changed path, or that climb.
func (s search) candidates(f goFile) []string {
	var texts []string
	for text := range strings.SplitSeq(f.Paths, "\n") {
		near := strings.HasPrefix(text, "..") || s.extensions[path.Ext(text)]
		for word := range strings.SplitSeq(text, "/") {
			near = near || s.words[word]
		}
		if near {
			texts = append(texts, text)
		}
	}
	return texts
}

// names reports whether the string text in f can be a path to the file name, or to a folder above it.
func (s search) names(f goFile, text, name string) bool {
	// The tail is what remains of a path without the way to its start.
	parts := strings.Split(text, "/")
	for len(parts) > 0 && strings.Trim(parts[0], ".*") == "" {
		parts = parts[1:]
	}
	tail, fixed := strings.Join(parts, "/"), 0
	for _, part := range parts {
		if part != "" && !strings.ContainsAny(part, "*?[{") {
			fixed++
		}
	}
	local, code, testSide := path.Join(path.Dir(f.Path), text), isCode(name), f.isTestSide()
	byExtension := path.Ext(name) != "" && strings.HasSuffix(tail, path.Ext(name))
	switch {
	case fixed == 0 && !byExtension:
		return testSide && f.Roams && (text == "." || strings.HasPrefix(text, "..")) && covers(local, name)
	case code && !byExtension && !f.Roams:
		return false
	case covers(local, name) && (testSide || fixed > 0):
		return true
	case code && !byExtension:
		return false
	case !strings.ContainsAny(text, "/.") && text != path.Base(name) && !f.Roams:
		return false // a plain word names a folder only for code that lists one
	case !testSide && fixed < 2 && (fixed == 0 || !strings.Contains(text, "../")):
		return false // in production code, a lone word is seldom a path
	}
	// Its start is computed, or it is relative to another folder, unless it names something beside f.
	return covers("**/"+tail, name) && (strings.HasPrefix(text, "..") || !s.tree()[local])
}
