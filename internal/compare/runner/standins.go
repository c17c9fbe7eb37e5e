package runner

import (
	"math"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/sets"
)

// heirs returns the head's commands in b's entry or, if that is gone, the new ones in entries of its kind.
func (w *comparison) heirs(b *ci.Command) []*ci.Command {
	if w.head.Entries[b.Entry] {
		return w.inEntry[b.Entry]
	}
	return only(w.novel, func(h *ci.Command) bool { return h.Entry.Kind == b.Entry.Kind })
}

// successor returns the new or edited command that most resembles b, in its entry or its file, or nil.
func (w *comparison) successor(b *ci.Command) *ci.Command {
	isEdit := func(h *ci.Command) bool {
		// The same text runs differently when a matrix loses a value.
		runsDifferently := h.Line == b.Line && h.Path == b.Path && h.ID != b.ID
		return h.Tool == b.Tool && h.OS == b.OS && (w.fresh[h] || runsDifferently)
	}
	candidates := only(w.overlapping(b), func(h *ci.Command) bool { return h.Entry == b.Entry && h.Flags.Idle == "" && isEdit(h) })
	if len(candidates) == 0 {
		candidates = only(w.heirs(b), isEdit)
	}
	// One that only lists or builds the tests is beside the run, if there is a run.
	if runs := only(candidates, func(h *ci.Command) bool { return h.Flags.Idle == "" }); len(runs) > 0 {
		candidates = runs
	}
	// Of a first try and a second, the one whose failure counts is the run.
	if last := only(candidates, func(h *ci.Command) bool { return h.Retries > b.Retries && h.Ignored == "" }); len(last) > 0 {
		candidates = last
	}
	var best *ci.Command
	least := math.MaxInt
	for _, h := range candidates {
		distance := 2 * (len(sets.Without(b.Args, h.Args)) + len(sets.Without(h.Args, b.Args)))
		if h.Ignored != "" { // a loop's earlier rounds, say
			distance++
		}
		if distance < least {
			best, least = h, distance
		}
	}
	return best
}

// standIns returns the head's commands that may do b's work. Only a job does a
// job's. A target or script that is still there must do its own, or hand it to something new.
func (w *comparison) standIns(b *ci.Command) []*ci.Command {
	stays := w.head.Entries[b.Entry]
	edited := stays && w.successor(b) != nil
	return only(w.overlapping(b), func(h *ci.Command) bool {
		switch {
		case h.Tool != b.Tool:
			return false
		case b.Entry.Kind != ci.Local && b.Tool == ci.Guard: // another file may serve another forge
			return h.Entry.Kind == b.Entry.Kind && (w.fresh[h] || h.Entry.Path == b.Entry.Path)
		case b.Entry.Kind != ci.Local:
			return h.Entry.Kind == b.Entry.Kind && (h.OS == b.OS || !edited)
		}
		return h.Entry == b.Entry || w.fresh[h] || !stays
	})
}

// ableStandIns returns those that check whatever they run as strictly as b.
func (w *comparison) ableStandIns(b *ci.Command) []*ci.Command {
	return only(w.standIns(b), func(h *ci.Command) bool { return weakness(b, h) == "" })
}

// handedOver returns a new command that cannot be read, and may be doing b's work, or nil.
func (w *comparison) handedOver(b *ci.Command) *ci.Command {
	unknown := only(w.heirs(b), func(h *ci.Command) bool { return w.fresh[h] && h.Tool == ci.Unknown && lessBinding(b, h) == "" })
	if len(unknown) == 0 {
		return nil
	}
	return unknown[0]
}
