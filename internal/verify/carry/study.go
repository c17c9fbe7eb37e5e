package carry

import (
	"go/ast"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/gotool"
)

// Study learns, from a build of the base, which files the tests in dir are made of and what
// their types say. It reports false if they do not check here, so that no other text of them can be judged.
func (p *Port) Study(b *Build, dir string) (bool, error) {
	entries, err := p.tree.List(dir)
	if err != nil {
		return false, err
	}
	files := maps.Clone(p.base)
	for _, e := range entries {
		if gotool.IsTest(e.Path) && files[e.Path] == nil && b.has(e.Path) {
			if files[e.Path], err = parse(p.tree, e.Path); err != nil {
				return false, err
			}
		}
	}
	overlay, serves := map[string][]byte{}, b.serving(dir, nil)
	p.studied[dir] = nil
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if f := files[name]; f != nil && b.has(name) && serves(name) {
			p.studied[dir], overlay[name] = append(p.studied[dir], f), f.Src
		}
	}
	c := b.check(dir, overlay, everything)
	p.roles.note(c, p.studied[dir])
	c.untypedCalls(func(at fileLine, call untypedCall) { p.watched[at] = append(p.watched[at], call) })
	return len(c.problems) == 0, nil
}

// parameter returns what argument number i of a call is for, or nil.
func parameter(info *types.Info, call *ast.CallExpr, i int) (_ *types.Var, isVariadic bool) {
	callee := info.Types[call.Fun]
	if callee.Type == nil || callee.IsType() {
		return nil, false
	}
	signature, ok := callee.Type.Underlying().(*types.Signature)
	if !ok {
		return nil, false
	}
	switch last := signature.Params().Len() - 1; {
	case signature.Variadic() && i >= last:
		return signature.Params().At(last), true
	case i <= last:
		return signature.Params().At(i), false
	}
	return nil, false
}

// A role is the parameter or field that a value is for. It follows the value when the others around it change.
type role struct {
	name, typ string
	isOwn     bool // it is declared in the repository
}

func (r role) isNamesake(other role) bool { return r.name != "" && r.name == other.name }

type span struct {
	file     *analyzer.File
	from, to int
}

type roles map[span]role

func (r roles) of(s analyzer.Source) role {
	return r[span{s.File, offsetIn(s.File, s.Node.Pos()), offsetIn(s.File, s.Node.End())}]
}

// note records the roles in files, from a check that held their very texts.
func (r roles) note(c *check, files []*analyzer.File) {
	byPath := map[string]*analyzer.File{}
	for _, f := range files {
		byPath[f.Path] = f
	}
	c.visit(func(name string, f *ast.File, info *types.Info) {
		give := func(value ast.Node, to *types.Var) {
			if to.Name() != "" && to.Name() != "_" {
				at := span{byPath[name], int(value.Pos() - f.FileStart), int(value.End() - f.FileStart)}
				r[at] = role{strings.ToLower(to.Name()), types.TypeString(to.Type(), (*types.Package).Name), c.isOwn(to.Pkg())}
			}
		}
		for n := range ast.Preorder(f) {
			switch n := n.(type) {
			case *ast.CallExpr:
				for i, arg := range n.Args {
					if param, isVariadic := parameter(info, n, i); param != nil && !isVariadic {
						give(arg, param)
					}
				}
			case *ast.CompositeLit:
				eachField(info, n, give)
			}
		}
	})
}

func (b *Build) isOwn(p *types.Package) bool {
	if p == nil {
		return false
	}
	l := b.packages[strings.TrimSuffix(p.Path(), "_test")]
	return l == nil || filepath.IsLocal(l.Dir) && !strings.Contains("/"+l.Dir, "/vendor/")
}

// eachField gives each element of a struct literal to its field, and the value of a keyed one too.
func eachField(info *types.Info, literal *ast.CompositeLit, give func(ast.Node, *types.Var)) {
	t := info.TypeOf(literal)
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if t == nil {
		return
	}
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return
	}
	for i, element := range literal.Elts {
		pair, isKeyed := element.(*ast.KeyValueExpr)
		for j := range fields.NumFields() {
			if field := fields.Field(j); isKeyed && analyzer.TypeName(pair.Key) == field.Name() {
				give(pair, field)
				give(pair.Value, field)
			} else if !isKeyed && i == j {
				give(element, field)
			}
		}
	}
}
