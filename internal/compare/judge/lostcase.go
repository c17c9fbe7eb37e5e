package judge

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
)

// isLost reports whether so little of a case survives that it is gone as a whole.
func (c *comparison) isLost(u *unit) bool {
	if u.twin != nil && (u.Kind == "" || u.keepsName() || u.Row != nil && c.byRowInputs(u) == c.byRowInputs(u.twin)) {
		return false
	}
	var kept, lost, trivial int
	for part := range u.all() {
		if part.settled || part != u && part.twin != nil && len(part.items) == 0 {
			kept++
			continue
		}
		for _, b := range part.items {
			if b.match == nil && b.isProtected() && !b.IsNoError() {
				b.match = c.coveredAbove(b)
			}
			switch {
			case !b.isProtected():
			case b.IsNoError() && b.match != nil:
				trivial++
			case b.IsNoError():
			case b.match != nil && c.provesClaim(b, b.match):
				kept++
			case b.match != nil && part.twin != nil && similarity(part, part.twin) > 0.75: // renamed, and altered
				kept++
			default:
				lost++
			}
		}
	}
	switch {
	case kept+lost > 0:
		return kept == 0 || kept < lost && u.twin != nil && len(u.children) == 0
	case u.twin != nil:
		return len(u.items)+len(u.children) == 0 && u.Row == nil && !c.makesTheSameCalls(u)
	case len(u.items)+len(u.children) == 0 && check.Never(u.Conditions) != nil && u.Kind == analyzer.Spec: // a placeholder
		return false
	case len(u.runs) > 0 && len(u.children) == 0: // a runner, which runners.go compares
		return false
	}
	return (trivial == 0 || len(unmatched(u.items)) > 0) && !c.isSetUpRow(u)
}

// makesTheSameCalls reports whether a case's twin still calls all that the case did.
func (c *comparison) makesTheSameCalls(u *unit) bool {
	return !slices.ContainsFunc(u.Steps, func(step *term.Term) bool {
		_, name := step.Callee()
		isAlike := func(other *term.Term) bool { return other.Op == term.Call && other.Args[0].Name == name }
		return name != "" && !slices.ContainsFunc(u.twin.Steps, isAlike) && !c.objects.Left(prove.RefOf(step))
	})
}

// outlivesItsChecks reports whether a row is still in its table, and it is the loop's checks that left.
func (c *comparison) outlivesItsChecks(u *unit) bool {
	if u.Row == nil || u.parent.twin == nil || len(u.items) == 0 || len(u.parent.twin.children) > 0 {
		return false
	}
	return bytes.Contains(squash(u.root().twinDecl()), squash(u.At)) && bypassOf(u.parent.twin, u.items[0].At) == nil
}

func (u *unit) twinDecl() analyzer.Source {
	if u.twin == nil {
		return analyzer.Source{}
	}
	return u.twin.Decl.Source
}

// coveredAbove finds a check outside a loop over expected values that answers for one of its rounds.
func (c *comparison) coveredAbove(b *item) *item {
	u := b.unit
	if u.twin != nil || u.parent == nil || u.parent.twin == nil || c.asExpectation(u) == 0 || b.Want.Find(sameAs(u.Row)) == nil && u.Row.Find(sameAs(b.Want)) == nil {
		return nil
	}
	u.twin = u.parent.twin
	defer func() { u.twin = nil }()
	return c.sharedMatch(b)
}

// isSetUpRow reports whether a row only prepares what later checks look at.
func (c *comparison) isSetUpRow(u *unit) bool {
	if u.Row == nil || u.Subtest || u.Kind == analyzer.Fuzz && len(u.items) == 0 || len(u.children) > 0 || !slices.ContainsFunc(u.items, preparesOnly) {
		return false
	}
	last := u.items[len(u.items)-1]
	checksLater := slices.ContainsFunc(u.parent.items, func(i *item) bool {
		return !i.IsNoError() && i.isProtected() && position(i) > position(last)
	})
	return checksLater || !slices.ContainsFunc(u.items, func(i *item) bool {
		call := prove.CallOf(i.Subject)
		return i.isProtected() && (call == nil || c.objects.Owns(prove.RefOf(call)))
	})
}

func preparesOnly(i *item) bool { return i.IsNoError() || i.Incidental }

// inTest returns where the check stands in its test's own text.
func inTest(i *item) analyzer.Source {
	if i.Via.Node != nil {
		return i.Via
	}
	return i.At
}

func position(i *item) int { return int(inTest(i).Node.Pos()) }

func (c *comparison) loseCase(u *unit) {
	l := loss{unit: u, at: u.At, old: u.At, before: u.At.Text()}
	about := c.topicOfCase(u)
	switch {
	case u.parent != nil:
		l.rule, l.message = finding.CaseRemoved, fmt.Sprintf("%s lost the case %s", u.parent.Name, describe(u))
		if bypass := bypassOf(u.parent.twin, u.At); bypass != nil && u.Row == nil {
			l.rule, l.at, l.after = finding.TestDisabled, bypass.Cause, bypass.Cause.Text()
			if l.message = u.Name + " is no longer reached"; c.isInBase(bypass.Cause) {
				l.message = u.Name + " may no longer be reached"
			}
		} else if u.twin != nil || u.isStillNamed() {
			l.message = fmt.Sprintf("%s may have lost the case %s", u.parent.Name, describe(u))
		}
		if l.rule == finding.CaseRemoved && c.isInHead(u.At, u) {
			l.message = fmt.Sprintf("%s may no longer reach the case %s", u.parent.Name, describe(u))
			c.showEdit(&l)
		}
	case c.isDeleted(u.Decl.File) && !about.isRetired():
		l.rule, l.old, l.at = finding.TestFileDeleted, fileStart(u.Decl.File), fileStart(u.Decl.File)
		l.message = path.Base(u.Decl.File.Path) + " is " + c.fateOf(u.Decl.File)
		l.before, l.content, l.listed = heading(u), u.At.Text(), true
	case u.Decl.Test != nil && c.head.TestCode(u.Decl.File, u.Decl.Key()) != nil:
		l.rule, l.message = finding.TestRemoved, "the old body of "+u.Name+" is gone"
	default:
		l.rule, l.message = finding.TestRemoved, u.Name+" is gone"
	}
	l.wholeCase = u.parent != nil && l.old == u.At && l.after == ""
	switch {
	case about.isRetired():
		l.rule = finding.TestRetired
		c.retire(&l, about.gone)
	case about.gone.Name != "" && !l.listed:
		l.message += fmt.Sprintf("; %s is gone from the code, but its checks also rest on %s, which stays", about.gone.Name, about.stays)
	}
	c.lose(l)
}

// isStillNamed reports whether the head's version of a case's test spells its label.
func (u *unit) isStillNamed() bool {
	heir := u.root().heir()
	return u.Label != "" && heir != nil && bytes.Contains(heir.Decl.Bytes(), []byte(strconv.Quote(u.Label)))
}

func fileStart(file *analyzer.File) analyzer.Source {
	return analyzer.Source{File: file, Node: file.Syntax.Name}
}

// isDeleted reports whether the head has no test file at that path, and none of its tests elsewhere.
func (c *comparison) isDeleted(file *analyzer.File) bool {
	if c.inHead(file) != nil {
		return false
	}
	roots := slices.DeleteFunc(slices.Clone(c.base.roots), func(u *unit) bool { return u.Decl.File != file || u.Kind == "" })
	moved := slices.ContainsFunc(roots, func(u *unit) bool { return u.twin != nil && byLabel(u) == byLabel(u.twin) })
	return !moved && !slices.ContainsFunc(file.Decls, func(d *analyzer.Decl) bool { return d.Test != nil && !slices.Contains(c.base.decls, d) })
}

func (c *comparison) fateOf(file *analyzer.File) string {
	old, _ := c.changed(file.Path)
	for _, f := range c.change.Files {
		if f.Head.ID == old.Base.ID && !f.Base.Exists() {
			return "now " + f.Path + ", which go test skips"
		}
	}
	return "deleted"
}
