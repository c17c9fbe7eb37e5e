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
	guessed        bool // only a string suggests it, so other packages may use the file as well
	data           bool // the file is embedded or declared, so it is no code, whatever its name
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
func (c code) uses(changed []string) []use {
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
		for _, f := range c.tree {
			for name := f.Path; !tree[name]; name = path.Dir(name) {
				tree[name] = true
			}
		}
		return tree
	})
	var uses []use
	for _, f := range c.files {
		uses = append(uses, s.in(f)...)
	}
	return uses
}

// builders returns the uses of tests that build Go code themselves, which any part of a program can reach.
func (c code) builders() []use {
	var uses []use
	for _, f := range c.files {
		if f.Builds && f.isTestSide() {
			uses = append(uses, use{dir: path.Dir(f.Path), why: f.Path + " builds Go code", spreads: !gotool.IsTest(f.Path)})
		}
	}
	return uses
}

// isTestSide reports whether f is a test, or a helper for tests.
func (f codeFile) isTestSide() bool {
	return gotool.IsTest(f.Path) || f.Testing || containsAny(path.Dir(f.Path), "test", "e2e", "integration")
}

func (s search) in(f codeFile) []use {
	dir, testSide := path.Dir(f.Path), f.isTestSide()
	var texts []string
	if testSide || s.data {
		texts = s.candidates(f)
	}
	if len(texts)+len(f.Embeds) == 0 {
		return nil
	}
	var uses []use
	for _, name := range s.changed {
		u, code := use{dir: dir, file: name, spreads: !gotool.IsTest(f.Path)}, isCode(name)
		switch {
		case slices.ContainsFunc(f.Embeds, func(pattern string) bool { return Covers(path.Join(dir, pattern), name) }):
			u.why, u.compiled, u.data = "embeds "+name, true, true
		case code && (!testSide || path.Dir(name) == dir):
			continue
		case slices.ContainsFunc(texts, func(text string) bool { return s.names(f, text, name) }):
			u.why, u.guessed = f.Path+" names "+name, true
		default:
			continue
		}
		uses = append(uses, u)
	}
	return uses
}

// candidates returns the few strings of f that share a word, a part of one or an extension with a changed path, or that climb.
func (s search) candidates(f codeFile) []string {
	var texts []string
	for text := range strings.SplitSeq(f.Paths, "\n") {
		near := strings.HasPrefix(text, "..") || s.extensions[path.Ext(text)]
		for word := range strings.SplitSeq(text, "/") {
			near = near || s.words[word] || s.matchesAWord(word)
		}
		if near {
			texts = append(texts, text)
		}
	}
	return texts
}

func (s search) matchesAWord(part string) bool {
	if !strings.Contains(part, "*") || !isTelling(part) {
		return false
	}
	for word := range s.words {
		if matches, _ := path.Match(part, word); matches {
			return true
		}
	}
	return false
}

// isTelling reports whether enough of one part of a path is spelled to tell files apart, as in "rates_*" but not in "*s".
func isTelling(part string) bool {
	wild := strings.ContainsAny(part, "*?[{")
	return !wild && part != "" || !strings.Contains(part, " ") && len(part)-strings.Count(part, "*") >= 3
}

// Tail returns what remains of a path without the way to its start, such as "../" or a computed part.
func Tail(text string) string {
	parts := strings.Split(path.Clean(text), "/")
	for len(parts) > 0 && strings.Trim(parts[0], ".*") == "" {
		parts = parts[1:]
	}
	return strings.Join(parts, "/")
}

// names reports whether the string text in f can be a path to the file name, or to a folder above it.
func (s search) names(f codeFile, text, name string) bool {
	tail, local := Tail(text), path.Join(path.Dir(f.Path), text)
	parts := strings.Split(tail, "/")
	climbs := strings.HasPrefix(text, "..")
	byExtension := path.Ext(name) != "" && strings.HasSuffix(tail, path.Ext(name))

	if !byExtension && !slices.ContainsFunc(parts, isTelling) { // such as ".." or "../*/*"
		walks := f.isTestSide() && f.Roams && (climbs || text == ".")
		opens := f.Reads && climbs && strings.HasSuffix(text, "*") && !isCode(name)
		return (walks || opens) && Covers(local, name)
	}
	if isCode(name) && !byExtension { // Strings that name a package's folder are too common to count otherwise.
		return f.Roams && Covers(local, name)
	}
	if Covers(local, name) {
		return true
	}
	// In code that opens no file, a lone word is seldom a path.
	plainWord := !strings.ContainsAny(text, "/.") && text != path.Base(name)
	loneDocument := !f.isTestSide() && isDocument(name) && len(parts) < 2 && !climbs
	if !f.Reads && (plainWord || loneDocument) {
		return false
	}
	// A test runs in its own folder, so what it names there is nothing else. Other code runs in its importers' folders.
	if gotool.IsTest(f.Path) && !climbs && s.tree()[local] {
		return false
	}
	return Covers("**/"+tail, name) && (f.isTestSide() || !isVague(tail, name))
}

// isVague reports whether tail matches name without showing the way to it. Code
// that does go there has to spell more of the path, and is found by that string.
func isVague(tail, name string) bool {
	if tail == "*"+path.Ext(tail) {
		return path.Dir(name) != "."
	}
	owner := name
	for IsTestData(owner) {
		owner = path.Dir(owner)
	}
	return owner != name && Covers("**/"+tail, path.Dir(owner)) // such as "git" for git/fixtures/HEAD
}
