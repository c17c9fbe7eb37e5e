package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/textdiff"
)

// OldTests counts the base's tests that guard verify chose to run on the head's code.
type OldTests struct {
	Selected int `json:"selected"`
	Passed   int `json:"passed"`
	Failed   int `json:"failed"` // flaky and already failing ones included
	// Carried counts those that compile only with some of the change's edits, or in another folder.
	Carried int      `json:"carried"`
	NotRun  []NotRun `json:"not_run"`
}

// NotRun is a selected test that gave no verdict.
type NotRun struct {
	Path string `json:"path"` // in the base, as is Line
	Line int    `json:"line"`
	Test string `json:"test"`
	Why  string `json:"why"`
}

const (
	maxNotRun      = 20
	maxFailures    = 10 // in one finding
	maxOutputLines = 24 // shared among them
)

func (o *OldTests) summary() []string {
	switch {
	case o == nil:
		return nil
	case o.Selected == 0:
		return []string{"The change touches none of the base's tests, so none was run."}
	}
	lines := []string{fmt.Sprintf("Ran %s of %s on the new code: %s passed, %s failed.",
		Number(o.Passed+o.Failed), Plural(o.Selected, "old test"), Number(o.Passed), Number(o.Failed))}
	if o.Carried > 0 {
		lines[0] += " Carried " + Number(o.Carried) + " across a change of API."
	}
	for i, t := range o.NotRun {
		if i == maxNotRun {
			return append(lines, "Not run: "+Number(len(o.NotRun)-i)+" more, which --format json lists.")
		}
		lines = append(lines, fmt.Sprintf("Not run: %s (%s:%d): %s", t.Test, t.Path, t.Line, t.Why))
	}
	return lines
}

// failureLines clips what the old tests printed.
func failureLines(printed string) (lines []string) {
	if printed == "" {
		return nil
	}
	const start = "--- FAIL: "
	failures := strings.Split(strings.TrimPrefix(printed, start), "\n"+start)
	half := max(maxOutputLines/len(failures), 4) / 2
	for i, failure := range failures {
		if i == maxFailures {
			return append(lines, "| ... "+Plural(len(failures)-i, "more failure")+", which --format json has")
		}
		output := slices.DeleteFunc(textdiff.Split(start+failure), isBlank)
		if left := len(output) - 2*half; left > 1 {
			output = slices.Replace(output, half, half+left, "... "+Number(left)+" more lines")
		}
		for _, line := range output {
			lines = append(lines, fitted([]string{"| " + line})...)
		}
	}
	return lines
}
