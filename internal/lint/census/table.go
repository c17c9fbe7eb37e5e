package census

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/gate/report"
)

// A tally is one row of numbers. Suite methods and specs count as tests.
type tally struct{ tests, examples, fuzz, benchmarks, cases, checks int }

func (t *tally) add(test Test) {
	t.cases += test.Cases
	t.checks += test.Checks
	switch test.Kind {
	case analyzer.Example:
		t.examples++
	case analyzer.Fuzz:
		t.fuzz++
	case analyzer.Benchmark:
		t.benchmarks++
	default:
		t.tests++
	}
}

func (t tally) String() string {
	return fmt.Sprintf("%d\t%d\t%d\t%d\t%d\t%d\t", t.tests, t.examples, t.fuzz, t.benchmarks, t.cases, t.checks)
}

// WriteTable prints a row for each file, then the totals. Below a file stand
// the tests that do not run for a reason of their own, or with eachTest all.
func (c Census) WriteTable(w io.Writer, eachTest bool) error {
	buffered := bufio.NewWriter(w)
	table := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', tabwriter.AlignRight)
	row := func(numbers any, format string, args ...any) {
		_, _ = fmt.Fprintf(table, "%s  %s\n", numbers, strings.ReplaceAll(report.Plain(fmt.Sprintf(format, args...)), "\t", " ")) // Flush returns the error
	}
	row("TESTS\tEXAMPLES\tFUZZ\tBENCHMARKS\tCASES\tCHECKS\t", "FILE")
	total, notRun := tally{}, 0
	for _, file := range c.Files {
		var sum tally
		for _, test := range file.Tests {
			sum.add(test)
			total.add(test)
		}
		switch {
		case file.Error != "":
			row("?\t?\t?\t?\t?\t?\t", "%s (unreadable)", file.Path)
		case file.Build == "":
			row(sum, "%s", file.Path)
		case len(file.Tests) > 0 && file.Tests[0].NotRun == needsBuild+file.Build:
			row(sum, "%s (not run: %s)", file.Path, file.Tests[0].NotRun)
		default:
			row(sum, "%s (%s)", file.Path, file.Build)
		}
		for _, test := range file.Tests {
			remark, idle := "", test.NotRun != "" && test.NotRun != needsBuild+file.Build
			if idle {
				remark = " (not run: " + test.NotRun + ")"
			} else if test.MaySkip != "" {
				remark = " (may skip: " + test.MaySkip + ")"
			}
			if test.Truncated {
				remark += " (too large to count)"
			}
			if idle || eachTest || test.Truncated {
				row(fmt.Sprintf("\t\t\t\t%d\t%d\t", test.Cases, test.Checks), "  %d: %s %s%s", test.Line, test.Kind, test.Name, remark)
			}
			if test.NotRun != "" {
				notRun++
			}
		}
	}
	if notRun > 0 {
		row(total, "total, of which %d not run", notRun)
	} else {
		row(total, "total")
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return buffered.Flush()
}
