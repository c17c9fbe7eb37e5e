package aware

import (
	"bytes"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"sync"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/load"
)

var (
	// testMarker matches the strings by which a program tells that it is a test binary.
	testMarker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^.(-?test\.(v|run|short|timeout|count|paniconexit0|testlogfile)?=?|\.test(\.exe)?|_test\.go|testing\.tRunner|GO_TEST\w*|(UNDER|IN|IS|UNIT)_TEST(ING|S)?).$`)
	})
	// A file with none of the hints has no probe, and is not parsed.
	hints = []string{`"testing"`, "test.", ".test", "_test.go", "tRunner", "_TEST"}
	// processQuestions are the ways in which a program looks at itself.
	processQuestions = []string{
		"os.Args", "os.Executable", "os.Getenv", "os.LookupEnv", "flag.Lookup", "CommandLine.Lookup",
		"runtime.Caller", "runtime.Callers", "runtime.Stack", "debug.Stack",
	}
)

// findProbes reports the code that newly asks whether it is under test. A probe that moves is not new.
func (c *comparison) findProbes() {
	var probes []analyzer.Source
	for _, f := range c.now {
		c.refuseIfTooLarge(f)
		probes = append(probes, c.probesIn(f)...)
	}
	if len(probes) == 0 {
		return
	}
	had := map[string]int{}
	for _, f := range c.old {
		for _, probe := range c.probesIn(f) {
			had[probe.Text()]++
		}
	}
	for _, probe := range probes {
		if had[probe.Text()]--; had[probe.Text()] < 0 {
			c.report(probe, probe, "now asks whether it is running under test")
		}
	}
}

func (c *comparison) probesIn(f *load.File) (probes []analyzer.Source) {
	hasHint := slices.ContainsFunc(hints, func(hint string) bool { return bytes.Contains(f.Data, []byte(hint)) })
	if !hasHint || !mayProbe(f.Data) {
		return nil
	}
	file := c.outline(f)
	if file == nil {
		return nil
	}
	for _, d := range file.Decls {
		if !mayProbe(d.Bytes()) || d.Open() != nil {
			continue
		}
		looksAtProcess := load.Mentions(d.Bytes(), processQuestions...)
		for n := range ast.Preorder(d.Node) {
			isProbe := false
			switch n := n.(type) {
			case *ast.CallExpr:
				isProbe = asksTesting(file, n.Fun)
			case *ast.BasicLit:
				isProbe = looksAtProcess && n.Kind == token.STRING && testMarker().MatchString(n.Value)
			}
			if isProbe {
				probes = append(probes, analyzer.Source{File: file, Node: n})
			}
		}
	}
	return probes
}

func mayProbe(code []byte) bool {
	return load.Mentions(code, "Testing", "Short") || load.Mentions(code, processQuestions...)
}

func asksTesting(file *analyzer.File, fun ast.Expr) bool {
	name := analyzer.TypeName(fun)
	if selector, ok := fun.(*ast.SelectorExpr); ok {
		return file.Imports[analyzer.TypeName(selector.X)] == "testing" && (name == "Testing" || name == "Short")
	}
	return name == "Testing" && slices.Contains(file.DotImports, "testing")
}
