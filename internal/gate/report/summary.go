package report

import (
	"fmt"
	"strings"

	"github.com/testguard/testguard/internal/finding"
)

// summary returns the closing sentences: the verdict, what was compared, and what to do.
func (r Report) summary() []string {
	lines := []string{r.headline(), r.compared()}
	if counts := r.counts(); counts != "" {
		lines = append(lines, counts)
	}
	if r.Target.Itself && len(finding.Stops(r.Findings)) == 0 { // A pass would seem to cover them.
		lines = append(lines, "The commits of "+r.Target.Name+" were not checked, because it has no remote or other branch to compare with. Name an earlier commit with --base REV.")
	}
	lines = append(append(lines, r.OldTests.summary()...), r.Remarks...)
	if r.Advice != "" {
		lines = append(lines, r.Advice)
	}
	return lines
}

func (r Report) headline() string {
	stops := len(finding.Stops(r.Findings))
	changes := Plural(stops, "change") + " to what the tests check"
	agree := func(one, many string) string {
		if stops == 1 {
			return one
		}
		return many
	}
	switch {
	case stops == 0 && r.IsEmpty():
		return "Nothing to compare: this is what " + r.Target.Name + " already holds."
	case stops == 0 && len(r.Findings) > 0:
		return "Nothing needs a person's review; " + Plural(len(r.Findings), "note") + " above."
	case stops == 0:
		return "Nothing needs a person's review."
	case r.ReportOnly:
		return changes + agree(" is", " are") + " listed for the record: this job only reports."
	case r.Approval == nil:
		return changes + agree(" needs", " need") + " a person's review."
	case r.Approval.Comment != "":
		return changes + agree(" was", " were") + " approved by " + r.Approval.By + " with the comment \"" + r.Approval.Comment + "\"."
	case r.Approval.By == "":
		return changes + agree(" was", " were") + " approved with the label " + r.Approval.Label + "; the approver was not verified."
	}
	return changes + agree(" was", " were") + " approved by " + r.Approval.By + " with the label " + r.Approval.Label + "."
}

// IsEmpty reports whether the target that guard chose leaves no change to check.
func (r Report) IsEmpty() bool { return r.Target.Why != "" && r.Base == r.Head && r.Files == 0 }

func (r Report) counts() string {
	show := func(noun string, count finding.Count) []string {
		if count == (finding.Count{}) {
			return nil
		}
		return []string{fmt.Sprintf("%s %s -> %s", noun, Number(count.Base), Number(count.Head))}
	}
	within := func(scope string, counts []string) string {
		if len(counts) == 0 {
			return ""
		}
		return "In the changed " + scope + ": " + strings.Join(counts, ", ") + ". "
	}
	return strings.TrimSpace(within("files", show("tests", r.Tests)) + within("tests", append(show("cases", r.Cases), show("checks", r.Checks)...)))
}

func (r Report) compared() string {
	head, base := fmt.Sprintf("%.12s", r.Head), fmt.Sprintf("%.12s", r.Base)
	if r.Uncommitted != "" {
		head = "the " + string(r.Uncommitted)
	}
	switch {
	case r.Base == "":
		base = "an empty repository"
	case r.Target.Name != "" && !strings.HasPrefix(r.Base, r.Target.Name):
		base += ", where it leaves " + r.Target.Name
		if r.Target.Why != "" {
			base += " (" + r.Target.Why + ")"
		}
	}
	return fmt.Sprintf("Compared %s with %s: %s changed.", head, base, Plural(r.Files, "file"))
}
