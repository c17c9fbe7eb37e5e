package judge

import "github.com/testguard/testguard/internal/finding"

// compareEquality finds test code that gives a type of the production code a
// new Equal or Is method, which go-cmp and errors.Is then obey in every test.
func (c *comparison) compareEquality() {
	for _, d := range c.head.decls {
		if d.Recv == "" || !d.File.IsTest() || d.Names[0] != "Equal" && d.Names[0] != "Is" {
			continue
		}
		isNew := c.base.TestCode(d.File, d.Key()) == nil && c.base.Library(d.File, "", d.Key()) == nil
		if isNew && c.base.Library(d.File, "", d.Recv) != nil && len(c.base.Mentioning(dirOf(d.File), "cmp", "DeepEqual", "DeepEquals", "Is", "ErrorIs")) > 0 {
			c.lose(loss{rule: finding.AssertionWeakened, at: d.Source, after: d.Text(),
				message: "test code now decides what counts as equal to a " + d.Recv})
		}
	}
}
