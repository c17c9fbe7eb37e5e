package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
)

// A sentence is a closing line, which may end by quoting the author.
type sentence struct{ text, quote string }

// summary returns the closing lines: the verdict, what was compared, what bears on all the findings, and what to do.
func (r Report) summary(entries []entry) (lines []sentence) {
	say := func(texts ...string) {
		for _, text := range texts {
			lines = append(lines, sentence{text: text})
		}
	}
	stops := len(slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.Severity != finding.Stop }))
	say(r.headline(stops, len(entries)-stops), r.compared())
	if r.TestsOnly {
		say("No production code changed.")
	}
	if r.Reverts != nil {
		lines = append(lines, sentence{"This change exactly undoes ", describeCommit(*r.Reverts)})
	}
	for _, claim := range r.claims(entries) {
		lines = append(lines, sentence{"The author says: ", claim})
	}
	if r.Target.Itself && stops == 0 { // A pass would seem to cover them.
		say("The commits of " + r.Target.Name + " were not checked, because it has no remote or other branch to compare with. Name an earlier commit with --base REV.")
	}
	say(slices.Concat(r.OldTests.summary(), r.Planting.summary(), r.Remarks)...)
	if r.Advice != "" {
		say(r.Advice)
	}
	return lines
}

func (r Report) headline(stops, notes int) string {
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
	case stops == 0 && notes > 0:
		return "Nothing needs a person's review; " + Plural(notes, "note") + " above."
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
