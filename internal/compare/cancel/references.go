package cancel

import (
	"bytes"
	"fmt"
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/load"
)

// followReferences adds to a selection the declarations that are written as
// before but refer to one that is not, in changed and unchanged files alike.
func (c *Change) followReferences(dir string, s *selection, changed []*analyzer.File) {
	followed := map[string]bool{"": true, "_": true}
	fresh := func(decls []*analyzer.Decl) (names []string) {
		for _, d := range decls {
			if c.isWidelyUsed(dir, d) {
				s.alone = append(s.alone, d)
				continue
			}
			for _, name := range referredToAs(d) {
				if !followed[name] {
					followed[name], names = true, append(names, name)
				}
			}
		}
		return names
	}
	// Nothing can have referred to what is new, unless it is run without a call.
	altered := slices.DeleteFunc(slices.Clone(s.base), func(d *analyzer.Decl) bool { return onlyGainsMembers(d, s.head) })
	names := fresh(slices.Concat(altered, slices.DeleteFunc(slices.Clone(s.head), func(d *analyzer.Decl) bool { return !check.IsHook(d) && d.Key() != "init" })))
	selected := map[*analyzer.Decl]bool{}
	for len(names) > 0 {
		s.changedNames = append(s.changedNames, names...)
		from := len(s.base)
		s.equal = slices.DeleteFunc(s.equal, func(pair [2]*analyzer.Decl) bool {
			refers := load.Mentions(pair[0].Bytes(), names...)
			if refers {
				s.base, s.head = append(s.base, pair[0]), append(s.head, pair[1])
			}
			return refers
		})
		for _, d := range c.Head.Mentioning(dir, names...) {
			if !selected[d] && !slices.Contains(changed, d.File) && c.isUnchanged(d.File.Path) {
				selected[d], s.base, s.head = true, append(s.base, d), append(s.head, d)
			}
		}
		names = fresh(s.base[from:])
	}
}

// Beyond this many calls, following a helper into each of its callers costs far more than it can show.
const maxCallers = 25

func (c *Change) isWidelyUsed(dir string, d *analyzer.Decl) bool {
	// What a function returns may be an expected value, which only its callers show.
	if d.Func() == nil || check.IsRoot(d) || check.IsHook(d) || d.Func().Type.Results.NumFields() > 0 {
		return false
	}
	calls := 0
	for _, f := range c.Head.TestFiles(dir) {
		calls += bytes.Count(f.Data, []byte(d.Names[0]+"("))
	}
	return calls > maxCallers
}

// onlyGainsMembers reports whether d is a struct type or a group of constants
// whose members the head keeps, in order. That changes no value.
func onlyGainsMembers(d *analyzer.Decl, head []*analyzer.Decl) bool {
	had := membersOf(d)
	return had != nil && slices.ContainsFunc(head, func(h *analyzer.Decl) bool {
		return h.File.Package == d.File.Package && h.File.Constraint.Covers(d.File.Constraint) && slices.Contains(h.Names, d.Key()) && prove.IsSubsequence(had, membersOf(h))
	})
}

// membersOf returns nothing for constants whose values depend on their places.
func membersOf(d *analyzer.Decl) (members []string) {
	switch node := d.Node.(type) {
	case *ast.TypeSpec:
		if layout, ok := node.Type.(*ast.StructType); ok {
			for _, field := range layout.Fields.List {
				members = append(members, fmt.Sprint(field.Names, analyzer.TypeName(field.Type)))
			}
		}
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			constant := spec.(*ast.ValueSpec)
			if len(constant.Values) != 1 {
				return nil
			}
			value := analyzer.Source{File: d.File, Node: constant.Values[0]}
			if _, literal := value.Node.(*ast.BasicLit); !literal && bytes.Contains(value.Bytes(), []byte("iota")) {
				return nil
			}
			members = append(members, constant.Names[0].Name+"="+value.Text())
		}
	}
	return members
}

func (c *Change) isUnchanged(name string) bool {
	_, changed := c.Changed(name)
	return !changed
}

// referredToAs returns the words by which tests reach d.
func referredToAs(d *analyzer.Decl) []string {
	switch {
	case d.Key() == "init" && d.Open() == nil:
		return slices.DeleteFunc(check.Assigns(d), func(name string) bool { return name == "err" || d.File.Imports[name] != "" })
	case check.IsRoot(d) || d.Test != nil:
		return nil
	case check.IsHook(d):
		return []string{d.Recv}
	case !d.File.IsTest() && !check.IsHelper(d) && !slices.ContainsFunc(d.File.Decls, check.IsHelper):
		return nil
	}
	return d.Names
}

// IsStartup reports whether d runs before the tests of its package.
func IsStartup(d *analyzer.Decl) bool {
	if d.Func() == nil {
		return check.IsRoot(d) && load.Mentions(d.Bytes(), "BeforeSuite", "SynchronizedBeforeSuite")
	}
	return d.File.IsTest() && d.Func().Body != nil && d.Test == nil && (d.Key() == "TestMain" || d.Key() == "init")
}
