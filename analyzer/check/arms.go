package check

import (
	"slices"

	"github.com/testguard/testguard/analyzer/term"
)

// joinArms makes one check of two that are the same but stand in the two arms of a branch.
func (c *Case) joinArms() {
	var open []*Check // in a first arm
	c.Checks = slices.DeleteFunc(c.Checks, func(check *Check) bool {
		last := check.innermost()
		switch {
		case last == nil:
		case last.Kind == Branch:
			open = append(open, check)
		case last.Kind == Otherwise:
			for i, first := range slices.Backward(open) {
				if first.innermost().At != last.At {
					break
				}
				if first.mirrors(check) {
					first.Conditions, open = first.Conditions[:len(first.Conditions)-1], slices.Delete(open, i, i+1)
					return true
				}
			}
		}
		return false
	})
}

// innermost returns the last condition on a check, if that is a single claim.
func (c *Check) innermost() *Condition {
	if n := len(c.Conditions); n > 0 && len(c.Conditions[n-1].AnyOf) == 1 {
		return c.Conditions[n-1]
	}
	return nil
}

// mirrors reports whether other is the same check, under the opposite of c's last condition.
func (c *Check) mirrors(other *Check) bool {
	n := len(c.Conditions)
	sameClaim := c.Subject.Hash == other.Subject.Hash && c.Demand() == other.Demand() && len(c.Or)+len(other.Or) == 0
	sameUse := c.Incidental == other.Incidental && c.Timing == other.Timing && c.Relation != term.Called
	return sameClaim && sameUse && len(other.Conditions) == n && slices.Equal(c.Conditions[:n-1], other.Conditions[:n-1]) &&
		c.innermost().AnyOf[0].Negated().Hash() == other.innermost().AnyOf[0].Hash()
}
