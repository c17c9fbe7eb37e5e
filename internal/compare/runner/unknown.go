package runner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
)

// chores are the words of commands that prepare for tests or clear up after them.
var chores = strings.Fields("build clean cleanup cp down install kill logs prune pull push report results rm rmi setup stop summary teardown upload")

// judgeUnknown notes a change to a command that may run tests but cannot be read. It stops if the command can no longer fail.
func (w *comparison) judgeUnknown(b *ci.Command) {
	const subject = "a command that may run tests, but cannot be resolved, "
	if same := only(w.standIns(b), func(h *ci.Command) bool { return slices.Equal(h.Args, b.Args) && lessBinding(b, h) == "" }); len(same) > 0 {
		w.noteCircumstances(b, same)
		w.judgeWay(b, same)
		return
	}
	h := w.successor(b)
	if h == nil {
		w.note(b, nil, subject+"is gone")
		return
	}
	isSameCommand := slices.Equal(h.Args, b.Args) || h.Line == b.Line && w.handedOver(b) == nil
	if isSameCommand && hidesFailure(b, h) && !isChore(h) {
		w.stop(b, h, subject+cmp.Or(lessBinding(b, h), "changed"))
	} else {
		w.note(b, h, subject+cmp.Or(lessBinding(b, h), "changed"))
	}
}

// hidesFailure is lessBinding, but for a command that only runs less often.
func hidesFailure(b, h *ci.Command) bool {
	isOff := h.When == ci.Never || h.UpToDate > b.UpToDate
	isForgiven := h.Ignored != "" || h.Retries > b.Retries || lostSummary(b, h) != ""
	return isOff || isForgiven
}

func isChore(c *ci.Command) bool {
	return slices.ContainsFunc(ci.SplitAt(strings.ToLower(strings.Join(c.Args, " ")), " /_.:"), func(word string) bool {
		return word[0] != '-' && slices.ContainsFunc(strings.Split(word, "-"), func(part string) bool { return slices.Contains(chores, part) })
	})
}
