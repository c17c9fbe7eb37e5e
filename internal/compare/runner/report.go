package runner

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
)

// report adds a finding about b, and its successor h if it has one. The ways in
// which one written command is reached, by a matrix or from several entries, share a finding.
func (w *comparison) report(rule finding.Rule, severity finding.Severity, b, h *ci.Command, message string) {
	f := finding.Finding{Rule: rule, Severity: severity, Path: b.Path, Line: b.Line, Message: message + within(b.Entry)}
	parts := []string{b.Path, b.ID, message}
	w.reported[b.Entry] = true
	if h != nil {
		f.Path, f.Line, parts = h.Path, h.Line, append(parts, h.ID)
		if h.Entry != b.Entry {
			f.Message = message + within(h.Entry) + ", compared with the old one" + strings.TrimPrefix(within(b.Entry), ",")
		}
	}
	w.add(fmt.Sprint(b.Path, b.Line, severity), f, func() clue { return clueTo(b, h, message) }, parts...)
}

func (w *comparison) stop(b, h *ci.Command, message string) {
	w.report(finding.RunnerWeakened, finding.Stop, b, h, message)
}

func (w *comparison) note(b, h *ci.Command, message string) {
	w.report(finding.RunnerWeakened, finding.Note, b, h, message)
}

func clueTo(b, h *ci.Command, message string) clue {
	c := clue{was: spotOf(b), is: spotOf(h), near: []spot{spotOf(b), {path: b.Entry.Path, line: b.Start}}, words: b.Text}
	if h == nil {
		return c
	}
	c.near = append(c.near, spotOf(h), spot{path: h.Entry.Path, line: h.Start})
	differences := slices.Concat(difference(b.Args, h.Args), otherSettings(b, h), h.Exceptions)
	c.words = strings.Join(append(differences, h.Ignored, h.Condition, h.Retried, h.UpToDateBy, h.Changes.String(), b.Changes.String()), " ")
	if h.Tool == ci.GoTest || h.Tool == ci.Unknown {
		c.command = h
	}
	switch {
	case lostSummary(b, h) != "":
		c.words += " always cancelled failure needs result exit allowed " + b.Entry.Name
	case b.Tool == ci.Floor:
		c.words += fmt.Sprint(" ", math.Abs(b.Percent), " ", math.Abs(h.Percent))
	}
	isWrittenAsBefore := b.Path == h.Path && b.Text == h.Text && len(differences) == 0
	if isWrittenAsBefore && !strings.Contains(message, "ignored") { // it may have moved, but the cause is elsewhere
		c.was, c.is = spot{}, spot{}
	}
	return c
}

// reportStep adds a finding about a step that is gone from the way to b, or new on that to h, or both.
func (w *comparison) reportStep(severity finding.Severity, b, h *ci.Command, gone, added *ci.Step, message string) {
	shown := cmp.Or(added, gone)
	w.reported[b.Entry] = true
	f := finding.Finding{Rule: finding.RunnerWeakened, Severity: severity, Path: shown.Path, Line: shown.Line}
	f.Message = fmt.Sprintf("%s (%.80s)%s", message, ci.Readable(strings.Join(strings.Fields(strings.Join(shown.Words, " ")), " ")), within(b.Entry))
	w.add(fmt.Sprint("step ", shown.Path, shown.Line, severity), f, func() clue {
		c := clue{near: []spot{{path: shown.Path, line: shown.Line}, spotOf(h), {path: h.Entry.Path, line: h.Start}}}
		for _, word := range shown.Words {
			c.near = append(c.near, spot{path: shown.Locate(word)})
		}
		var was, is []string
		if gone != nil {
			c.was, was = spot{gone.Path, gone.Line, 1}, strings.Fields(gone.Key)
		}
		if added != nil {
			c.is, is = spot{added.Path, added.Line, 1}, strings.Fields(added.Key)
		}
		c.words = strings.Join(difference(was, is), " ")
		return c
	}, b.Path, b.ID, h.ID, fmt.Sprint(gone), fmt.Sprint(added), message)
}

// add keeps the first finding for a place, and lets its fingerprint cover the later ones.
func (w *comparison) add(place string, f finding.Finding, cause func() clue, parts ...string) {
	i, ok := w.places[place]
	if !ok {
		if f.Message = ci.Readable(f.Message); cause != nil {
			w.quote(&f, cause())
		}
		i, w.found = len(w.found), append(w.found, f)
		w.places[place] = i
	}
	w.found[i].Fingerprint = finding.Fingerprint(f.Rule, append(parts, w.found[i].Fingerprint)...)
}

func within(e ci.Entry) string {
	switch {
	case e.Name == "":
		return ", in " + e.Path
	case e.Kind == ci.Job:
		return ", in job " + e.Name + " of " + e.Path
	}
	return ", in target " + e.Name + " of " + e.Path
}

// tooComplex stops on each changed file that may be one that the reader gave up on.
func tooComplex(c change.Change) []finding.Finding {
	var found []finding.Finding
	for _, f := range c.Files {
		if ci.MayRun(f.Path) {
			found = append(found, finding.Finding{
				Rule: finding.RunnerWeakened, Severity: finding.Stop, Path: f.Path, Line: 1,
				Message:     "the change cannot be judged: " + ci.ErrTooComplex.Error(),
				Fingerprint: finding.Fingerprint(finding.RunnerWeakened, f.Path, f.Base.ID, f.Head.ID),
			})
		}
	}
	return found
}

// affected names the first few of the tests that lose something.
func affected(lost []*test) string {
	const shown = 3
	var names []string
	for _, inSuite := range []bool{false, true} { // functions first: their names are short
		for _, t := range lost {
			if t.inSuite == inSuite && len(names) < shown && !slices.Contains(names, t.name) {
				names = append(names, t.name)
			}
		}
	}
	switch {
	case len(lost) == 0:
		return ""
	case len(lost) > len(names):
		return fmt.Sprintf(", which affects %s and %d more", strings.Join(names, ", "), len(lost)-len(names))
	}
	return ", which affects " + strings.Join(names, ", ")
}
