package prove

import (
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// dropChannels reads what a test receives from a channel of its own as the one value that it sends there.
// Linters ask for this, since a goroutine must not end the test.
func (a *attempt) dropChannels(old, current *term.Term) (was, is *term.Term) {
	if a.base.Repeated || a.head.Repeated { // not every round's value need be received
		return nil, nil
	}
	return either(old, current, func(t *term.Term, inHead bool) *term.Term {
		if !isReceive(t) {
			return nil
		}
		if inHead {
			return onlyValueSent(t.Args[0].Origin(), a.head.Case)
		}
		return onlyValueSent(t.Args[0].Origin(), a.base.Case)
	})
}

func isReceive(t *term.Term) bool { return t.Op == term.Operator && t.Name == "<-" && len(t.Args) == 1 }

// onlyValueSent returns what a case sends, if it makes the channel, sends in one place and does nothing else but receive. Otherwise it returns nil.
func onlyValueSent(channel *term.Term, in *check.Case) (sent *term.Term) {
	if !isMade(channel) || !slices.Contains(in.Steps, channel) {
		return nil
	}
	isIt := func(t *term.Term) bool { return t.Origin() == channel }
	for part := range in.All() {
		for _, step := range part.Steps {
			isSend := step.Op == term.Operator && step.Name == "<-" && len(step.Args) == 2 && isIt(step.Args[0])
			switch {
			case isSend && sent == nil:
				sent = step.Args[1]
			case step != channel && !isReceive(step) && mentions(step, channel): // Another send, a close, or other code that gets it.
				return nil
			}
		}
	}
	return sent
}

// mentions reports whether a step has the channel itself among its parts, and not just a value from it.
func mentions(step, channel *term.Term) (found bool) {
	term.Walk(func(t *term.Term) bool {
		found = found || t == channel
		return !found && !isReceive(t)
	}, step)
	return found
}
