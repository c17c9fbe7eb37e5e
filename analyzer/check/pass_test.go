package check_test

import (
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/testguard/testguard/analyzer/check"
)

func TestPassGivesChecks(t *testing.T) {
	dir, cleanUp, err := analysistest.WriteFiles(map[string]string{"p/p.go": "package p\nfunc F() int { return 1 }\n", "p/p_test.go": `package p

import "testing"

func TestF(t *testing.T) {
	if F() != 1 { // want "TestF expects 1"
		t.Error()
	}
}
`})
	if err != nil {
		t.Fatal(err)
	}
	defer cleanUp()
	analysistest.Run(t, dir, &analysis.Analyzer{
		Name:     "expected",
		Doc:      "report each check's expected value",
		Requires: []*analysis.Analyzer{check.Analyzer},
		Run: func(pass *analysis.Pass) (any, error) {
			for root := range pass.ResultOf[check.Analyzer].(*check.Model).Roots() {
				for _, c := range root.Checks {
					pass.Reportf(c.At.Node.Pos(), "%s expects %s", root.Name, c.Want.At.Text())
				}
			}
			return nil, nil
		},
	}, "p")
}
