package judge

import (
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/account"
	"github.com/testguard/testguard/internal/load"
)

// expand turns the selected tests into units, and then the selected helpers that no unit accounts for.
func (c *comparison) expand() {
	c.expandWhere(check.IsRoot)
	var values []string // the changed declarations that are not functions
	for _, d := range c.head.decls {
		if d.Func() == nil {
			values = append(values, d.Names...)
		}
	}
	isEdited := func(d *analyzer.Decl) bool {
		return squashed(d.Source) != squashed(c.head.selected(keyOf(d)).Source) || load.Mentions(d.Bytes(), values...)
	}
	helpers := slices.DeleteFunc(slices.Clone(c.base.decls), func(d *analyzer.Decl) bool {
		return d.Func() == nil || check.IsRoot(d) || d.Test != nil || c.head.selected(keyOf(d)) == nil || check.IsHook(d)
	})
	for range 2 { // a helper, too, may call others that nest too deeply
		wanted := map[helperKey]bool{}
		helpers = slices.DeleteFunc(helpers, func(d *analyzer.Decl) bool {
			// Tests in any package may call a shared helper, and other code calls a fake's methods.
			shared := !d.File.IsTest() && token.IsExported(d.Names[0]) && (check.IsHelper(d) || d.Recv != "")
			wanted[keyOf(d)] = wanted[keyOf(d)] || c.alone[keyOf(d)] || shared || !c.base.reached[d] && (d.Recv != "" || isEdited(d))
			return wanted[keyOf(d)]
		})
		c.expandWhere(func(d *analyzer.Decl) bool { return wanted[keyOf(d)] && !check.IsRoot(d) })
	}
}

type helperKey struct{ dir, pkg, key string }

func keyOf(d *analyzer.Decl) helperKey { return helperKey{dirOf(d.File), d.File.Package, d.Key()} }

// An expansion is one declaration's units, and what must be known of those that cancel.
type expansion struct {
	side  *side
	decl  *analyzer.Decl
	roots []*unit

	cases, checks int
	reached       []*analyzer.Decl // that hold its checks
	marks         account.Marks

	other *expansion // of the declaration's other version
}

func (c *comparison) expandWhere(wanted func(*analyzer.Decl) bool) {
	type place struct{ path, key string }
	var all []*expansion
	waiting := map[place]*expansion{}
	for _, s := range []*side{c.base, c.head} {
		for _, d := range s.decls {
			// With nothing in the base to answer for, the head's tests are of no interest.
			if !wanted(d) || len(c.base.decls) == 0 && d.Test != nil {
				continue
			}
			x, at := &expansion{side: s, decl: d}, place{d.File.Path, d.Key()}
			if all = append(all, x); s == c.base {
				waiting[at] = x
			} else if old := waiting[at]; old != nil && d.Func() != nil {
				x.other, old.other, waiting[at] = old, x, nil
			}
		}
	}
	// Two versions are expanded side by side, so that what cancels is not held for long.
	queue := slices.DeleteFunc(slices.Clone(all), func(x *expansion) bool { return x.other != nil && x.side == c.head })
	inParallel(len(queue), func(i int) {
		x := queue[i]
		if x.other == nil {
			x.take(c.version(x).Expand())
			return
		}
		was, is := check.ExpandBoth(c.version(x), c.version(x.other))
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
		s.roots, s.cases, s.checks = append(s.roots, x.roots...), s.cases+x.cases, s.checks+x.checks
		s.marks.Merge(x.marks)
		for _, d := range x.reached {
			s.reached[d] = true
		}
	}
}

func (c *comparison) version(x *expansion) check.Version {
	return check.Version{Decl: x.decl, Linker: x.side, Omitted: c.equalSpecs, Identify: c.identify}
}

func (x *expansion) take(roots []*check.Case) {
	for _, root := range roots {
		x.roots = append(x.roots, newUnit(root, nil, dirOf(root.Decl.File)))
	}
	x.marks = marksOfUnits(x.roots)
	for u := range all(x.roots) {
		if x.checks += len(u.items); u.Kind != "" && len(u.children) == 0 {
			x.cases++
		}
		for _, i := range u.items {
			if d := declAround(i.At); !slices.Contains(x.reached, d) {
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
	for u := range h.all() {
		if len(u.runs)+len(u.Writes) > 0 { // which other rules compare
			return
		}
	}
	for u := range b.all() {
		if len(u.runs) > 0 {
			return
		}
	}
	missing := map[[2]uint64]int{}
	for _, child := range b.children {
		missing[[2]uint64{child.content, child.names}]++
	}
	var gained []*unit
	for _, child := range h.children {
		if key := [2]uint64{child.content, child.names}; missing[key] > 0 {
			missing[key]--
		} else {
			gained = append(gained, child)
		}
	}
	if len(h.children)-len(gained) < len(b.children) {
		return
	}
	x.roots, h.children, h.Children, h.settled = nil, gained, nil, true
	for _, i := range h.items {
		i.match = i
	}
	if len(gained) == 0 {
		head.roots = nil
	}
}
