package census

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/load/folder"
)

// A Case is a test, or a subtest, row or seed within one. All its texts are source.
type Case struct {
	Name   string  `json:"name,omitempty"` // its own part; a row may have none
	Path   string  `json:"path"`
	Line   int     `json:"line"`
	Row    string  `json:"row,omitempty"`
	Checks []Check `json:"checks,omitempty"`
	Cases  []Case  `json:"cases,omitempty"`
}

// A Check is one way in which a case can fail.
type Check struct {
	Path       string      `json:"path"`
	Line       int         `json:"line"`
	Text       string      `json:"text"`               // the assertion, or the condition of the branch that fails
	Expected   string      `json:"expected,omitempty"` // where that is written outside Text, as in a row
	Via        string      `json:"via,omitempty"`      // the test's call to the helper that it is in
	Conditions []Condition `json:"conditions,omitempty"`
}

// A Condition can keep a check from running or from counting.
type Condition struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

var conditionKinds = map[check.ConditionKind]string{
	check.Branch: "within", check.Loop: "within", check.Otherwise: "unless", check.Exit: "unless", check.Skip: "skipped by", check.Swallow: "hidden by",
}

// listCase gives paths as seen from dir.
func listCase(dir string, c *check.Case) Case {
	listed := Case{Name: c.Label, Path: folder.Relative(dir, c.At.File.Path), Line: c.At.Line()}
	if c.Row != nil {
		listed.Row = c.Row.At.Text()
	}
	for _, one := range c.Checks {
		if one.Incidental {
			continue
		}
		// One assertion can make several claims.
		if now, n := listCheck(dir, one), len(listed.Checks); n == 0 || !reflect.DeepEqual(now, listed.Checks[n-1]) {
			listed.Checks = append(listed.Checks, now)
		}
	}
	for _, child := range c.Children {
		listed.Cases = append(listed.Cases, listCase(dir, child))
	}
	return listed
}

func listCheck(dir string, c *check.Check) Check {
	at := cmp.Or(c.At, c.Case.At)
	listed := Check{Path: folder.Relative(dir, at.File.Path), Line: at.Line(), Text: at.Text(), Via: c.Via.Text()}
	if want := c.Want.Origin().At; want.Node != nil && !isWithin(want, at, c.Via) {
		listed.Expected = want.Text()
	}
	for _, condition := range c.Conditions {
		if condition.At.Node != nil {
			listed.Conditions = append(listed.Conditions, Condition{conditionKinds[condition.Kind], condition.Text()})
		}
	}
	listed.Conditions = slices.Compact(listed.Conditions)
	return listed
}

func isWithin(inner analyzer.Source, outers ...analyzer.Source) bool {
	return slices.ContainsFunc(outers, func(outer analyzer.Source) bool { return outer.Encloses(inner) })
}

// WriteChecks prints each test's cases and checks, a line each.
func (c Census) WriteChecks(w io.Writer) error {
	l := lister{bufio.NewWriter(w)}
	for _, file := range c.Files {
		for _, test := range file.Tests {
			l.line(0, "%s:%d: %s %s%s", file.Path, test.Line, test.Kind, test.Name, prefixed(" (not run: ", test.NotRun, ")"))
			for _, run := range test.Runs {
				l.contents(1, file.Path, run)
			}
		}
	}
	return l.Flush()
}

type lister struct{ *bufio.Writer }

func (l lister) contents(depth int, home string, c Case) {
	place := func(path string, line int) string {
		if path == home {
			return fmt.Sprint(line)
		}
		return fmt.Sprintf("%s:%d", path, line)
	}
	for _, one := range c.Checks {
		l.line(depth, "%s: %s", place(one.Path, one.Line), one.Text)
		l.line(depth+1, "%s", prefixed("expects: ", one.Expected, ""))
		l.line(depth+1, "%s", prefixed("via: ", one.Via, ""))
		for _, condition := range one.Conditions {
			l.line(depth+1, "%s: %s", condition.Kind, condition.Text)
		}
	}
	for _, child := range c.Cases {
		l.line(depth, "%s: case %s", place(child.Path, child.Line), cmp.Or(child.Row, child.Name))
		l.contents(depth+1, home, child)
	}
}

// maxLine keeps a long literal or closure from burying the lines around it. JSON has the whole text.
const maxLine = 200

// line prints its text on one line, or nothing for none.
func (l lister) line(depth int, format string, args ...any) {
	text := []rune(report.Plain(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")))
	if len(text) > maxLine {
		text = append(text[:maxLine], '…')
	}
	if len(text) > 0 {
		_, _ = fmt.Fprintf(l, "%s%s\n", strings.Repeat("    ", depth), string(text)) // Flush returns the error
	}
}

func prefixed(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}
