package runner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
)

// chores are the words of commands that prepare for tests or clear up after them.
var chores = strings.Fields("build clean cleanup cp down install kill logs prune pull push report results rm rmi setup stop summary teardown upload")

// judgeUnknown notes a change to a command that may run tests but cannot be read. It stops if the command can no longer fail.
func (w *comparison) judgeUnknown(b *ci.Command) {
	if same := only(w.standIns(b), func(h *ci.Command) bool { return slices.Equal(h.Args, b.Args) && lessBinding(b, h) == "" }); len(same) > 0 {
		w.noteCircumstances(b, same)
		w.judgeWay(b, same)
		return
	}
	severity, what, h := finding.Note, "is gone", w.successor(b)
	if h != nil {
		what = cmp.Or(lessBinding(b, h), "changed")
		words := strings.FieldsFunc(strings.ToLower(strings.Join(h.Args, " ")), func(r rune) bool { return strings.ContainsRune(" /_.:", r) })
		isChore := slices.ContainsFunc(words, func(word string) bool {
			return word[0] != '-' && slices.ContainsFunc(strings.Split(word, "-"), func(part string) bool { return slices.Contains(chores, part) })
		})
		cannotFail := h.Ignored != "" || h.When == ci.Never || h.UpToDate > b.UpToDate || h.Retries > b.Retries || lostSummary(b, h) != ""
		if cannotFail && !isChore && (slices.Equal(h.Args, b.Args) || h.Line == b.Line && w.handedOver(b) == nil) {
			severity = finding.Stop
		}
	}
	w.report(finding.RunnerWeakened, severity, b, h, "a command that may run tests, but cannot be resolved, "+what)
}
