package pair

import (
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/account"
	"github.com/testguard/testguard/internal/compare/cancel"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/parallel"
)

// expand turns the selected tests into units, and then the selected helpers that no unit accounts for.
func (c *Change) expand() {
	c.expandWhere(check.IsRoot)
	var values []string // the changed declarations that are not functions
	for _, d := range c.Head.Decls {
		if d.Func() == nil {
			values = append(values, d.Names...)
		}
	}
	isEdited := func(d *analyzer.Decl) bool {
		return !d.ReadsAs(c.Head.Selected(cancel.KeyOf(d)).Source) || load.Mentions(d.Bytes(), values...)
	}
	helpers := slices.DeleteFunc(slices.Clone(c.Base.Decls), func(d *analyzer.Decl) bool {
		return d.Func() == nil || check.IsRoot(d) || d.Test != nil || c.Head.Selected(cancel.KeyOf(d)) == nil || check.IsHook(d) || check.ServesBenchmarks(d)
	})
	for range 2 { // a helper, too, may call others that nest too deeply
		wanted := map[cancel.Key]bool{}
		helpers = slices.DeleteFunc(helpers, func(d *analyzer.Decl) bool {
			// Tests in any package may call a shared helper, and other code calls a fake's methods.
			shared := !d.File.IsTest() && token.IsExported(d.Names[0]) && (check.IsHelper(d) || d.Recv != "")
			wanted[cancel.KeyOf(d)] = wanted[cancel.KeyOf(d)] || c.StandsAlone(d) || shared || !c.Base.reached[d] && (d.Recv != "" || isEdited(d))
			return wanted[cancel.KeyOf(d)]
		})
		c.expandWhere(func(d *analyzer.Decl) bool { return wanted[cancel.KeyOf(d)] && !check.IsRoot(d) })
	}
}

// An expansion is one declaration's units, and what must be known of those that cancel.
type expansion struct {
	side  *Side
	decl  *analyzer.Decl
	roots []*Unit

	cases, checks int
	reached       []*analyzer.Decl // that hold its checks
	marks         account.Marks

	other *expansion // of the declaration's other version
}

func (c *Change) expandWhere(wanted func(*analyzer.Decl) bool) {
	type place struct{ path, key string }
	var all []*expansion
	waiting := map[place]*expansion{}
	for _, s := range []*Side{c.Base, c.Head} {
		for _, d := range s.Decls {
			// With nothing in the base to answer for, the head's tests are of no interest.
			if !wanted(d) || len(c.Base.Decls) == 0 && d.Test != nil {
				continue
			}
			x, at := &expansion{side: s, decl: d}, place{d.File.Path, d.Key()}
			if all = append(all, x); s == c.Base {
				waiting[at] = x
			} else if old := waiting[at]; old != nil && d.Func() != nil {
				x.other, old.other, waiting[at] = old, x, nil
			}
		}
	}
	// Two versions are expanded side by side, so that what cancels is not held for long.
	queue := slices.DeleteFunc(slices.Clone(all), func(x *expansion) bool { return x.other != nil && x.side == c.Head })
	parallel.For(len(queue), func(i int) {
		x := queue[i]
		if x.other == nil {
			x.take(c.ToExpand(x.side.Side, x.decl).Expand())
			return
		}
		was, is := check.ExpandBoth(c.ToExpand(x.side.Side, x.decl), c.ToExpand(x.other.side.Side, x.other.decl))
		x.take(was)
		x.other.take(is)
		if len(was) == 1 && len(is) == 1 && was[0].Truncated && is[0].Truncated {
			x.roots[0].keepOnlyHash()
			x.other.roots[0].keepOnlyHash()
		} else if x.decl.Test != nil {
			x.cancelAgainst(x.other)
		}
	})
	for _, x := range all {
		s := x.side
		s.Roots, s.Cases, s.Checks = append(s.Roots, x.roots...), s.Cases+x.cases, s.Checks+x.checks
		s.Marks.Merge(x.marks)
		for _, d := range x.reached {
			s.reached[d] = true
		}
	}
}

func (x *expansion) take(roots []*check.Case) {
	for _, root := range roots {
		x.roots = append(x.roots, newUnit(root, nil, root.Decl.File.Dir()))
	}
	x.marks = marksOfUnits(x.roots)
	for u := range All(x.roots) {
		if x.checks += len(u.Items); u.Kind != "" && len(u.Children) == 0 {
			x.cases++
		}
		for _, i := range u.Items {
			if d := i.At.NearestDecl(); !slices.Contains(x.reached, d) {
				x.reached = append(x.reached, d)
			}
		}
	}
}

// cancelAgainst drops a test of the base that its version in the head does in full, and leaves that only its new cases.
func (x *expansion) cancelAgainst(head *expansion) {
	if len(x.roots) != 1 || len(head.roots) != 1 {
		return
	}
	b, h := x.roots[0], head.roots[0]
	if b.itself != h.itself || b.Kind != h.Kind || b.Truncated || b.Decl.File.Constraint.String() != h.Decl.File.Constraint.String() {
		return
	}
	for u := range h.All() {
		if len(u.Runs)+len(u.Writes) > 0 { // which other rules compare
			return
		}
	}
	for u := range b.All() {
		if len(u.Runs) > 0 {
			return
		}
	}
	missing := map[[2]uint64]int{}
	for _, child := range b.Children {
		missing[[2]uint64{child.content, child.names}]++
	}
	var gained []*Unit
	for _, child := range h.Children {
		if key := [2]uint64{child.content, child.names}; missing[key] > 0 {
			missing[key]--
		} else {
			gained = append(gained, child)
		}
	}
	if len(h.Children)-len(gained) < len(b.Children) {
		return
	}
	x.roots, h.Children, h.Case.Children, h.Settled = nil, gained, nil, true
	for _, i := range h.Items {
		i.Match = i
	}
	if len(gained) == 0 {
		head.roots = nil
	}
}
