package runner

import (
	"fmt"
	"slices"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
)

// judgeWay accounts for the edits on the way to b, whose work the head still
// does with peers. Two kinds are known to hide failures, and stop. Any other is a note.
func (w *comparison) judgeWay(b *ci.Command, peers []*ci.Command) {
	peers = only(peers, func(h *ci.Command) bool { return h.Entry.Kind == b.Entry.Kind })
	isUnedited := slices.ContainsFunc(peers, func(h *ci.Command) bool { return h.Entry == b.Entry && ci.SameSteps(b, h) })
	if len(peers) == 0 || b.Tool == ci.Guard || isUnedited {
		return
	}
	if b.Tool == ci.GoTest && (w.judgeRewriting(b, peers) || w.judgeTools(b, peers)) {
		return
	}
	if w.noted[b.Entry] || w.reported[b.Entry] || slices.ContainsFunc(peers, func(h *ci.Command) bool { return ci.SameWay(b, h) }) {
		return
	}
	// The head's commands may be one for each row of a matrix, so the nearest counts.
	var h *ci.Command
	var gone, added []*ci.Step
	for _, peer := range peers {
		g, a := w.stepsNotIn(b.Before(), peer.Before()), w.stepsNotIn(peer.Before(), b.Before())
		if h == nil || len(g)+len(a) < len(gone)+len(added) {
			h, gone, added = peer, g, a
		}
	}
	what := "a step before the tests"
	if b.Tool == ci.Floor {
		what = "a step before a coverage check"
	}
	note := stepNote{b: b, h: h}
	switch {
	case len(added) > 0 && len(gone) > 0:
		note.gone, note.added, note.message = gone[0], added[0], what+" changed"+andMore(max(len(gone), len(added)))
	case len(added) > 0:
		note.added, note.message = added[0], what+" is new"+andMore(len(added))
	case len(gone) > 0:
		note.gone, note.message = gone[0], what+" is gone"+andMore(len(gone))
	default:
		note.gone, note.added = w.firstMoved(b.Before(), h.Before())
		note.message = what + " has another place in their order"
	}
	if note.gone != nil || note.added != nil {
		w.stepNotes, w.noted[b.Entry] = append(w.stepNotes, note), true
	}
}

// A stepNote waits until all commands are judged, since it is needless for an entry that has another finding.
type stepNote struct {
	b, h        *ci.Command
	gone, added *ci.Step
	message     string
}

func (w *comparison) addStepNotes() {
	for _, n := range w.stepNotes {
		if !w.reported[n.b.Entry] {
			w.reportStep(finding.Note, n.b, n.h, n.gone, n.added, n.message)
		}
	}
}

func andMore(n int) string {
	if n > 1 {
		return fmt.Sprintf(", with %d more", n-1)
	}
	return ""
}

var versions = ci.LazyRegexp(`(\bv|\bgo|[a-z][:@-]|==)\d+(\.(\d+|x))+\b|\b\d+\.\d+\.\d+\b|\bv\d+\b|\b[0-9a-f]{40}([0-9a-f]{24})?\b`)

// unversioned makes a bump of a tool or an image no edit.
func unversioned(text string) string { return versions().ReplaceAllString(text, "V") }

// keyOf returns what a step is compared by.
func (w *comparison) keyOf(s *ci.Step) string {
	key, ok := w.stepKeys[s.Key]
	if !ok {
		key = unversioned(s.Key)
		w.stepKeys[s.Key] = key
	}
	return key
}

func (w *comparison) stepsNotIn(steps, others []*ci.Step) (rest []*ci.Step) {
	seen := map[string]bool{}
	for _, s := range others {
		seen[w.keyOf(s)] = true
	}
	for _, s := range steps {
		if key := w.keyOf(s); !seen[key] {
			seen[key], rest = true, append(rest, s)
		}
	}
	return rest
}

// firstMoved returns the first place at which two lists of the same steps differ.
func (w *comparison) firstMoved(before, after []*ci.Step) (was, is *ci.Step) {
	before, after = w.stepsNotIn(before, nil), w.stepsNotIn(after, nil)
	for i := range before {
		if w.keyOf(before[i]) != w.keyOf(after[i]) {
			return before[i], after[i]
		}
	}
	return nil, nil
}
