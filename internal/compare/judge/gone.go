package judge

import (
	"bytes"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
)

// isLost reports whether so little of a case survives that it is gone as a whole.
func (c *comparison) isLost(u *pair.Unit) bool {
	if u.Twin != nil && (u.Kind == "" || u.KeepsName() || u.Row != nil && c.ByRowInputs(u) == c.ByRowInputs(u.Twin)) {
		return false
	}
	var kept, lost, trivial int
	for part := range u.All() {
		if part.Settled || part != u && part.Twin != nil && len(part.Items) == 0 {
			kept++
			continue
		}
		for _, b := range part.Items {
			if b.Match == nil && b.IsProtected() && !b.IsNoError() {
				b.Match = c.coveredAbove(b)
			}
			switch {
			case !b.IsProtected():
			case b.IsNoError() && b.Match != nil:
				trivial++
			case b.IsNoError():
			case b.Match != nil && c.ProvesClaim(b, b.Match):
				kept++
			case b.Match != nil && part.Twin != nil && pair.Similarity(part, part.Twin) > 0.75: // renamed, and altered
				kept++
			default:
				lost++
			}
		}
	}
	switch {
	case kept+lost > 0:
		return kept == 0 || kept < lost && u.Twin != nil && len(u.Children) == 0
	case u.Twin != nil:
		return len(u.Items)+len(u.Children) == 0 && u.Row == nil && !c.makesTheSameCalls(u)
	case len(u.Items)+len(u.Children) == 0 && check.Never(u.Conditions) != nil && u.Kind == analyzer.Spec: // a placeholder
		return false
	case u.Parent == nil && check.IsPlaceholder(u.Decl):
		return false
	case u.Row != nil && u.Row.Op == term.Func && !u.Subtest && len(u.Items)+len(u.Children)+len(u.Steps) == 0: // a function that does nothing
		return false
	case len(u.Runs) > 0 && len(u.Children) == 0: // a runner, which runners.go compares
		return false
	}
	return (trivial == 0 || len(pair.Unmatched(u.Items)) > 0) && !c.isSetUpRow(u)
}

// makesTheSameCalls reports whether a case's twin still calls all that the case did.
func (c *comparison) makesTheSameCalls(u *pair.Unit) bool {
	return !slices.ContainsFunc(u.Steps, func(step *term.Term) bool {
		_, name := step.Callee()
		isAlike := func(other *term.Term) bool { return other.Op == term.Call && other.Args[0].Name == name }
		return name != "" && !slices.ContainsFunc(u.Twin.Steps, isAlike) && !c.Objects.Left(prove.RefOf(step))
	})
}

// outlivesItsChecks reports whether a row is still in its table, and it is the loop's checks that left.
func (c *comparison) outlivesItsChecks(u *pair.Unit) bool {
	if u.Row == nil || u.Parent.Twin == nil || len(u.Items) == 0 || len(u.Parent.Twin.Children) > 0 {
		return false
	}
	return bytes.Contains(twinDecl(u.Root()).Squashed(), u.At.Squashed()) && u.Parent.Twin.BypassOf(u.Items[0].At) == nil
}

func twinDecl(u *pair.Unit) analyzer.Source {
	if u.Twin == nil {
		return analyzer.Source{}
	}
	return u.Twin.Decl.Source
}

// coveredAbove finds a check outside a loop over expected values that answers for one of its rounds.
func (c *comparison) coveredAbove(b *pair.Item) *pair.Item {
	u := b.Unit
	if u.Twin != nil || u.Parent == nil || u.Parent.Twin == nil || c.AsExpectation(u) == 0 || b.Want.Find(pair.SameAs(u.Row)) == nil && u.Row.Find(pair.SameAs(b.Want)) == nil {
		return nil
	}
	u.Twin = u.Parent.Twin
	defer func() { u.Twin = nil }()
	return c.SharedMatch(b)
}

// isSetUpRow reports whether a row only prepares what later checks look at.
func (c *comparison) isSetUpRow(u *pair.Unit) bool {
	if u.Row == nil || u.Subtest || u.Kind == analyzer.Fuzz && len(u.Items) == 0 || len(u.Children) > 0 || !slices.ContainsFunc(u.Items, preparesOnly) {
		return false
	}
	last := u.Items[len(u.Items)-1]
	isLater := func(i *pair.Item) bool { return !i.IsNoError() && i.IsProtected() && position(i) > position(last) }
	later := u.Parent.Children[slices.Index(u.Parent.Children, u)+1:]
	checksLater := slices.ContainsFunc(u.Parent.Items, isLater) || slices.ContainsFunc(later, func(sibling *pair.Unit) bool { return sibling.Subtest })
	return checksLater || !slices.ContainsFunc(u.Items, func(i *pair.Item) bool {
		call := prove.CallOf(i.Subject)
		return i.IsProtected() && (call == nil || c.Objects.Owns(prove.RefOf(call)))
	})
}

func preparesOnly(i *pair.Item) bool { return i.IsNoError() || i.Incidental }

func position(i *pair.Item) int { return int(pair.InTest(i).Node.Pos()) }
