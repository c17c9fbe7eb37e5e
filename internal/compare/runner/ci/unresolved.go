package ci

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unresolvedMark opens a part of a word whose value is not known.
const unresolvedMark = "‹"

// unresolved returns a stand-in for the value of source. It is one word, in a shell as well.
func unresolved(source string) string {
	return unresolvedMark + strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\r\n\"'`$()[]{}<>|&;#\\*?!=,", r) {
			return '_'
		}
		return r
	}, source[:min(len(source), maxValue/16)]) + "›"
}

var innermost = LazyRegexp(`‹[^‹›]*›`)

// cutShort matches what ${x%.*} and its like leave of a mark.
var cutShort = LazyRegexp(`‹\S*|\S*›`)

// Readable turns the reader's marks in text into words for a report: an unknown
// variable is shown by its name, and any other unknown value as $(...).
func Readable(text string) string {
	for innermost().MatchString(text) {
		text = innermost().ReplaceAllStringFunc(text, func(mark string) string {
			if name := strings.Trim(mark, "‹›"); syntax.ValidName(name) && name[0] != '_' && name == strings.ToUpper(name) {
				return "${" + name + "}"
			}
			return "$(...)"
		})
	}
	text = cutShort().ReplaceAllString(text, "$$(...)")
	return strings.ReplaceAll(text, exceptMark, " except ")
}

// IsUnresolved reports whether part of a word is known only at run time.
func IsUnresolved(word string) bool { return strings.Contains(word, unresolvedMark) }
