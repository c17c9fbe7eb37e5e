package report

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/testguard/testguard/internal/finding"
)

// A palette colours text, or leaves it alone.
type palette bool

const (
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
)

func (p palette) paint(colour, s string) string {
	if !p || colour == "" {
		return s
	}
	return "\x1b[" + colour + "m" + s + "\x1b[0m"
}

// IsTerminal reports whether a person is watching w.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func paletteFor(w io.Writer) palette { return palette(IsTerminal(w) && os.Getenv("NO_COLOR") == "") }

func (r Report) text(p palette) string {
	var b strings.Builder
	for _, f := range r.Findings {
		writeFinding(&b, p, f, r.isNew(f))
	}
	if len(r.Findings) > 0 {
		b.WriteString("\n")
	}
	for i, line := range r.summary() {
		if line = Plain(line); i == 0 {
			line = p.paint(bold, line)
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}

// Describe returns a finding as the text report shows it, without colour.
func Describe(f finding.Finding) string {
	var b strings.Builder
	writeFinding(&b, false, f, false)
	return b.String()
}

func writeFinding(b *strings.Builder, p palette, f finding.Finding, isNew bool) {
	colour := red
	if f.Severity != finding.Stop {
		colour = yellow
	}
	fmt.Fprintf(b, "%s: %s: %s\n", p.paint(bold, Plain(position(f))), p.paint(colour, title(f, isNew)), Plain(f.Message))
	for _, line := range evidence(f) {
		b.WriteString("    " + p.paint(map[byte]string{'-': red, '+': green}[line[0]], Plain(line)) + "\n")
	}
}
