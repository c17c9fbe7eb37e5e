package judge

import (
	"fmt"
	"path"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/review"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
)

// Most edits to a test's set-up are for a run to judge. But take a change that edits a little code, checks nothing new,
// and alters what an old test gives that code. Code that did as before would need no other input.
// So the test may have been fitted to the code, and what the old input now gives is no longer checked.

// A bend is one such edit.
type bend struct {
	old, current analyzer.Source // either may be missing
	what         string          // finishes a sentence about the test
	adds         bool            // the test only gives or does more
	unit         *pair.Unit
}

// A larger change is taken for a migration or a feature, whose edits to the set-up stay notes. These limits never clear anything.
const (
	maxBends      = 8
	maxCodeFiles  = 3
	maxCodeGrowth = 20 // tokens: about one more statement
)

// compareSetUp reports the bends of a change like that.
func (c *comparison) compareSetUp() {
	code := c.Objects.CodeFiles()
	if len(code) == 0 || len(code) > maxCodeFiles || c.reworksTests() || c.checksSomethingNew() {
		return
	}
	bends := withoutSubstitutions(c.findBends())
	if len(bends) == 0 {
		return
	}
	growth, isEdited := c.Objects.Growth(code)
	if !isEdited || growth > maxCodeGrowth {
		return
	}
	for _, b := range bends {
		if isExtension := b.adds && growth > 0; !isExtension {
			c.review.Lose(b.loss())
		}
	}
}

func (b bend) loss() review.Loss {
	l := review.Loss{Rule: finding.CaseRemoved, Suspected: true, Unit: b.unit, At: b.current, Old: b.old, Before: review.LineAt(b.old), After: review.LineAt(b.current)}
	if l.At.Node == nil {
		l.At = b.old
	}
	l.Content, l.Message = l.Before+l.After, fmt.Sprintf("%s may have been fitted to the edited code: it %s", b.unit.Name, b.what)
	return l
}

// findBends returns each edit once, however many cases it reaches, or none if there are too many.
func (c *comparison) findBends() (bends []bend) {
	for u := range pair.All(c.Base.Roots) {
		isShared := u.Kind == "" && !u.Decl.File.IsTest() // and may be no test code at all
		if u.Settled || u.Twin == nil || u.Twin.Twin != u || u.Truncated || c.replaced[u] || isShared {
			continue
		}
		for _, b := range slices.Concat(c.bentSteps(u), c.bentReactions(u)) {
			isKnown := slices.ContainsFunc(bends, func(other bend) bool { return other.old == b.old && other.current == b.current })
			if b.unit = u; !isKnown && c.keepsItsChecks(u) {
				bends = append(bends, b)
			}
			if len(bends) > maxBends {
				return nil
			}
		}
	}
	return bends
}

// reworksTests reports whether the change gives another reason to edit the set-up: it upgrades a module, or deletes a helper.
func (c *comparison) reworksTests() bool {
	isModule := func(f change.File) bool { return path.Base(f.Path) == "go.mod" }
	return len(c.Head.Decls) < len(c.Base.Decls) || slices.ContainsFunc(c.Files(), isModule)
}

// checksSomethingNew reports whether the head has more tests or cases, or a check that answers for none of the base.
func (c *comparison) checksSomethingNew() bool {
	if c.Head.Cases > c.Base.Cases || c.Head.CountTests() > c.Base.CountTests() {
		return true
	}
	isNew := func(h *pair.Item) bool { return h.Match == nil && h.IsProtected() && !h.IsNoError() }
	for u := range pair.All(c.Head.Roots) {
		if !u.Settled && slices.ContainsFunc(u.Items, isNew) {
			return true
		}
	}
	return false
}

// keepsItsChecks reports whether each check within a case has its proof. One that has none is a stop already.
func (c *comparison) keepsItsChecks(u *pair.Unit) bool {
	isLost := func(b *pair.Item) bool {
		return b.IsProtected() && !b.IsNoError() && (b.Match == nil || !c.Proves(b, b.Match))
	}
	for part := range u.All() {
		if !part.Settled && slices.ContainsFunc(part.Items, isLost) {
			return false
		}
	}
	return true
}

// withoutSubstitutions drops an edit that is made alike in two tests, as when a command has a new spelling.
func withoutSubstitutions(bends []bend) []bend {
	return slices.DeleteFunc(slices.Clone(bends), func(b bend) bool {
		return slices.ContainsFunc(bends, func(other bend) bool {
			return other.unit.Root() != b.unit.Root() && other.old.Text() == b.old.Text() && other.current.Text() == b.current.Text()
		})
	})
}
