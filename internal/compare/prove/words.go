package prove

import (
	"strings"
	"unicode"

	"github.com/testguard/testguard/analyzer/term"
)

// Words counts the words, numbers and names in some values.
type Words map[string]int

// Add counts those of more values, and returns w.
func (w Words) Add(values ...*term.Term) Words {
	for _, value := range values {
		for _, word := range wordsOf(value) {
			w[word]++
		}
	}
	return w
}

func (w Words) addText(text string) Words {
	for word := range strings.FieldsFuncSeq(text, isMark) {
		w[word]++
	}
	return w
}

// AddMarks also counts what stands between the words of a text, and returns w.
func (w Words) AddMarks(values ...*term.Term) Words {
	for _, value := range values {
		text, _ := value.Text()
		for _, r := range text {
			if isMark(r) {
				w[string(r)]++
			}
		}
	}
	return w.Add(values...)
}

// Minus returns the words that w has more often than other.
func (w Words) Minus(other Words) Words {
	more := Words{}
	for word, n := range w {
		if n > other[word] {
			more[word] = n - other[word]
		}
	}
	return more
}

// Within reports whether other has each of the words.
func (w Words) Within(other Words) bool {
	for word := range w {
		if other[word] == 0 {
			return false
		}
	}
	return true
}

// Meets reports whether other has any of the words.
func (w Words) Meets(other Words) bool {
	for word := range w {
		if other[word] > 0 {
			return true
		}
	}
	return false
}

func wordsOf(value *term.Term) []string {
	text, isText := value.Text()
	switch {
	case value.Op == term.Name:
		return []string{value.Name}
	case !isText:
		return []string{value.String()}
	}
	return strings.FieldsFunc(text, isMark)
}

func isMark(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// Extends reports whether longer is text that holds all of shorter, in order, and has gained words.
func Extends(longer, shorter *term.Term) bool {
	long, isText := longer.Text()
	short, _ := shorter.Text()
	if !isText || short == "" {
		return false
	}
	had, has := wordsOf(shorter), wordsOf(longer)
	return len(has) > len(had) && IsSubsequence(had, has) && IsSubsequence([]byte(short), []byte(long))
}

// IsSubsequence reports whether long holds the elements of short, in order.
func IsSubsequence[T comparable](short, long []T) bool {
	for _, element := range long {
		if len(short) > 0 && short[0] == element {
			short = short[1:]
		}
	}
	return len(short) == 0
}
