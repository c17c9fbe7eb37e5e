package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
)

// judgeWay accounts for the edits on the way to b, whose work the head still
// does with peers. Two kinds are known to hide failures, and stop. Any other is a note.
func (w *comparison) judgeWay(b *ci.Command, peers []*ci.Command) {
	peers = only(peers, func(h *ci.Command) bool { return h.Entry.Kind == b.Entry.Kind })
	if len(peers) == 0 || b.Tool == ci.Guard || slices.ContainsFunc(peers, func(h *ci.Command) bool { return h.Entry == b.Entry && ci.SameSteps(b, h) }) {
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
		if g, a := w.stepsNotIn(b.Before(), peer.Before()), w.stepsNotIn(peer.Before(), b.Before()); h == nil || len(g)+len(a) < len(gone)+len(added) {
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

// otherSettings names the variables and flags that h has otherwise than b, as far as they may bear on a result.
func otherSettings(b, h *ci.Command) []string {
	var names []string
	compare := func(prefix string, was, is map[string]string) {
		for _, name := range slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is))) {
			if was[name] != is[name] && !isHarmless(name, was[name], is[name]) && unversioned(was[name]) != unversioned(is[name]) {
				names = append(names, prefix+name)
			}
		}
	}
	compare("", b.Env, h.Env)
	compare("-", b.Flags.Own, h.Flags.Own)
	compare("-", b.Flags.Rest, h.Flags.Rest)
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// isHarmless reports whether a setting only gets another version, adds work, or is judged elsewhere.
func isHarmless(name, was, is string) bool {
	if ci.HasWord(name, "version") && was != "" && is != "" && !strings.ContainsFunc(was+is, unicode.IsLetter) {
		return true
	}
	switch name {
	case "GOFLAGS": // it is among the flags
		return true
	case "GITHUB_ACTION_PATH", "GITHUB_ACTIONS", "GITHUB_ENV", "GITHUB_WORKSPACE", "GITLAB_CI", "CI_PROJECT_DIR": // the forge sets them
		return was == "" || is == "" || name == "GITHUB_ACTION_PATH"
	case "count":
		return is != "" && cmp.Or(cmp.Compare(len(is), len(was)), strings.Compare(is, was)) > 0
	case "shuffle", "bench":
		return was == ""
	}
	return slices.Contains(filters, name) // weakness has judged these
}
