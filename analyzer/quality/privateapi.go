package quality

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// privateAPI reports a test file that calls its package's unexported functions,
// and uses nothing that the package exports. It is reported once, at its first test.
//
// Package main exports nothing, and export_test.go and *internal_test.go say
// by their names that they look inside on purpose.
var privateAPI = &Rule{
	Name:     "private-api",
	Summary:  "a test file calls only unexported functions",
	Rubric:   5,
	Advisory: true,
	find: func(u *unit) {
		file := u.File
		if !u.isTest() || file.Tests[0] != u.Test || file.Package == "main" || strings.HasSuffix(file.Package, "_test") ||
			strings.HasSuffix(file.Path, "internal_test.go") || strings.HasSuffix(file.Path, "export_test.go") {
			return
		}
		var private []string
		for call := range nodes[*ast.CallExpr](file.Syntax) {
			if id, ok := call.Fun.(*ast.Ident); ok && !token.IsExported(id.Name) && !slices.Contains(private, id.Name) {
				if d := u.folder.Library(file, "", id.Name); d != nil && d.Func() != nil {
					private = append(private, id.Name)
				}
			}
		}
		if len(private) > 0 && !u.usesExported() {
			u.report(u.at(u.Func().Name), nil, "this file tests %s but nothing that the package exports, so it breaks on a refactor and misses what callers see: test through the exported API",
				strings.Join(private[:min(len(private), 3)], ", "))
		}
	},
}

// usesExported reports whether the file names one of the package's exported
// declarations, or calls an exported method on anything but a parameter such as t.
func (u *unit) usesExported() bool {
	skipped := map[*ast.Ident]bool{}
	for n := range ast.Preorder(u.File.Syntax) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			skipped[n.Sel] = true
		case *ast.CallExpr:
			owner, name := callee(n)
			if owner != "" && owner != "t" && u.File.Imports[owner] == "" && token.IsExported(name.Name) && name.Name != "Error" {
				return true
			}
		case *ast.Ident:
			if !skipped[n] && token.IsExported(n.Name) && u.File.Lookup(n.Name) == nil && u.folder.Library(u.File, "", n.Name) != nil {
				return true
			}
		}
	}
	return false
}
