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
	entries := r.entries()
	for _, s := range sectionsOf(entries) {
		if s.heading != "" {
			b.WriteString(p.paint(bold, s.heading) + "\n\n")
		}
		for _, e := range s.entries {
			b.WriteString(e.text(p))
		}
		b.WriteString("\n")
	}
	for i, s := range r.summary(entries) {
		line := Plain(s.text + s.quote)
		if i == 0 {
			line = p.paint(bold, line)
		}
		b.WriteString(line + "\n")
	}
	for i, line := range r.why() {
		if line = Plain(line); i == 0 {
			line = "\n" + p.paint(bold, line)
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}

// Describe returns a finding as the text report shows it, without colour.
func Describe(f finding.Finding) string { return entry{Finding: f}.text(false) }

func (e entry) text(p palette) string {
	colour := red
	if e.Severity != finding.Stop {
		colour = yellow
	}
	text := fmt.Sprintf("%s: %s: %s\n", p.paint(bold, Plain(position(e.Finding))), p.paint(colour, e.title()), Plain(e.Message))
	for _, line := range e.evidence() {
		text += "    " + p.paint(colourOf(line), Plain(line)) + "\n"
	}
	return text
}

// colourOf returns the colour of a line that an edit removes or adds, and "" for any other.
func colourOf(line string) string {
	switch {
	case strings.HasPrefix(line, "-"):
		return red
	case strings.HasPrefix(line, "+"):
		return green
	}
	return ""
}
