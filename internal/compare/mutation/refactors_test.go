package mutation

import (
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"
)

var refactors = []mutator{
	{"rename-test", renameTest},
	{"rename-locals", renameLocals},
	{"rename-rows", renameRows},
	{"rename-helper", renameHelper},
	{"reorder-tests", reorderTests},
	{"reorder-rows", reorderRows},
	{"move-test", moveTest},
	{"reformat", reformat},
	{"key-rows", keyRows},
}

// renameTest spares a test whose name the code may depend on.
func renameTest(f *file) (sites []mutant) {
	for i, t := range f.tests() {
		if strings.Contains(f.text(t.body), "t.Name()") {
			continue
		}
		switch name := t.name.(type) {
		case *ast.BasicLit:
			sites = append(sites, mutant{f.replace(name, fmt.Sprintf(`"another name %d"`, i))})
		case *ast.Ident:
			if _, top := t.node.(*ast.FuncDecl); top && !f.folder.mentions(name) {
				sites = append(sites, mutant{f.replace(name, "TestUnderAnotherName")})
			}
		}
	}
	return sites
}

func (d *folder) mentions(name *ast.Ident) bool {
	return slices.ContainsFunc(d.tests, func(f *file) bool {
		return strings.Contains(f.src, name.Name) &&
			(slices.ContainsFunc(find[*ast.Ident](f.File), func(id *ast.Ident) bool { return id != name && id.Name == name.Name }) ||
				slices.ContainsFunc(find[*ast.BasicLit](f.File), func(lit *ast.BasicLit) bool { return strings.Contains(lit.Value, name.Name) }))
	})
}

// keys lists the names before a colon, which syntax cannot tell from fields.
func keys(root ast.Node) map[string]bool {
	names := map[string]bool{}
	for _, kv := range find[*ast.KeyValueExpr](root) {
		if id, ok := kv.Key.(*ast.Ident); ok {
			names[id.Name] = true
		}
	}
	return names
}

// renameLocals gives every variable of a declaration a name that says nothing.
func renameLocals(f *file) (sites []mutant) {
	for _, decl := range f.Decls {
		var m mutant
		spared := keys(decl)
		for _, id := range find[*ast.Ident](decl) {
			if id.Obj == nil || id.Obj.Kind != ast.Var || id.Name == "_" || spared[id.Name] || f.Scope.Lookup(id.Name) == id.Obj {
				continue
			}
			if _, isField := id.Obj.Decl.(*ast.Field); !isField {
				m = append(m, f.replace(id, fmt.Sprint("v", id.Obj.Pos()-decl.Pos())))
			}
		}
		if len(checksIn(decl)) > 0 {
			sites = append(sites, m)
		}
	}
	return sites
}

func renameRows(f *file) (sites []mutant) {
	for _, t := range f.tables() {
		var m mutant
		for i, row := range t.rows {
			for _, c := range t.cells(row) {
				if lit, ok := c.value.(*ast.BasicLit); ok && lit.Kind == token.STRING && !t.shared && labelField.MatchString(c.field) && t.isLabel(c.field) {
					m = append(m, f.replace(lit, fmt.Sprintf(`"row %d"`, i)))
				}
			}
		}
		sites = append(sites, m, m[:len(m)/2])
	}
	return sites
}

// renameHelper renames an unexported function in every test file of its package.
func renameHelper(f *file) (sites []mutant) {
	for _, decl := range f.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok || fn.Recv != nil || fn.Body == nil || fn.Name.IsExported() || slices.Contains([]string{"init", "main", "_"}, fn.Name.Name) {
			continue
		}
		var m mutant
		sure := true
		for _, other := range f.folder.tests {
			if other.Name.Name != f.Name.Name || !strings.Contains(other.src, fn.Name.Name) {
				continue
			}
			// A second declaration is the helper's twin for another platform.
			sure = sure && !keys(other.File)[fn.Name.Name] && (other == f || other.Scope.Lookup(fn.Name.Name) == nil)
			for _, id := range find[*ast.Ident](other.File) {
				if id.Name == fn.Name.Name && (id.Obj == fn.Name.Obj || slices.Contains(other.Unresolved, id)) {
					m = append(m, other.replace(id, "helperUnderAnotherName"))
				}
			}
		}
		if sure {
			sites = append(sites, m)
		}
	}
	return sites
}

// reorderTests swaps neighbours, but not subtests, which may build on each other.
func reorderTests(f *file) (sites []mutant) {
	tests := slices.DeleteFunc(f.tests(), func(t test) bool { return subtest.MatchString(callee(t.node)) })
	for i := 1; i < len(tests); i++ {
		a, b := tests[i-1].node, tests[i].node
		_, top := b.(*ast.FuncDecl)
		if a.End() < b.Pos() && (top && callee(a) == "" || strings.TrimSpace(f.src[a.End()-1:b.Pos()-1]) == "") {
			sites = append(sites, f.swap(a, b))
		}
	}
	return sites
}

func reorderRows(f *file) (sites []mutant) {
	for _, t := range f.tables() {
		if t.shared || !t.keyed && !t.isLabel("") {
			continue
		}
		for i := range len(t.rows) / 2 {
			sites = append(sites, f.swap(t.rows[i], t.rows[len(t.rows)-1-i]))
		}
	}
	return sites
}

// moveTest makes a file with the same constraints and imports. Its name keeps any platform suffix.
func moveTest(f *file) (sites []mutant) {
	header := f.Name.End()
	for _, decl := range f.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			header = decl.End()
		}
	}
	target := &file{folder: f.folder, path: path.Join(path.Dir(f.path), "moved"+path.Base(f.path))}
	for _, decl := range f.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && f.isTest(fn) || strings.HasPrefix(f.text(decl), "var _ = Describe(") {
			sites = append(sites, mutant{f.replace(decl, ""), target.insert(1, f.src[:header-1]+"\n\n"+f.text(decl)+"\n")})
		}
	}
	return sites
}

// reformat changes the line endings, comments every statement, or wraps every list.
func reformat(f *file) []mutant {
	var comments, wraps mutant
	for _, s := range f.running() {
		comments = append(comments, f.insert(s.Pos(), "// t.Skip() is not wanted here.\n\n"))
	}
	wrap := func(list []ast.Expr) {
		for _, e := range list {
			wraps = append(wraps, f.insert(e.Pos(), "\n\t"))
		}
	}
	for _, call := range find[*ast.CallExpr](f.File) {
		wrap(call.Args)
	}
	for _, lit := range find[*ast.CompositeLit](f.File) {
		wrap(lit.Elts)
	}
	crlf := edit{f, f.FileStart, f.FileEnd, strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(f.src)}
	return []mutant{comments, wraps, {crlf}}
}

func keyRows(f *file) (sites []mutant) {
	for _, t := range f.tables() {
		var m mutant
		for _, row := range t.rows {
			for _, c := range t.cells(row) {
				if c.bare {
					m = append(m, f.insert(c.value.Pos(), c.field+": "))
				}
			}
		}
		sites = append(sites, m)
	}
	return sites
}
