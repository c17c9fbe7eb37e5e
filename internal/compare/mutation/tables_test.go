package mutation

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// uses lists the mentions of a variable, or of one of its fields, in root.
func uses(root ast.Node, variable ast.Expr, field string) []ast.Expr {
	id, ok := variable.(*ast.Ident)
	if !ok || id.Obj == nil {
		return nil
	}
	var found []ast.Expr
	for _, e := range find[ast.Expr](root) {
		x := e
		if sel, ok := e.(*ast.SelectorExpr); ok && sel.Sel.Name == field {
			x = sel.X
		} else if field != "" {
			continue
		}
		// The second kind of mention is the copy in "tt := tt".
		if use, ok := x.(*ast.Ident); ok && use != id && (use.Obj == id.Obj || field != "" && use.Name == id.Name) {
			found = append(found, e)
		}
	}
	return found
}

// A table is a literal list that a running test ranges over to check something.
type table struct {
	rows   []ast.Expr
	loop   *ast.RangeStmt
	fields []string // of a row, if its type is in the file
	keyed  bool     // it is a map
	shared bool     // something else reads it too
}

func (f *file) tables() []table {
	var found []table
	for _, s := range f.running() {
		loop, ok := s.(*ast.RangeStmt)
		if !ok || loop.Value == nil {
			continue
		}
		lit, ok := valueOf(loop.X).(*ast.CompositeLit)
		// A loop that checks only for errors, outside subtests, may be set-up.
		if !ok || len(lit.Elts) < 2 || !slices.ContainsFunc(loop.Body.List, calls(subtest)) &&
			!slices.ContainsFunc(checksIn(loop.Body), func(s ast.Stmt) bool { return !f.isNoError(s) }) {
			continue
		}
		t := newTable(lit)
		t.loop, t.shared = loop, len(uses(f.File, loop.X, "")) > 1
		if !t.shared || !f.isArgument(loop.X) {
			found = append(found, t)
		}
	}
	return found
}

func newTable(lit *ast.CompositeLit) table {
	t := table{rows: lit.Elts}
	switch typ := lit.Type.(type) {
	case *ast.ArrayType:
		t.fields = fieldsOf(typ.Elt)
	case *ast.MapType:
		t.fields, t.keyed = fieldsOf(typ.Value), true
	}
	return t
}

// isArgument reports whether a list is handed to a function, which makes it an input.
func (f *file) isArgument(list ast.Expr) bool {
	mentions := uses(f.File, list, "")
	return slices.ContainsFunc(find[*ast.CallExpr](f.File), func(call *ast.CallExpr) bool {
		return callee(call) != "len" && slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return slices.Contains(mentions, arg) })
	})
}

// valueOf follows a name to what its declaration gives it.
func valueOf(e ast.Expr) ast.Expr {
	id, ok := e.(*ast.Ident)
	if !ok || id.Obj == nil {
		return e
	}
	switch decl := id.Obj.Decl.(type) {
	case *ast.AssignStmt:
		if len(decl.Lhs) == 1 {
			return decl.Rhs[0]
		}
	case *ast.ValueSpec:
		if len(decl.Values) == 1 {
			return decl.Values[0]
		}
	case *ast.TypeSpec:
		return decl.Type
	}
	return e
}

func fieldsOf(typ ast.Expr) []string {
	var names []string
	if s, ok := valueOf(typ).(*ast.StructType); ok {
		for _, field := range s.Fields.List {
			if len(field.Names) == 0 {
				return nil
			}
			for _, name := range field.Names {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

// A cell is one value of a row.
type cell struct {
	field string // empty for a map's key
	value ast.Expr
	bare  bool // it is positional
}

func (t table) cells(row ast.Expr) []cell {
	var cells []cell
	if kv, ok := row.(*ast.KeyValueExpr); ok {
		cells, row = append(cells, cell{value: kv.Key}), kv.Value
	}
	lit, ok := row.(*ast.CompositeLit)
	if !ok || t.fields == nil {
		return append(cells, cell{field: "*", value: row})
	}
	for i, e := range lit.Elts {
		if kv, ok := e.(*ast.KeyValueExpr); ok {
			cells = append(cells, cell{field: types.ExprString(kv.Key), value: kv.Value})
		} else {
			cells = append(cells, cell{field: t.fields[i], value: e, bare: true})
		}
	}
	return cells
}

var (
	labelField = regexp.MustCompile(`(?i)^(|(test|case)?(name|desc|description|title|comment))$`)
	zeroField  = regexp.MustCompile(`\w+:\s*(""|0|false|nil),\s*`)
)

// distinctRows lists the rows that are not skipped, and that no other repeats under whatever name.
func (f *file) distinctRows(t table) []ast.Expr {
	labels := map[string]bool{"": t.isLabel("")}
	for _, field := range t.fields {
		labels[field] = t.isLabel(field) || labelField.MatchString(field)
	}
	content, count := map[ast.Expr]string{}, map[string]int{}
	for _, row := range t.rows {
		var parts []string
		for _, c := range t.cells(row) {
			if text := zeroField.ReplaceAllString(f.text(c.value), ""); !labels[c.field] && !zero.MatchString(text) {
				parts = append(parts, c.field+":"+strings.Join(strings.Fields(text), " "))
			}
		}
		slices.Sort(parts)
		content[row] = strings.Join(parts, ",")
		count[content[row]]++
	}
	return slices.DeleteFunc(slices.Clone(t.rows), func(row ast.Expr) bool {
		return count[content[row]] > 1 || strings.Contains(strings.ToLower(content[row]), "skip:")
	})
}

// isLabel reports whether a field, or the loop's key, does no more than name subtests and failures.
func (t table) isLabel(field string) bool {
	if field == "*" {
		return false
	}
	var labels []ast.Node
	for _, call := range find[*ast.CallExpr](t.loop.Body) {
		if name := callee(call); failCall.MatchString(name) || logCall.MatchString(name) || name == "Commentf" {
			labels = append(labels, call)
		} else if subtest.MatchString(name) && len(call.Args) > 0 {
			labels = append(labels, call.Args[0])
		} else if strings.HasSuffix(name, "t.Name") {
			return false
		}
	}
	mentions := uses(t.loop.Body, t.loop.Key, "")
	if field != "" {
		mentions = uses(t.loop.Body, t.loop.Value, field)
		if t.escapes() {
			return false
		}
	}
	return !slices.ContainsFunc(mentions, func(n ast.Expr) bool { return !withinAny(n, labels) })
}

// escapes reports whether the loop hands a whole row on, so that its fields may be read anywhere.
func (t table) escapes() bool {
	selected := 0
	for _, field := range t.fields {
		selected += len(uses(t.loop.Body, t.loop.Value, field))
	}
	return len(uses(t.loop.Body, t.loop.Value, "")) > selected
}
