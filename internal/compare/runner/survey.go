package runner

import (
	"slices"

	"github.com/testguard/testguard/internal/compare/runner/ci"
)

// A survey lists the steps of one run of an entry that may be cause for a stop. Its many commands share it.
type survey struct{ rewriters, installers []effect }

// An effect is the goldens that a step writes, or a tool that it brings.
type effect struct {
	step     *ci.Step
	position int
	what     string
}

func (v *inventory) surveyOf(c *ci.Command) survey {
	if len(c.Steps) == 0 {
		return survey{}
	}
	found, ok := v.surveys[c.Steps[0]]
	if ok {
		return found
	}
	for i, s := range c.Steps {
		if checksTree(s) {
			found.rewriters = slices.DeleteFunc(found.rewriters, func(e effect) bool { return takesIn(s, e.what) })
		} else if what := v.writtenBy(s); what != "" {
			found.rewriters = append(found.rewriters, effect{s, i, what})
		}
		for _, tool := range installs(s) {
			found.installers = append(found.installers, effect{s, i, tool})
		}
	}
	v.surveys[c.Steps[0]] = found
	return found
}

// writtenBy remembers goldensWritten, since the rows of a matrix repeat their steps.
func (v *inventory) writtenBy(s *ci.Step) string {
	what, ok := v.written[s.Key]
	if !ok || s.AsTest() != nil { // whose variables count too
		what = v.goldensWritten(s)
		v.written[s.Key] = what
	}
	return what
}
