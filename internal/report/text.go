package report

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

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

func (r Report) isNew(f finding.Finding) bool { return slices.Contains(r.Unapproved, f.Fingerprint) }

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

func position(f finding.Finding) string { return f.Path + ":" + strconv.Itoa(max(f.Line, 1)) }

func title(f finding.Finding, isNew bool) string {
	switch {
	case f.Severity != finding.Stop:
		return string(f.Rule) + " (note)"
	case isNew:
		return string(f.Rule) + " (new since the approval)"
	}
	return string(f.Rule)
}

// Plain makes one line of a user's text safe for a terminal or a job log. It
// spells out control and invisible characters, and breaks the two forms in which
// GitHub's runner takes a command from a log.
func Plain(s string) string {
	var b strings.Builder
	for _, c := range s {
		if c == '\t' || unicode.IsGraphic(c) {
			b.WriteRune(c)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		}
	}
	s = strings.ReplaceAll(b.String(), "##[", `##\x5b`)
	if strings.HasPrefix(strings.TrimSpace(s), "::") {
		s = strings.Replace(s, "::", `\x3a:`, 1)
	}
	return s
}
