package plan

import (
	"cmp"
	"go/ast"
	"go/scanner"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/finding"
)

// A piece is the unit in which test code is compared and followed: a
// declaration or a Ginkgo node, without the Ginkgo nodes inside it.
type piece struct {
	analyzer.Source
	decl     *analyzer.Decl
	ginkgo   analyzer.GinkgoNode // the zero value for a declaration
	parent   *piece
	children []*piece
	mentions map[string]bool // see mentionsIn
	test     *Test           // what to run for it, if anything
	hash     string          // see signature
}

func piecesOf(f *analyzer.File) (pieces []*piece) {
	if f == nil {
		return nil
	}
	var add func(p *piece)
	add = func(p *piece) {
		pieces = append(pieces, p)
		if f.Uses(analyzer.IsGinkgo) {
			ast.Inspect(p.Node, func(n ast.Node) bool {
				node := f.GinkgoCall(n)
				if n == p.Node || node.Role == 0 {
					return true
				}
				child := &piece{Source: analyzer.Source{File: f, Node: n}, decl: p.decl, ginkgo: node, parent: p}
				p.children = append(p.children, child)
				add(child)
				return false
			})
		}
		p.mentions = mentionsIn(f, p.Node, p.isChild)
	}
	for _, d := range f.Decls {
		add(&piece{Source: d.Source, decl: d})
	}
	return pieces
}

func (p *piece) isChild(n ast.Node) bool {
	return slices.ContainsFunc(p.children, func(child *piece) bool { return child.Node == n })
}

func (p *piece) isTestFunction() bool {
	return p.parent == nil && p.decl.Test != nil && p.decl.Test.Kind == analyzer.Function
}

// calls reports whether p mentions a name with this prefix, of any package.
func (p *piece) calls(prefix string) bool {
	for name := range p.mentions {
		if strings.HasPrefix(name[strings.LastIndex(name, ".")+1:], prefix) {
			return true
		}
	}
	return false
}

// mentionsIn returns the names that root takes from outside itself: "x" for an
// identifier, "importpath.X" for an imported one, and ".x" for a field or method.
func mentionsIn(f *analyzer.File, root ast.Node, skip func(ast.Node) bool) map[string]bool {
	mentions := map[string]bool{}
	shadowed := map[string]token.Pos{} // up to where a local variable hides the name
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		if skip != nil && skip(n) {
			return false
		}
		if n, ok := n.(*ast.Ident); ok {
			switch parent := stack[len(stack)-1].(type) {
			case *ast.SelectorExpr:
				if parent.Sel == n {
					qualifier, _ := parent.X.(*ast.Ident)
					mentions[f.Imports[qualifier.String()]+"."+n.Name] = true
					return false
				}
			case *ast.FuncDecl:
				return false
			case *ast.ValueSpec:
				if slices.Contains(parent.Names, n) {
					return false
				}
			case *ast.AssignStmt:
				if parent.Tok == token.DEFINE && slices.Contains(parent.Lhs, ast.Expr(n)) {
					if !slices.ContainsFunc(parent.Rhs, func(e ast.Expr) bool { return spells(e, n.Name) }) {
						shadowed[n.Name] = max(shadowed[n.Name], stack[len(stack)-2].End())
					}
					return false
				}
			}
			if n.Pos() > shadowed[n.Name] {
				mentions[n.Name] = true
			}
		}
		return true
	})
	return mentions
}

func spells(root ast.Node, name string) bool {
	for n := range ast.Preorder(root) {
		if ident, ok := n.(*ast.Ident); ok && ident.Name == name {
			return true
		}
	}
	return false
}

// signature is equal for two pieces that do the same, wherever in a package they lie.
func (p *piece) signature() string {
	if p.hash != "" {
		return p.hash
	}
	parts := []string{p.File.Package, p.File.Constraint.String(), p.tokens()}
	parts = slices.Concat(parts, slices.Sorted(maps.Keys(p.mentions)), p.decl.Embeds())
	if p.parent != nil {
		parts = append(parts, p.parent.signature())
	} else if p.decl.Test != nil {
		parts = append(parts, p.decl.Test.Output, map[bool]string{true: "unordered"}[p.decl.Test.Unordered])
	}
	p.hash = finding.Fingerprint("", parts...)
	return p.hash
}

// tokens returns p's code without comments, layout and children.
func (p *piece) tokens() string {
	src := slices.Clone(p.Bytes())
	for _, child := range p.children {
		from, to := child.Node.Pos()-p.Node.Pos(), child.Node.End()-p.Node.Pos()
		copy(src[from:to], strings.Repeat(" ", int(to-from)))
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, 0)
	var b strings.Builder
	for separator := ""; ; {
		switch _, tok, literal := s.Scan(); tok {
		case token.EOF:
			return b.String()
		case token.COMMA, token.SEMICOLON:
			separator = tok.String()
		case token.RBRACE, token.RPAREN:
			b.WriteString(tok.String())
			separator = ""
		default:
			b.WriteString(separator + " " + cmp.Or(literal, tok.String()))
			separator = ""
		}
	}
}

// registers reports whether p hands a suite to gocheck.
func (p *piece) registers() bool {
	spec, ok := p.Node.(*ast.ValueSpec)
	if !ok || len(spec.Values) != 1 {
		return false
	}
	call, ok := spec.Values[0].(*ast.CallExpr)
	return ok && analyzer.TypeName(call.Fun) == "Suite"
}

// runsFirst reports whether p runs before every test, whichever of them refer
// to it. Such is a variable that none of others uses, and that is set by a call.
func (p *piece) runsFirst(others []*piece) bool {
	spec, ok := p.Node.(*ast.ValueSpec)
	if !ok {
		return p.parent == nil && (p.decl.Key() == "init" || p.decl.Key() == "TestMain")
	}
	name := p.decl.Key()
	declaresTests, assertsType := len(p.children) > 0 || p.registers(), name == "_" && spec.Type != nil
	isUsed := ast.IsExported(name) || name != "_" && slices.ContainsFunc(others, func(other *piece) bool { return other.mentions[name] })
	if declaresTests || assertsType || isUsed {
		return false
	}
	return slices.ContainsFunc(spec.Values, func(value ast.Expr) bool { _, ok := value.(*ast.CallExpr); return ok })
}
