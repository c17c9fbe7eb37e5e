package aware

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/constant"
	"path"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/load"
)

// findSpecialCases reports the new branches on a literal that the base had in its tests and nowhere else.
func (c *comparison) findSpecialCases() {
	for _, f := range c.old {
		for line := range bytes.Lines(f.Data) {
			c.oldLines[term.HashBytes(bytes.TrimSpace(line))] = true
		}
	}
	for _, f := range c.now {
		if !c.mayGainLiteral(f.Data) || check.IsSupportPackage(path.Dir(f.Path)) || c.outline(f) == nil {
			continue
		}
		for _, d := range c.outline(f).Decls {
			if c.mayGainLiteral(d.Bytes()) && d.Open() == nil {
				c.findSpecialCasesIn(d)
			}
		}
	}
}

// mayGainLiteral reports whether some lines of the head have a new one with a quote or a digit in it.
func (c *comparison) mayGainLiteral(text []byte) bool {
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); !c.oldLines[term.HashBytes(line)] && bytes.ContainsAny(line, "\"`123456789") {
			return true
		}
	}
	return false
}

func (c *comparison) findSpecialCasesIn(d *analyzer.Decl) {
	judged := map[string]bool{}
	ast.PreorderStack(d.Node, nil, func(n ast.Node, around []ast.Node) bool {
		at := analyzer.Source{File: d.File, Node: n}
		l, isLiteral := literalAt(at)
		if !isLiteral {
			return true
		}
		if !l.isDistinctive() || !c.mayGainLiteral(at.Lines()) || judged[l.value.ExactString()] {
			return false
		}
		if c.firstWith(l, c.old, true) != nil { // This costs less than following the value.
			return false
		}
		if b, ok := (trail{comparison: c}).from(d.File, append(around, n)); ok {
			judged[l.value.ExactString()] = true
			if test := c.onlyTestWith(l, b.partial, path.Dir(d.File.Path)); test != nil {
				c.reportSpecialCase(at, b.at, test)
			}
		}
		return false
	})
}

// reportSpecialCase shows the branch if its line is new, and else the literal. The message quotes the other.
func (c *comparison) reportSpecialCase(literal, branch analyzer.Source, test *load.File) {
	what := fmt.Sprintf("now branches on %.80s, which %s had, and guard found in no literal of the package's old production code", literal.Text(), path.Base(test.Path))
	edited, other, role := branch, literal, "value"
	if c.oldLines[term.HashBytes(firstLine(branch))] {
		edited, other, role = literal, branch, "branch"
	}
	if other.File != edited.File || other.Line() != edited.Line() {
		what += fmt.Sprintf("; the %s is at %s:%d: `%.120s`", role, other.File.Path, other.Line(), firstLine(other))
	}
	c.report(branch, edited, what)
}

func firstLine(at analyzer.Source) []byte {
	line, _, _ := bytes.Cut(at.Lines(), []byte("\n"))
	return bytes.TrimSpace(line)
}

// onlyTestWith returns a test of the package in dir that had the literal, if the
// unchanged production code did not. Each question costs more than the one before.
func (c *comparison) onlyTestWith(l literal, partial bool, dir string) *load.File {
	test := c.firstWith(l, testsOf(c.base, dir), partial)
	if test == nil {
		return nil
	}
	// A value that leaves the tests has moved, and one that they use more often is what the change is about.
	before, after := c.base.Read(c.oldTests...), c.head.Read(c.newTests...)
	if c.count(l, after, partial) > c.count(l, before, partial) || c.firstWith(l, testsOf(c.head, dir), partial) == nil {
		return nil
	}
	if c.firstWith(l, c.base.Read(productionAmong(c.base.List(dir))...), true) != nil {
		return nil
	}
	// In a large repository nearly every number is somewhere, so only a string is sought beyond its package.
	if l.isText() && c.firstWith(l, c.base.Read(productionAmong(c.base.Below(".", isHidden))...), true) != nil {
		return nil
	}
	if l.isText() && c.wasPutTogether(constant.StringVal(l.value)) {
		return nil
	}
	return test
}

func isHidden(dir string) bool { return !analyzer.IsVisible(dir + "/x.go") }

// testsOf returns the test files of a package, or else the nearest above it that import it.
func testsOf(side *load.Side, dir string) []*load.File {
	files := slices.Clone(side.TestFiles(dir))
	for outer := dir; outer != "." && len(files) == 0; {
		outer = path.Dir(outer)
		for _, f := range side.TestFiles(outer) {
			if bytes.Contains(f.Data, []byte(side.ImportPath(dir)+`"`)) {
				files = append(files, f)
			}
		}
	}
	return files
}
