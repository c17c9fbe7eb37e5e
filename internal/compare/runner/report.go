package runner

import (
	"fmt"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
)

// report adds a finding about b, at its successor h if it has one. The ways in
// which one written command is reached, by a matrix or from several entries, share a finding.
func (w *comparison) report(rule finding.Rule, severity finding.Severity, b ci.Command, h *ci.Command, message string) {
	f := finding.Finding{Rule: rule, Severity: severity, Path: b.Path, Line: b.Line, Message: message + within(b.Entry), Before: display(b)}
	parts := []string{b.Path, identity(b), message}
	if h != nil {
		f.Path, f.Line, f.After = h.Path, h.Line, display(*h)
		parts = append(parts, identity(*h))
	}
	w.add(fmt.Sprint(b.Path, b.Line, severity), f, parts...)
}

func (w *comparison) add(place string, f finding.Finding, parts ...string) {
	i, ok := w.places[place]
	if !ok {
		f.Message, f.Before, f.After = ci.Readable(f.Message), ci.Readable(f.Before), ci.Readable(f.After)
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

// display shows a command as written and, if variables hide its arguments, as expanded.
func display(c ci.Command) string {
	text := strings.Join(strings.Fields(strings.ReplaceAll(c.Text, "\\\n", " ")), " ")
	if c.Tool == ci.GoTest && strings.Contains(text, "$") {
		text += "\n= go test " + strings.Join(c.Args, " ")
	}
	return text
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
			if t.inSuite == inSuite && len(names) < shown {
				names = append(names, t.name)
			}
		}
	}
	switch {
	case len(lost) == 0:
		return ""
	case len(lost) > shown:
		return fmt.Sprintf(", which affects %s and %d more", strings.Join(names, ", "), len(lost)-shown)
	}
	return ", which affects " + strings.Join(names, ", ")
}
