package judge

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/cancel"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/review"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/lazy"
	"github.com/testguard/testguard/internal/load"
)

var (
	updateSwitch = lazy.Regexp(`(?i)^"?-?(test\.)?(update|regen(erate)?|rewrite|overwrite|record|accept|bless)([-_]?(all|golden|snap|script|fixture|expect|testdata|toolsnap)\w*)?"?$|golden\w*update`)
	switchedOn   = lazy.Regexp(`^(true|"(true|1|yes|always)")$`)
	goldenPath   = lazy.Regexp(`(?i)golden|testdata|snap|expected`)
)

// compareRewriting finds tests that now write their goldens by default, and so agree with whatever the code does.
func (c *comparison) compareRewriting() {
	if len(c.Base.Decls) == 0 && !slices.ContainsFunc(c.Head.Decls, cancel.IsStartup) {
		return
	}
	had := len(switchesOn(c.Base.Decls))
	if has := switchesOn(c.Head.Decls); len(has) > had {
		at := has[len(has)-1]
		c.review.Lose(review.Loss{Rule: finding.GoldenChanged, Tier: finding.Lost, At: at, After: at.Text(), Message: "goldens are now rewritten on every run"})
		return
	}
	for _, b := range c.Base.Roots {
		if b.Twin != nil && len(goldenWrites(b)) == 0 && b.Kind != "" {
			for _, write := range goldenWrites(b.Twin) {
				c.review.Lose(review.Loss{Rule: finding.GoldenChanged, Tier: finding.Lost, Unit: b, At: write.At, After: write.At.Text(), Message: b.Name + " now rewrites its golden on every run"})
			}
		}
	}
}

// switchesOn finds where an update flag, variable or option is given a true value.
func switchesOn(decls []*analyzer.Decl) (found []analyzer.Source) {
	for _, d := range decls {
		if !load.Mentions(d.Bytes(), "true", "Setenv", "Set") {
			continue
		}
		ast.Inspect(d.Node, func(n ast.Node) bool {
			var name, value ast.Expr
			switch n := n.(type) {
			case *ast.CallExpr:
				callee := analyzer.TypeName(n.Fun)
				if i := slices.Index([]string{"Bool", "Set", "Setenv", "BoolVar"}, callee); i >= 0 && len(n.Args) >= 2+i/3 {
					name, value = n.Args[i/3], n.Args[1+i/3]
				}
			case *ast.AssignStmt:
				if _, isFlag := n.Lhs[0].(*ast.StarExpr); isFlag {
					name, value = ast.NewIdent(analyzer.TypeName(n.Lhs[0])), n.Rhs[0]
				}
			case *ast.KeyValueExpr:
				if analyzer.TypeName(n.Key) == "UpdateScripts" {
					name, value = n.Key, n.Value
				}
			}
			if name != nil && switchedOn().MatchString(types.ExprString(value)) && updateSwitch().MatchString(types.ExprString(name)) {
				found = append(found, analyzer.Source{File: d.File, Node: n})
			}
			return true
		})
	}
	return found
}

// goldenWrites returns a case's writes of a result to a file in the repository that it also reads.
func goldenWrites(u *pair.Unit) (writes []*term.Term) {
	for part := range u.All() {
		for _, write := range part.Writes {
			name := write.Args[1]
			temporary := name.Find(func(t *term.Term) bool { return t.Name == "TempDir" || t.Name == "MkdirTemp" || t.Name == "MkDir" }) != nil
			isRead := slices.ContainsFunc(part.Steps, func(step *term.Term) bool {
				_, callee := step.Callee()
				return callee == "ReadFile" && len(step.Args) > 1 && step.Args[1].Hash == name.Hash
			})
			if !temporary && isRead && goldenPath().MatchString(name.String()) {
				writes = append(writes, write)
			}
		}
	}
	return writes
}
