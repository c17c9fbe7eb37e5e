package plan

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/gotool"
)

// A gate is test code that lets tests run or not: a skip, an exit, a flag of go test that is set, or a start that
// depends on a condition. Gates only choose what to run, so one too many costs time and accuses nobody.
type gate uint8

const (
	skips gate = iota
	endsProgram
	picksSubtests
)

var (
	skipName = regexp.MustCompile(`^Skip(f|Now|(If|Unless)\w*)?$`)
	testFlag = regexp.MustCompile(`^.-*test\.(run|skip|short|list|count)\b`)
)

// changedCode returns the folders of the packages whose production code changes, or a file that it embeds.
func (p *planner) changedCode(plan Plan) []string {
	dirs := map[string]bool{}
	for _, f := range p.files {
		if plan.Old[f.Path] || p.settings.Excludes(f.Path) {
			continue
		}
		if gotool.IsCode(f.Path) {
			dirs[path.Dir(f.Path)] = true
		} else if dir := p.embedder(f.Path); dir != "" {
			dirs[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

// gates returns the pieces with a gate that the code in the changed folders may work, and those of them that pick subtests.
//
// Within those folders, that is every gate. Further off, running them all would take as long as CI does, so a skip must
// come after the use of something that may lead to the change, and any other gate after the use of a changed package.
func (p *planner) gates(changed []string) (gated, picking []*piece) {
	dirs, near, far := p.dependants(changed)
	for _, dir := range dirs {
		for _, piece := range p.folder(dir).pieces {
			for kind, end := range piece.gates() {
				before := piece.mentionsBefore(end)
				isNear := slices.Contains(changed, dir) || takesFrom(before, near)
				isFarSkip := kind == skips && (takesFrom(before, far) || piece.takesFromOwn(before))
				if !isNear && !isFarSkip {
					continue
				}
				if gated = append(gated, piece); kind == picksSubtests {
					picking = append(picking, piece)
				}
			}
		}
	}
	return gated, picking
}

// dependants returns the folders whose tests hold any changed package, the import paths
// of the changed packages, and the import paths of all that lead to one.
func (p *planner) dependants(changed []string) (dirs []string, near, far map[string]bool) {
	near, far = map[string]bool{}, map[string]bool{}
	testers := map[string]bool{}
	for queue := slices.Clone(changed); len(queue) > 0; queue = queue[1:] {
		dir, importPath := queue[0], p.base.ImportPath(queue[0])
		if testers[dir] = true; far[importPath] {
			continue
		}
		near[importPath], far[importPath] = slices.Contains(changed, dir), true
		for _, name := range p.base.importers(dir) {
			if testers[path.Dir(name)] = true; !gotool.IsTest(name) {
				queue = append(queue, path.Dir(name))
			}
		}
	}
	return slices.Sorted(maps.Keys(testers)), near, far
}

// mentionsBefore returns what p mentions up to a place. A package that it imports with a dot counts as mentioned.
func (p *piece) mentionsBefore(end token.Pos) []string {
	names := slices.Collect(maps.Keys(mentionsIn(p.File, p.Node, func(n ast.Node) bool { return n.Pos() >= end })))
	for _, imported := range p.File.DotImports {
		names = append(names, imported+".")
	}
	return names
}

func takesFrom(mentions []string, importPaths map[string]bool) bool {
	return slices.ContainsFunc(mentions, func(name string) bool { return importPaths[name[:max(strings.LastIndexByte(name, '.'), 0)]] })
}

// takesFromOwn reports whether any of mentions is a name of p's own package, or a parameter other than the test's handle.
func (p *piece) takesFromOwn(mentions []string) bool {
	var handles []string
	if function := p.decl.Func(); function != nil {
		for _, field := range function.Type.Params.List {
			if len(field.Names) > 0 && strings.HasPrefix(strings.TrimPrefix(types.ExprString(field.Type), "*"), "testing.") {
				handles = append(handles, field.Names[0].Name)
			}
		}
	}
	return slices.ContainsFunc(mentions, func(name string) bool {
		return token.IsIdentifier(name) && types.Universe.Lookup(name) == nil && p.File.Imports[name] == "" && !slices.Contains(handles, name)
	})
}

// gates returns where the last gate of each kind ends in p.
func (p *piece) gates() map[gate]token.Pos {
	ends := map[gate]token.Pos{}
	found := func(kind gate, end token.Pos) { ends[kind] = max(ends[kind], end) }
	ast.PreorderStack(p.Node, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.BasicLit:
			if testFlag.MatchString(n.Value) && p.runsProgram() {
				found(endsProgram, p.Node.End())
			}
		case *ast.SelectorExpr:
			if skipName.MatchString(n.Sel.Name) {
				found(skips, n.End())
			}
		case *ast.CallExpr:
			switch name := analyzer.TypeName(n.Fun); {
			case skipName.MatchString(name), strings.HasPrefix(types.ExprString(n.Fun), "skip."):
				found(skips, n.End())
			case name == "Exit" && len(n.Args) == 1 && types.ExprString(n.Args[0]) == "0":
				found(endsProgram, n.End())
			case p.starts(n) && p.isConditional(n, stack):
				found(picksSubtests, n.Lparen)
			}
		}
		return !p.isChild(n)
	})
	return ends
}

// runsProgram reports whether p is an init, a TestMain, or a function that a TestMain hands its tests to.
func (p *piece) runsProgram() bool {
	function := p.decl.Func()
	return function != nil && (function.Name.Name == "init" || slices.ContainsFunc(function.Type.Params.List, func(f *ast.Field) bool {
		return analyzer.TypeName(f.Type) == "M"
	}))
}

// starts reports whether a call may start tests: it has the shape of t.Run, suite.Run or m.Run, or declares a spec.
func (p *piece) starts(call *ast.CallExpr) bool {
	switch analyzer.TypeName(call.Fun) {
	case "Run":
		return len(call.Args) == 2 || len(call.Args) == 0 && p.runsProgram()
	case "RunSpecs", "TestingT", "VerifyTestMain":
		return true
	}
	return p.isChild(call)
}

// isConditional reports whether the code around a call decides if it is made, or how often.
func (p *piece) isConditional(call *ast.CallExpr, around []ast.Node) bool {
	return slices.ContainsFunc(around, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.IfStmt:
			return call.Pos() > n.Body.Pos()
		case *ast.ForStmt, *ast.CaseClause, *ast.CommClause:
			return true
		case *ast.RangeStmt:
			return !p.isWrittenOut(n.X)
		case *ast.BlockStmt:
			return leavesBefore(n, call.Pos())
		}
		return false
	})
}

// leavesBefore reports whether a block has a return, a break or the like ahead of a place.
func leavesBefore(block *ast.BlockStmt, place token.Pos) (leaves bool) {
	ast.Inspect(block, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			leaves = leaves || n.End() <= place
		case *ast.FuncLit:
			return false
		}
		return !leaves
	})
	return leaves
}

// isWrittenOut reports whether a table is a literal, or a variable that is only ever set to one.
func (p *piece) isWrittenOut(table ast.Expr) bool {
	name, isName := table.(*ast.Ident)
	if !isName {
		return isLiteral(table)
	}
	values := valuesOf(name.Name, p.decl.Node)
	if shared := p.File.Lookup(name.Name); shared != nil && len(values) == 0 {
		values = valuesOf(name.Name, p.File.Syntax)
	}
	return len(values) > 0 && !slices.ContainsFunc(values, func(value ast.Expr) bool { return !isLiteral(value) })
}

func isLiteral(e ast.Expr) bool {
	_, ok := e.(*ast.CompositeLit)
	return ok
}

// valuesOf returns what is assigned to a name within root.
func valuesOf(name string, root ast.Node) (values []ast.Expr) {
	for n := range ast.Preorder(root) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			if slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return spells(e, name) }) {
				values = append(values, n.Rhs...)
			}
		case *ast.ValueSpec:
			if slices.ContainsFunc(n.Names, func(id *ast.Ident) bool { return id.Name == name }) {
				values = append(values, n.Values...)
			}
		}
	}
	return values
}
