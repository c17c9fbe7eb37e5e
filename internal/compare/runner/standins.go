package runner

import (
	"cmp"
	"slices"

	"github.com/testguard/testguard/internal/compare/runner/ci"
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
		isOfKind := h.Tool == b.Tool && h.OS == b.OS
		return isOfKind && (w.fresh[h] || runsDifferently)
	}
	candidates := only(w.overlapping(b), func(h *ci.Command) bool { return h.Entry == b.Entry && h.Flags.Idle == "" && isEdit(h) })
	if len(candidates) == 0 {
		candidates = only(w.heirs(b), isEdit)
	}
	// One that only lists or builds the tests is beside the run, if there is a run.
	candidates = prefer(candidates, func(h *ci.Command) bool { return h.Flags.Idle == "" })
	// Of a first try and a second, the one whose failure counts is the run.
	candidates = prefer(candidates, func(h *ci.Command) bool { return h.Retries > b.Retries && h.Ignored == "" })
	if len(candidates) == 0 {
		return nil
	}
	// Of equals, one that is ignored comes last: it is a loop's earlier round, say.
	distance := func(h *ci.Command) int { return 2*len(difference(b.Args, h.Args)) + min(len(h.Ignored), 1) }
	return slices.MinFunc(candidates, func(x, y *ci.Command) int { return distance(x) - distance(y) })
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
	return cmp.Or(unknown...)
}
