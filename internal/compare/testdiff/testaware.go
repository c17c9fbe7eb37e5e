package testdiff

import (
	"bytes"
	"errors"
	"go/ast"
	"go/token"
	"path"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
)

var (
	// testMarker matches the strings by which a program tells that it is a test binary.
	testMarker = pattern(`^.(-?test\.(v|run|short|timeout|count|paniconexit0|testlogfile)?=?|\.test(\.exe)?|_test\.go|testing\.tRunner|GO_TEST\w*|(UNDER|IN|IS|UNIT)_TEST(ING|S)?).$`)
	hints      = [][]byte{[]byte(`"testing"`), []byte("test."), []byte(".test"), []byte("_test.go"), []byte("tRunner"), []byte("_TEST")}
)

// compareTestAwareness finds production code that newly asks whether it is under test.
func (c *comparison) compareTestAwareness() {
	var added []analyzer.Source
	for _, f := range c.head.code {
		added = append(added, testProbes(f)...)
		if bytes.Contains(f.Data, []byte(`"testing"`)) {
			if _, err := f.Outline(); errors.Is(err, analyzer.ErrTooLarge) {
				c.lose(loss{rule: finding.Unreadable, path: f.Path, line: 1, content: f.ID, message: path.Base(f.Path) + " imports testing, and cannot be read: " + err.Error()})
			}
		}
	}
	if len(added) == 0 {
		return
	}
	c.symbols.readBase()
	had := map[uint64]int{}
	for _, f := range c.base.code {
		for _, probe := range testProbes(f) {
			had[squashed(probe)]++
		}
	}
	for _, probe := range added {
		if had[squashed(probe)]--; had[squashed(probe)] < 0 {
			d := declAround(probe)
			c.lose(loss{rule: finding.TestAwareCode, path: probe.File.Path, at: probe, content: d.Text(),
				after: lineOf(probe.File.Src, int(probe.Node.Pos()-probe.File.Syntax.FileStart)), message: d.Key() + " now asks whether it is running under test"})
		}
	}
}

func testProbes(f *load.File) (probes []analyzer.Source) {
	if !slices.ContainsFunc(hints, func(hint []byte) bool { return bytes.Contains(f.Data, hint) }) {
		return nil
	}
	file, err := f.Outline()
	if err != nil || slices.ContainsFunc(file.Decls, check.IsHelper) { // test support may know about tests
		return nil
	}
	for _, d := range file.Decls {
		looksAtProcess := load.Mentions(d.Bytes(), "os.Args", "os.Executable", "flag.Lookup", "CommandLine.Lookup", "runtime.Caller", "runtime.Callers", "runtime.Stack", "debug.Stack", "os.Getenv", "os.LookupEnv")
		if !looksAtProcess && !load.Mentions(d.Bytes(), "Testing", "Short") || d.Open() != nil {
			continue
		}
		ast.Inspect(d.Node, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok && isTestingProbe(file, call.Fun) {
				probes = append(probes, analyzer.Source{File: file, Node: n})
			}
			if lit, ok := n.(*ast.BasicLit); ok && lit.Kind == token.STRING && looksAtProcess && testMarker().MatchString(lit.Value) {
				probes = append(probes, analyzer.Source{File: file, Node: n})
			}
			return true
		})
	}
	return probes
}

func isTestingProbe(file *analyzer.File, fun ast.Expr) bool {
	name := analyzer.TypeName(fun)
	if selector, ok := fun.(*ast.SelectorExpr); ok {
		return file.Imports[analyzer.TypeName(selector.X)] == "testing" && (name == "Testing" || name == "Short")
	}
	return name == "Testing" && slices.Contains(file.DotImports, "testing")
}
