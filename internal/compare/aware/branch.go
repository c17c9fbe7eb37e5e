package aware

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/sets"
)

// A branch is a place where code tells one value from the others.
type branch struct {
	at      analyzer.Source
	partial bool // the value need only be a part of what it is held against
}

// matchers are the functions that hold one value against another, and whether they are content with a part.
var matchers = map[string]bool{
	"Equal": false, "EqualFold": false, "DeepEqual": false, "Compare": false, "Cmp": false,
	"Contains": true, "HasPrefix": true, "HasSuffix": true, "CutPrefix": true, "CutSuffix": true,
	"Index": true, "LastIndex": true, "Count": true, "Match": true, "MatchString": true,
}

// maxNames bounds how many constants and variables a value is followed through.
const maxNames = 3

// A trail follows a value from where it is written to a branch on it.
type trail struct {
	*comparison
	names int  // that it has gone through
	isKey bool // of a map, so that looking up what varies is a branch
}

// from starts at the last node of a path, whose other nodes are those around it.
func (t trail) from(file *analyzer.File, path []ast.Node) (branch, bool) {
	for i := len(path) - 1; i > 0; i-- {
		node, found := path[i], branch{at: analyzer.Source{File: file, Node: path[i]}}
		switch parent := path[i-1].(type) {
		case *ast.ParenExpr, *ast.UnaryExpr, *ast.CompositeLit, *ast.SelectorExpr:
		case *ast.KeyValueExpr:
			t.isKey = t.isKey || parent.Key == node
		case *ast.BinaryExpr:
			isFixed := isConstant(parent.X) != isConstant(parent.Y) && t.names > 0 // a variable's default, held against another literal
			return found, (parent.Op == token.EQL || parent.Op == token.NEQ) && !isFixed
		case *ast.CaseClause:
			return found, true
		case *ast.IndexExpr:
			if parent.X == node {
				return found, t.isKey && !isConstant(parent.Index) && !isStore(path[:i])
			}
			return found, isCondition(path[:i])
		case *ast.CallExpr:
			partial, matches := matchers[analyzer.TypeName(parent.Fun)]
			if found.partial = partial; matches || isCondition(path[:i]) {
				return found, true
			}
			if !keepsValue(parent) {
				return found, false
			}
		case *ast.RangeStmt:
			return t.through(file, path[0], parent.Key, parent.Value)
		case *ast.AssignStmt:
			if j := slices.IndexFunc(parent.Rhs, func(x ast.Expr) bool { return x == node }); j >= 0 {
				return t.through(file, path[0], parent.Lhs[j])
			}
			return found, false
		case *ast.ValueSpec:
			if j := slices.IndexFunc(parent.Values, func(x ast.Expr) bool { return x == node }); j >= 0 && j < len(parent.Names) {
				return t.through(file, path[0], parent.Names[j])
			}
			return found, false
		default:
			return found, false
		}
	}
	return branch{}, false
}

// isStore reports whether the last node of a path is only assigned to.
func isStore(path []ast.Node) bool {
	assign, ok := path[len(path)-2].(*ast.AssignStmt)
	return ok && assign.Tok == token.ASSIGN && slices.ContainsFunc(assign.Lhs, func(x ast.Expr) bool { return x == path[len(path)-1] })
}

// keepsValue reports whether a call is a conversion to a built-in type, or compiles a pattern.
func keepsValue(call *ast.CallExpr) bool {
	_, isSlice := call.Fun.(*ast.ArrayType)
	name := analyzer.TypeName(call.Fun)
	_, isType := types.Universe.Lookup(name).(*types.TypeName)
	return isSlice || isType || name == "MustCompile"
}

// isCondition reports whether the last node of a path is by itself what an if statement tests.
func isCondition(path []ast.Node) bool {
	for i := len(path) - 1; i > 0; i-- {
		switch parent := path[i-1].(type) {
		case *ast.ParenExpr, *ast.UnaryExpr:
		case *ast.BinaryExpr:
			return parent.Op == token.LAND || parent.Op == token.LOR
		case *ast.AssignStmt: // if _, ok := m[key]; ok
			_, isLookup := path[i].(*ast.IndexExpr)
			return isLookup && len(parent.Lhs) == 2 && parent.Rhs[0] == path[i]
		case *ast.IfStmt:
			return true
		default:
			return false
		}
	}
	return false
}

// through goes on at each use of the names that a value is given within a declaration.
func (t trail) through(file *analyzer.File, decl ast.Node, names ...ast.Expr) (branch, bool) {
	if t.names++; t.names > maxNames {
		return branch{}, false
	}
	for _, name := range names {
		name, isName := name.(*ast.Ident)
		if !isName || name.Name == "_" {
			continue
		}
		// Each literal of a large table comes to the same name.
		at := waypoint{t, name}
		if _, known := t.branches[at]; !known {
			t.branches[at] = t.fromUses(name, analyzer.Source{File: file, Node: decl}.Decl())
		}
		if found := t.branches[at]; found != nil {
			return *found, true
		}
	}
	return branch{}, false
}

// A waypoint is a trail as it comes to a name.
type waypoint struct {
	trail
	name *ast.Ident
}

// fromUses returns the first branch on a name that d gives a value to, or nil.
func (t trail) fromUses(name *ast.Ident, d *analyzer.Decl) (found *branch) {
	for _, d := range t.scopeOf(name, d) {
		ast.PreorderStack(d.Node, nil, func(n ast.Node, around []ast.Node) bool {
			use, isIdent := n.(*ast.Ident)
			if isUse := isIdent && use != name && use.Name == name.Name; isUse && found == nil {
				if b, ok := t.from(d.File, append(around, n)); ok {
					found = &b
				}
			}
			return found == nil
		})
	}
	return found
}

// scopeOf returns where to look for a name's uses: its function, or else the changed files that can see it.
func (t trail) scopeOf(name *ast.Ident, d *analyzer.Decl) (decls []*analyzer.Decl) {
	if d.Func() != nil {
		return []*analyzer.Decl{d}
	}
	for _, f := range t.viewersOf(d.File, name.IsExported()) {
		if !load.Mentions(f.Data, name.Name) || t.outline(f) == nil {
			continue
		}
		for _, d := range t.outline(f).Decls {
			if load.Mentions(d.Bytes(), name.Name) && d.Open() == nil {
				decls = append(decls, d)
			}
		}
	}
	return decls
}

// A view is the exported names of a package, or all of them.
type view struct {
	dir      string
	exported bool
}

// viewersOf returns the changed files that can use a top-level name of a file: those of its package and, if it is exported, those that import that.
func (c *comparison) viewersOf(file *analyzer.File, exported bool) []*load.File {
	key := view{file.Dir(), exported}
	if _, known := c.viewers[key]; !known {
		imported := []byte(c.head.ImportPath(key.dir) + `"`) // Without a go.mod, any file may.
		c.viewers[key] = sets.Where(c.now, func(f *load.File) bool {
			return path.Dir(f.Path) == key.dir || exported && bytes.Contains(f.Data, imported)
		})
	}
	return c.viewers[key]
}
