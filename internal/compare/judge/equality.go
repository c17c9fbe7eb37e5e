package judge

import (
	"github.com/testguard/testguard/internal/compare/review"
	"github.com/testguard/testguard/internal/finding"
)

// compareEquality finds test code that gives a type of the production code a
// new Equal or Is method, which go-cmp and errors.Is then obey in every test.
func (c *comparison) compareEquality() {
	for _, d := range c.Head.Decls {
		if d.Recv == "" || !d.File.IsTest() || d.Names[0] != "Equal" && d.Names[0] != "Is" {
			continue
		}
		isNew := c.Base.TestCode(d.File, d.Key()) == nil && c.Base.Library(d.File, "", d.Key()) == nil
		if isNew && c.Base.Library(d.File, "", d.Recv) != nil && len(c.Base.Mentioning(d.File.Dir(), "cmp", "DeepEqual", "DeepEquals", "Is", "ErrorIs")) > 0 {
			c.review.Lose(review.Loss{Rule: finding.AssertionWeakened, At: d.Source, After: d.Text(),
				Message: "test code now decides what counts as equal to a " + d.Recv})
		}
	}
}
