package census

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/report"
)

// A tally is one row of numbers. Suite methods and specs count as tests.
type tally struct{ tests, examples, fuzz, benchmarks int }

func (t *tally) add(test Test) {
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
	return fmt.Sprintf("%d\t%d\t%d\t%d\t", t.tests, t.examples, t.fuzz, t.benchmarks)
}

// WriteTable prints a row for each file, then the totals. With eachTest, a
// file's tests follow its row.
func (c Census) WriteTable(w io.Writer, eachTest bool) error {
	buffered := bufio.NewWriter(w)
	table := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', tabwriter.AlignRight)
	row := func(numbers any, format string, args ...any) {
		_, _ = fmt.Fprintf(table, "%s  %s\n", numbers, strings.ReplaceAll(report.Plain(fmt.Sprintf(format, args...)), "\t", " ")) // Flush returns the error
	}
	row("TESTS\tEXAMPLES\tFUZZ\tBENCHMARKS\t", "FILE")
	var total tally
	for _, file := range c.Files {
		var sum tally
		for _, test := range file.Tests {
			sum.add(test)
			total.add(test)
		}
		switch {
		case file.Error != "":
			row("?\t?\t?\t?\t", "%s (unreadable)", file.Path)
		case file.Build != "":
			row(sum, "%s (%s)", file.Path, file.Build)
		default:
			row(sum, "%s", file.Path)
		}
		if eachTest {
			for _, test := range file.Tests {
				row("\t\t\t\t", "  %d: %s %s", test.Line, test.Kind, test.Name)
			}
		}
	}
	row(total, "total")
	if err := table.Flush(); err != nil {
		return err
	}
	return buffered.Flush()
}
