package check

import (
	"go/token"

	"github.com/testguard/testguard/analyzer/term"
)

// Timing says when a check must hold. The zero Timing is at once.
type Timing uint8

// The timings.
const (
	AtSomePoint Timing = iota + 1 // before a deadline, however long that is
	Throughout                    // for as long as its Watch says
)

// A Watch is how long a check must go on holding. Durations are in nanoseconds.
type Watch struct {
	For    *term.Term // nil unless it must hold Throughout
	Every  *term.Term // the pause between two looks; nil if there is none
	InARow *term.Term // how many looks in a row must find it holding AtSomePoint; nil for one
}

// HoldsAsLongAs reports whether c must hold for at least as long as base. A check
// that waits stands for one that did not, since that is how a race in a test is mended.
func (c *Check) HoldsAsLongAs(base *Check) bool {
	now, was := c.Watch, base.Watch
	if base.Timing != Throughout {
		return was.InARow == nil || now.InARow != nil && atLeast(now.InARow, was.InARow)
	}
	if c.Timing != Throughout || !atLeast(now.For, was.For) {
		return false
	}
	if now.Every == nil || was.Every == nil {
		return now.Every == nil
	}
	return atLeast(was.Every, now.Every) || atLeast(now.looks(), was.looks())
}

func (w Watch) looks() *term.Term { return term.Binary(token.QUO, w.For, w.Every) }

// atLeast reports whether the number a is sure to be no less than b.
func atLeast(a, b *term.Term) bool { return a.Hash == b.Hash || term.Binary(token.GEQ, a, b).Is(true) }

// TimeHash is the same for two checks of which each holds as long as the other by the same Watch.
func (c *Check) TimeHash() (h uint64) {
	for i, part := range []*term.Term{c.Watch.For, c.Watch.Every, c.Watch.InARow} {
		if part != nil {
			h = term.Mix(term.Mix(h, uint64(i+1)), part.Hash)
		}
	}
	return h
}

// timed runs body, and gives a timing to the checks that it adds. One that must hold throughout keeps its own.
func (e *evaluator) timed(timing Timing, watch Watch, body func()) {
	from := len(e.checks)
	body()
	for _, check := range e.checks[from:] {
		if timing != 0 && check.Timing != Throughout {
			check.Timing, check.Watch = timing, watch
		}
	}
}
