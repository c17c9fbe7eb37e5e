package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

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

// Plural returns "1 file" or "2 files".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Number writes a count with commas between its thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// shorten cuts a text to so many characters.
func shorten(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width]) + "..."
	}
	return text
}
