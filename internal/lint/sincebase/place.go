package sincebase

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/load/folder"
	"github.com/testguard/testguard/internal/sets"
)

// crowd is the number of findings above which each package gets one
// diagnostic. golangci-lint shows 50 for each linter, quality findings included.
const crowd = 25

// place gives each finding that stops to the nearest package at or above its
// file, in a form that golangci-lint's default filters keep. They drop what is
// not in a Go file, what is in a generated one, a second message on a line, and
// a fourth with the same text.
func place(root string, verdict report.Report) map[string]Share {
	var stops []finding.Finding
	for _, f := range finding.Stops(verdict.Findings) {
		for _, f.Path = range append([]string{f.Path}, f.Also...) {
			stops = append(stops, f)
		}
	}
	hosts, said := hosts{root, map[string]*host{}}, map[string]bool{}
	for _, f := range stops {
		h := hosts.nearest(path.Dir(f.Path))
		if h == nil {
			continue
		}
		at, text := spot{path.Base(f.Path), f.Line}, describe(f)
		if len(stops) > crowd || h.dir != path.Dir(f.Path) || !h.shows(at) {
			at = h.anchor
		}
		if at == h.anchor || said[text] {
			text += fmt.Sprintf(" (%s:%d)", f.Path, max(f.Line, 1))
		}
		said[text] = true
		h.messages[at] = append(h.messages[at], text)
	}
	shares := map[string]Share{}
	for _, h := range hosts.byDir {
		if h != nil {
			shares[h.dir] = h.share(strings.Join(append(verdict.Remarks, verdict.Advice), " "))
		}
	}
	return shares
}

// describe fits a finding on one line, with the first line that differs on each side.
func describe(f finding.Finding) string {
	text := fmt.Sprintf("%s: %s", f.Rule, f.Message)
	f.Diff = "" // whose first lines need not be the ones that the finding is about
	excerpt := strings.Split(report.Describe(f), "\n")[1:]
	for _, side := range []struct{ mark, word string }{{"    - ", "was"}, {"    + ", "now"}} {
		if i := slices.IndexFunc(excerpt, func(line string) bool { return strings.HasPrefix(line, side.mark) }); i >= 0 {
			text += fmt.Sprintf(", %s `%s`", side.word, strings.TrimSpace(excerpt[i][len(side.mark):]))
		}
	}
	return text
}

type spot struct {
	file string
	line int
}

// A host is a package that can show diagnostics.
type host struct {
	dir      string
	clauses  map[string]int // the line of the package clause, in each file that is not generated
	anchor   spot           // for the findings that have no line of their own
	external bool
	messages map[spot][]string
}

type hosts struct {
	root  string
	byDir map[string]*host // nil for a folder that holds no package
}

func (hs hosts) nearest(dir string) *host {
	h, known := hs.byDir[dir]
	if !known {
		h = hs.open(dir)
		hs.byDir[dir] = h
	}
	if h == nil && dir != "." {
		return hs.nearest(path.Dir(dir))
	}
	return h
}

func (hs hosts) open(dir string) *host {
	f, err := folder.Open(filepath.Join(hs.root, dir))
	if err != nil || len(f.Files) == 0 || !analyzer.IsVisible(path.Join(dir, f.Files[0])) {
		return nil
	}
	h := &host{dir: dir, clauses: map[string]int{}, anchor: spot{f.Files[0], 1}, external: true, messages: map[spot][]string{}}
	built := false
	tests := sets.Where(f.Files, analyzer.IsTestFile)
	for _, name := range slices.Concat(tests, slices.DeleteFunc(f.Files, analyzer.IsTestFile)) {
		file, err := f.Parse(name)
		if err != nil {
			continue // it is the finding, or the driver fails on it
		}
		built = built || folder.MayBuild(file)
		h.external = h.external && !folder.EnsuresPass(file)
		if !ast.IsGenerated(file.Syntax) {
			h.clauses[name] = analyzer.Source{File: file, Node: file.Syntax.Name}.Line()
			if len(h.clauses) == 1 {
				h.anchor = spot{name, blankLineAfter(h.clauses[name], file.Src)}
			}
		}
	}
	if !built {
		return nil
	}
	return h
}

// blankLineAfter finds a line on which no other linter reports, as they do on the package clause.
func blankLineAfter(clause int, src []byte) int {
	for i, line := range slices.Collect(bytes.Lines(src)) {
		if i >= clause && len(bytes.TrimSpace(line)) == 0 {
			return i + 1
		}
	}
	return clause
}

func (h *host) shows(at spot) bool {
	clause, written := h.clauses[at.file]
	return written && at.line > clause
}

func (h *host) share(advice string) Share {
	share := Share{External: h.external}
	for at, messages := range h.messages {
		share.Diagnostics = append(share.Diagnostics, Diagnostic{at.file, at.line, report.Plain(strings.Join(messages, "; ") + ". " + advice)})
	}
	slices.SortFunc(share.Diagnostics, func(a, b Diagnostic) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return share
}
