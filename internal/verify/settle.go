package verify

import (
	"context"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/carry"
	"github.com/testguard/testguard/internal/verify/plan"
)

// An answer is what one old test's run says of a note on an edit that reaches it. Of two, the higher counts.
type answer uint8

const (
	harmless answer = iota // it passes without the edit
	open                   // it shows nothing
	reported               // its failure has a finding of its own
	blocked                // it passes on the base, and the change keeps it from running
)

// A witness is an old test that an edit reaches.
type witness struct {
	pkg  *pkg
	test *plan.Test
}

func isSetUpNote(f finding.Finding) bool {
	return f.Rule == finding.SetUpChanged && f.Severity == finding.Note
}

// settle drops each note on an edit that the old tests pass without, and makes a
// stop of each whose old test cannot be asked. It must come before addFindings.
func (v *verification) settle(ctx context.Context) error {
	if !slices.ContainsFunc(v.check.Result.Findings, isSetUpNote) {
		return nil
	}
	code, err := v.testCode()
	if err != nil {
		return err
	}
	found := v.check.Result.Findings
	witnesses, silent := make([][]witness, len(found)), map[*pkg][]*plan.Test{}
	for i, f := range found {
		if !isSetUpNote(f) {
			continue
		}
		witnesses[i] = v.witnesses(code, f)
		for _, w := range witnesses[i] {
			if w.isBlocked(f) && slices.Contains(w.pkg.runnable, w.test) && !slices.Contains(silent[w.pkg], w.test) {
				silent[w.pkg] = append(silent[w.pkg], w.test)
			}
		}
	}
	var onBase map[*pkg]outcome
	if len(silent) > 0 {
		if err := v.lay(ctx, base, false); err != nil {
			return err
		}
		if onBase, err = v.runAll(ctx, base, v.packages, func(p *pkg) []*plan.Test { return silent[p] }); err != nil {
			return err
		}
	}
	var kept []finding.Finding
	for i, f := range found {
		if len(witnesses[i]) == 0 {
			kept = append(kept, f)
			continue
		}
		says := func(w witness) answer { return w.answer(f, found, onBase[w.pkg]) }
		switch w := slices.MaxFunc(witnesses[i], func(a, b witness) int { return int(says(a)) - int(says(b)) }); says(w) {
		case blocked:
			f.Severity, f.Message = finding.Stop, f.Message+"; the change keeps the old "+w.test.Name+" from running, as "+w.whyBlocked()
			kept = append(kept, f)
		case open:
			kept = append(kept, f)
		}
	}
	v.check.Result.Findings = kept
	return nil
}

// witnesses returns the old tests that a note's edit reaches. One that the change removes has a finding for that, and need not run.
func (v *verification) witnesses(code *carry.Code, note finding.Finding) (found []witness) {
	origin := code.Origin(note.Path, note.Line)
	name, _, _ := strings.Cut(note.Test, "/")
	for _, p := range v.packages {
		for _, t := range p.Tests {
			isNoted := func(c plan.Cause) bool {
				if origin != nil && origin.Key() == "_" && t.Style == plan.Ginkgo { // Containers have no names to tell them apart.
					return t.File.Path == origin.File.Path && carry.Spans(origin.Source, t.Line())
				}
				isOrigin := origin != nil && c.Path == origin.File.Path && c.Name == origin.Key()
				return isOrigin || c.Name == name && path.Dir(c.Path) == path.Dir(note.Path)
			}
			w := witness{p, t}
			isExcused := w.isSilent() && (t.Group || t.Name != name && !code.Keeps(t.File.Path, t.Line()))
			if slices.ContainsFunc(t.Causes, isNoted) && !isExcused {
				found = append(found, w)
			}
		}
	}
	return found
}

// isSilent reports whether the old test gave no verdict on the new code.
func (w witness) isSilent() bool {
	status := w.pkg.first.status(w.test)
	return status != gotool.Passed && (status != gotool.Failed || w.isUntraced())
}

func (w witness) isUntraced() bool {
	failures := w.pkg.worst(w.test)
	return len(failures) > 0 && failures[0].doubt == untraced
}

// rewriting returns the forced edit, if any, through which the carried test has lost the old value that a note is about.
func (w witness) rewriting(note finding.Finding) *carry.Edit {
	if !w.pkg.carried {
		return nil
	}
	for _, e := range w.pkg.port.Made() {
		if e.LosesLiteral && reaches(e, w.test) && strings.Contains(note.Before, e.Old.Text()) {
			return e
		}
	}
	return nil
}

// needsArgument reports whether a note is on a new argument that the carried test cannot do without, so that its run says nothing of it.
func (w witness) needsArgument(note finding.Finding) bool {
	return w.pkg.carried && note.Before == "" && slices.ContainsFunc(w.pkg.port.Made(), func(e *carry.Edit) bool {
		if e.Old.Node != nil || e.New.Node == nil {
			return false
		}
		_, isArgument := e.New.Parent().(*ast.CallExpr)
		return isArgument && e.New.File.Path == note.Path && e.New.Line() == note.Line
	})
}

func (w witness) whyBlocked() string {
	switch {
	case w.isUntraced():
		return "it fails once carried across the change of API"
	case !w.isSilent():
		return "its inputs have no place in the rewritten test"
	}
	return w.pkg.whyNotRun(w.test)
}

func (w witness) answer(note finding.Finding, found []finding.Finding, onBase outcome) answer {
	switch {
	case w.pkg.hides(w.test, found), w.pkg.hides(w.pkg.process, found):
		return reported
	case w.isBlocked(note) && onBase.status(w.test) == gotool.Passed:
		return blocked
	case w.pkg.first.status(w.test) != gotool.Passed || w.rewriting(note) != nil || w.needsArgument(note):
		return open
	}
	return harmless
}

// isBlocked reports whether the old test gave no verdict, or ran only with a whole statement of the head's in place of its own.
func (w witness) isBlocked(note finding.Finding) bool {
	if e := w.rewriting(note); e != nil {
		if _, isStatement := e.Old.Node.(ast.Stmt); isStatement {
			return true
		}
	}
	return w.isSilent()
}
