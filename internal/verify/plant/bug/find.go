package bug

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// maxTable is the size in bytes above which a variable is left alone: switches in a large table make it slow to compile.
const maxTable = 4 << 10

// A File is a file of a package that type-checks.
type File struct {
	Path    string
	Source  []byte
	Syntax  *ast.File
	Fset    *token.FileSet
	Package *types.Package
	Info    *types.Info

	reads map[types.Object][]token.Pos // see orphans
	bugs  []*Bug
}

// Find returns the bugs and probes that the file can hold. Generated code has none.
func (f *File) Find() []*Bug {
	if ast.IsGenerated(f.Syntax) {
		return nil
	}
	root := inspector.New([]*ast.File{f.Syntax}).Root()
	f.findReads(root)
	root.Inspect(nil, func(c inspector.Cursor) bool {
		if f.isOffLimits(c) {
			return false
		}
		switch n := c.Node().(type) {
		case ast.Stmt:
			f.statement(c, n)
		case ast.Expr:
			f.expression(c, n)
			return f.Info.Types[n].Value == nil // A part of a constant must stay one.
		}
		return true
	})
	return f.bugs
}

// isOffLimits reports whether nothing inside a node may be planted.
func (f *File) isOffLimits(c inspector.Cursor) bool {
	switch n := c.Node().(type) {
	case *ast.GenDecl:
		return n.Tok != token.VAR
	case *ast.ValueSpec:
		return n.End()-n.Pos() > maxTable
	case *ast.FuncDecl:
		// Such code may not call anything, or have its stack grow.
		hasDirective := n.Doc != nil && slices.ContainsFunc(n.Doc.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, "//go:no") })
		return hasDirective || f.destroys(c)
	case ast.Expr:
		// Keys must be constant, or differ from each other.
		return f.Info.Types[n].IsType() || role(c) == edge.KeyValueExpr_Key
	}
	return false
}

// destroys reports whether a function removes whole folders or signals processes. A bug might aim it at the user's.
func (f *File) destroys(function inspector.Cursor) bool {
	for c := range function.Preorder((*ast.SelectorExpr)(nil)) {
		if callee, ok := f.Info.Uses[c.Node().(*ast.SelectorExpr).Sel].(*types.Func); ok &&
			slices.Contains([]string{"os.RemoveAll", "os.FindProcess", "syscall.Kill", "golang.org/x/sys/unix.Kill"}, callee.FullName()) {
			return true
		}
	}
	return false
}

// add records a bug that puts after in place of the node at c.
func (f *File) add(c inspector.Cursor, kind Kind, after string, w wrap) *Bug {
	n := c.Node()
	if w.start == 0 {
		w.start, w.end = f.offset(n.Pos()), f.offset(n.End())
	}
	b := &Bug{Kind: kind, Path: f.Path, Function: function(c), wrap: w, first: f.line(n.Pos()), last: f.line(n.End())}
	if kind != Probe {
		if unicode.IsLetter(rune(f.Source[f.offset(n.Pos())-1])) { // as in "if(ok)"
			after = " " + after
		}
		start, end := f.context(c)
		b.Line, b.Before, b.Incidental = b.first, string(f.Source[start:end]), f.isIncidental(c)
		b.After = string(f.Source[start:f.offset(n.Pos())]) + after + string(f.Source[f.offset(n.End()):end])
	}
	f.bugs = append(f.bugs, b)
	return b
}

// context returns the source to quote for a node: enough of its line to find it there, and to make sense of a constant.
func (f *File) context(c inspector.Cursor) (start, end int) {
	n := c.Node()
	lineStart := bytes.LastIndexByte(f.Source[:f.offset(n.Pos())], '\n') + 1
	e, _ := n.(ast.Expr)
	_, isName := n.(*ast.Ident)
	isBare := isName && role(c) != edge.IfStmt_Cond || f.Info.Types[e].Value != nil
	for outer := range c.Enclosing() {
		around := outer.Node()
		if around != n && (f.line(around.Pos()) != f.line(n.Pos()) || f.line(around.End()) != f.line(n.End())) {
			break
		}
		start, end = f.offset(around.Pos()), f.offset(around.End())
		if isFirst := bytes.Index(f.Source[lineStart:], f.Source[start:end]) == start-lineStart; isFirst && (around != n || !isBare) {
			return start, end
		}
	}
	return len(f.Source) - len(bytes.TrimLeft(f.Source[lineStart:], " \t")), end
}

// function names the top-level declaration around c.
func function(c inspector.Cursor) (name string) {
	for outer := range c.Enclosing() {
		switch n := outer.Node().(type) {
		case *ast.ValueSpec:
			name = n.Names[0].Name
		case *ast.FuncDecl:
			if name = n.Name.Name; n.Recv != nil {
				receiver, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*"), "[")
				name = receiver + "." + name
			}
		}
	}
	return name
}

// findReads lists the uses that the compiler demands one of: those of imports, labels and local variables.
func (f *File) findReads(root inspector.Cursor) {
	f.reads = map[types.Object][]token.Pos{}
	for c := range root.Preorder((*ast.Ident)(nil)) {
		object := f.Info.Uses[c.Node().(*ast.Ident)]
		switch object := object.(type) {
		case *types.PkgName, *types.Label:
		case *types.Var:
			if object.Kind() != types.LocalVar || role(c) == edge.AssignStmt_Lhs {
				continue
			}
		default:
			continue
		}
		f.reads[object] = append(f.reads[object], c.Node().Pos())
	}
}

// orphans reports whether removing a node would leave something declared and not used.
func (f *File) orphans(c inspector.Cursor) bool { return f.orphansBut(c, nil) }

// orphansBut is orphans for a node of which one part, unless that is nil, stays.
func (f *File) orphansBut(c inspector.Cursor, kept ast.Node) bool {
	holds := func(n ast.Node, pos token.Pos) bool { return n != nil && n.Pos() <= pos && pos < n.End() }
	stays := func(read token.Pos) bool { return !holds(c.Node(), read) || holds(kept, read) }
	for name := range c.Preorder((*ast.Ident)(nil)) {
		object := f.Info.Uses[name.Node().(*ast.Ident)]
		if reads := f.reads[object]; len(reads) > 0 && object.Pos() < c.Node().Pos() && !slices.ContainsFunc(reads, stays) {
			return true
		}
	}
	return false
}

// role says what a node is to its parent.
func role(c inspector.Cursor) edge.Kind {
	kind, _ := c.ParentEdge()
	return kind
}

func (f *File) offset(pos token.Pos) int { return f.Fset.File(pos).Offset(pos) }

func (f *File) line(pos token.Pos) int { return f.Fset.PositionFor(pos, false).Line }

func (f *File) text(n ast.Node) string { return string(f.Source[f.offset(n.Pos()):f.offset(n.End())]) }
