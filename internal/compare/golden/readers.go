package golden

import (
	"go/ast"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/load"
)

// readers are the cases of one package's tests, by the paths that they mention.
type readers struct {
	side     *load.Side
	dir      string
	tests    map[string]bool           // by name
	embedded map[string]*analyzer.Decl // the variables that go:embed fills
	mentions map[string][]mention      // by pattern.anchor
	listings []listing
	analyses bool // the tests give the Go source in testdata to analysistest
}

type mention struct {
	pattern
	in *check.Case
}

// A listing is a glob, a folder that is read or walked, or what a library runs as scripts.
type listing struct {
	pattern
	deep    bool
	library string // the one that runs them, if they are scripts
}

func newReaders(side *load.Side, dir string, decls []*analyzer.Decl) *readers {
	r := &readers{side: side, dir: dir, tests: map[string]bool{}, embedded: map[string]*analyzer.Decl{}, mentions: map[string][]mention{}}
	var roots, others []*analyzer.Decl
	for _, d := range decls {
		if len(d.Embeds()) > 0 {
			r.embedded[d.Key()] = d
		} else if check.IsRoot(d) {
			roots, r.tests[d.Key()] = append(roots, d), true
		} else {
			others = append(others, d)
		}
	}
	// What no test is seen to call, such as TestMain or a fake's method, is read by itself.
	reached := map[*analyzer.Decl]bool{}
	for _, d := range append(roots, others...) {
		if reached[d] && !check.IsRoot(d) {
			continue
		}
		for _, root := range check.Expand(d, side) {
			for c := range root.All() {
				r.index(c, reached)
			}
		}
	}
	return r
}

func (r *readers) index(c *check.Case, reached map[*analyzer.Decl]bool) {
	terms := slices.Clone(c.Steps)
	if c.Row != nil {
		terms = append(terms, c.Row)
	}
	for _, step := range c.Steps {
		reached[step.At.Decl()] = true
		r.noteListing(step)
	}
	for _, k := range c.Checks {
		reached[k.At.Decl()] = true
		for _, claim := range k.Escapes() {
			terms = append(terms, claim.Subject, claim.Want)
		}
		r.noteLibrary(k.At, k.Subject, k.Want)
		if c.Row != nil {
			r.noteLibrary(k.At, c.Row)
		}
	}
	for _, p := range r.patternsIn(terms...) {
		r.mentions[p.anchor()] = append(r.mentions[p.anchor()], mention{p, c})
	}
}

// patternsIn returns each path that the terms spell, and not its parts.
func (r *readers) patternsIn(terms ...*term.Term) []pattern { return r.patternsOutside(nil, terms) }

// patternsOutside leaves out what lies within a term of the given kinds.
func (r *readers) patternsOutside(skipped []term.Op, terms []*term.Term) (all []pattern) {
	for len(terms) > 0 {
		var inner []*term.Term
		term.Walk(func(t *term.Term) bool {
			if slices.Contains(skipped, t.Op) {
				return false
			}
			patterns, computed, spelled := r.spelling(t)
			all, inner = append(all, patterns...), append(inner, computed...)
			return !spelled
		}, terms...)
		terms = inner
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// spelling returns the paths that t stands for if it builds a string or is an embedded file, and its other parts.
func (r *readers) spelling(t *term.Term) (patterns []pattern, computed []*term.Term, spelled bool) {
	if t.Op == term.Name && t.Pkg == "" && r.embedded[t.Name] != nil {
		return patternsOf(r.embedded[t.Name].Embeds()), nil, true
	}
	texts, computed := t.Paths()
	return patternsOf(texts), computed, texts != nil
}

func (r *readers) noteListing(step *term.Term) {
	_, name := step.Callee()
	r.noteLibrary(step.At, step)
	if name != "Glob" && name != "ReadDir" && !strings.HasPrefix(name, "Walk") {
		return
	}
	for _, p := range r.patternsIn(step.Args[1:]...) {
		if name != "Glob" {
			p += "/*"
		}
		r.listings = append(r.listings, listing{pattern: p, deep: strings.HasPrefix(name, "Walk")})
	}
}

const dataDriven = "datadriven"

// noteLibrary records what a call gives to a library that runs the files in testdata.
func (r *readers) noteLibrary(at analyzer.Source, operands ...*term.Term) {
	switch library := libraryCalled(at); library {
	case "analysistest":
		r.analyses = true
	case "testscript", "scripttest", dataDriven:
		for _, p := range r.patternsOutside([]term.Op{term.Func}, operands) { // What a callback reads is no script.
			r.listings = append(r.listings, listing{pattern: p, library: library}, listing{pattern: p + "/*", library: library})
		}
	}
}

// libraryCalled returns the last name in the import path of the function that the source calls, if it is a call.
func libraryCalled(at analyzer.Source) string {
	if call, ok := at.Node.(*ast.CallExpr); ok {
		if fun, ok := call.Fun.(*ast.SelectorExpr); ok {
			return path.Base(at.File.Imports[analyzer.TypeName(fun.X)])
		}
	}
	return ""
}

// mentioning returns the mentions that may be about a file, and that match.
func (r *readers) mentioning(name string, match func(p pattern, rel string) bool) (found []mention) {
	rel := relative(r.dir, name)
	anchors := append(strings.Split(rel, "/"), stem(rel), path.Base(withoutExt(rel)))
	slices.Sort(anchors)
	for _, anchor := range slices.Compact(anchors) {
		for _, m := range r.mentions[anchor] {
			if match(m.pattern, rel) {
				found = append(found, m)
			}
		}
	}
	return found
}

// spells reports whether a test holds the whole path of a file.
func (r *readers) spells(name string) bool {
	return len(r.mentioning(name, func(p pattern, rel string) bool { return string(p) == rel })) > 0
}

// names reports whether a test holds the end of a file's path, or its name without extensions.
func (r *readers) names(name string) bool {
	return len(r.mentioning(name, func(p pattern, rel string) bool {
		return strings.HasSuffix("/"+rel, "/"+strings.TrimLeft(string(p), "*/")) || string(p) == stem(rel)
	})) > 0
}

// lists reports whether the tests find a file by listing a folder.
func (r *readers) lists(name string) bool { _, ok := r.listing(name); return ok }

// runsCaseFor reports whether a file is the input of a case that exists only because the file does.
func (r *readers) runsCaseFor(name string) bool { return r.lists(name) && !r.useOf(name).compared }

// listing also returns the rest of the file's path, when what the tests list is a folder for each case.
func (r *readers) listing(name string) (rest string, ok bool) {
	rel := relative(r.dir, name)
	for entry := range upwards(rel) {
		for _, l := range r.listings {
			if l.matches(entry) && l.deep {
				return "", true
			} else if l.matches(entry) && strings.Contains(string(l.pattern), "*") {
				return rel[len(entry):], true
			}
		}
	}
	return "", false
}

// libraryOf returns the library that runs a file as a script, or "".
func (r *readers) libraryOf(name string) string {
	rel := relative(r.dir, name)
	for _, l := range r.listings {
		if l.library != "" && l.covers(rel) {
			return l.library
		}
	}
	return ""
}

// relative returns name as a test in dir would write it.
func relative(dir, name string) string {
	rel, _ := filepath.Rel(filepath.FromSlash(dir), filepath.FromSlash(name)) // both start at the root
	return filepath.ToSlash(rel)
}
