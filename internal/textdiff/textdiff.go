// Package textdiff tells which lines or words differ between two texts.
package textdiff

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// An Edit is one run of lines or words that gives way to another. Either may be empty.
type Edit struct {
	Old, New     []string
	OldAt, NewAt int // where each starts, from 0
}

// Lines compares two texts by line, and takes no notice of spacing.
func Lines(before, after string) []Edit {
	return compare(Split(before), Split(after), Squash)
}

// ExactLines compares two texts by line, spacing included.
func ExactLines(before, after string) []Edit { return compare(Split(before), Split(after), exactly) }

// Words compares two texts by their Fields.
func Words(before, after string) []Edit { return compare(Fields(before), Fields(after), exactly) }

func exactly(part string) string { return part }

// Abridge returns a line without the middle of each long stretch that another has too. It keeps so many bytes at each end of one.
func Abridge(line, other string, keep int) string {
	pieces := piece().FindAllString(line, -1)
	var b strings.Builder
	done := 0
	edits := compare(pieces, piece().FindAllString(other, -1), exactly)
	for _, e := range append(edits, Edit{OldAt: len(pieces)}) {
		same := strings.Join(pieces[done:e.OldAt], "")
		if len(same) > 3*keep {
			same = strings.ToValidUTF8(same[:keep]+"..."+same[len(same)-keep:], "")
		}
		b.WriteString(same + strings.Join(e.Old, ""))
		done = e.OldAt + len(e.Old)
	}
	return b.String()
}

var piece = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\w{1,16}|.`) })

// Split returns the lines of a text, without their endings or a byte-order mark.
func Split(text string) []string {
	if text = strings.TrimPrefix(text, "\ufeff"); text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}

// Squash drops all spacing.
func Squash(text string) string { return strings.Join(strings.Fields(text), "") }

// Fields cuts a text into words, numbers, escapes such as \n, and single marks. It drops the spacing.
func Fields(text string) (fields []string) {
	for text != "" {
		c, size := utf8.DecodeRuneInString(text)
		switch {
		case isWordPart(c):
			size = len(text) - len(strings.TrimLeftFunc(text, isWordPart))
		case c == '\\':
			_, next := utf8.DecodeRuneInString(text[1:])
			size += next
		}
		if !unicode.IsSpace(c) {
			fields = append(fields, text[:size])
		}
		text = text[size:]
	}
	return fields
}

// IsWord tells a word or a number from the other Fields.
func IsWord(field string) bool {
	c, _ := utf8.DecodeRuneInString(field)
	return isWordPart(c)
}

func isWordPart(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) }

// maxParts bounds the work. Where more than this lie between the first and the last difference, all of them are one edit.
const maxParts = 20_000

func compare(old, current []string, key func(string) string) (edits []Edit) {
	start := 0
	for start < min(len(old), len(current)) && old[start] == current[start] {
		start++
	}
	old, current = old[start:], current[start:]
	for len(old) > 0 && len(current) > 0 && old[len(old)-1] == current[len(current)-1] {
		old, current = old[:len(old)-1], current[:len(current)-1]
	}
	if len(old)+len(current) > maxParts {
		return []Edit{{old, current, start, start}}
	}
	codes := map[string]rune{}
	encode := func(parts []string) (coded []rune) {
		for _, part := range parts {
			k := key(part)
			if codes[k] == 0 {
				codes[k] = rune(len(codes) + 1)
			}
			coded = append(coded, codes[k])
		}
		return coded
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // The answer must not depend on the machine.
	i, j, isOpen := 0, 0, false
	for _, d := range differ.DiffMainRunes(encode(old), encode(current), false) {
		n := utf8.RuneCountInString(d.Text)
		if d.Type == diffmatchpatch.DiffEqual {
			i, j, isOpen = i+n, j+n, isOpen && n == 0
			continue
		}
		if !isOpen {
			edits, isOpen = append(edits, Edit{OldAt: start + i, NewAt: start + j}), true
		}
		if e := &edits[len(edits)-1]; d.Type == diffmatchpatch.DiffDelete {
			e.Old, i = slices.Concat(e.Old, old[i:i+n]), i+n
		} else {
			e.New, j = slices.Concat(e.New, current[j:j+n]), j+n
		}
	}
	return edits
}

// ContainsFold is strings.Contains, in any case.
func ContainsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
