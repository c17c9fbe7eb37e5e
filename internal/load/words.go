package load

import (
	"bytes"
	"math/bits"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
)

// Mentions reports whether text holds any of the words, other than inside a longer identifier.
func Mentions(text []byte, words ...string) bool {
	for _, word := range words {
		for from := 0; word != ""; {
			i := bytes.Index(text[from:], []byte(word))
			if i < 0 {
				break
			}
			start, end := from+i, from+i+len(word)
			if (start == 0 || !isWordByte(text[start-1])) && (end == len(text) || !isWordByte(text[end])) {
				return true
			}
			from = end
		}
	}
	return false
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// keyHash hashes a declaration's key. That of a method with no receiver, ".Name", stands for any receiver.
func keyHash(key string) uint64 {
	if receiver, name, isMethod := strings.Cut(key, "."); isMethod {
		return methodHash(term.HashString(receiver), term.HashString(name))
	}
	return term.HashString(key)
}

func methodHash(receiver, name uint64) uint64 { return bits.RotateLeft64(receiver, 17) ^ name + 1 }

// topLevelKeys returns hashes among which is the keyHash of all that a file
// declares. It costs a small part of parsing, which most files are spared.
func topLevelKeys(src []byte) (words []uint64) {
	inGroup := false
	for line := range bytes.Lines(src) {
		if len(line) < 2 || line[0] == '\t' && (!inGroup || line[1] == '\t') {
			continue
		}
		first, rest, _ := bytes.Cut(bytes.TrimLeft(line, " "), []byte(" "))
		switch keyword := string(first); {
		case keyword == "func":
			inGroup = false
			words = appendFunc(words, rest)
		case keyword == "var" || keyword == "const" || keyword == "type":
			inGroup = inGroup || bytes.HasPrefix(rest, []byte("("))
			words = appendWords(words, declaredPart(rest))
		case inGroup:
			inGroup = line[0] != ')'
			words = appendWords(words, declaredPart(line))
		}
	}
	return words
}

// appendFunc takes the rest of a line that starts with "func".
func appendFunc(words []uint64, rest []byte) []uint64 {
	rest, isMethod := bytes.CutPrefix(rest, []byte("("))
	head, _, _ := bytes.Cut(rest, []byte("("))
	start := len(words)
	if words = appendWords(words, head); !isMethod || len(words) == start {
		return words
	}
	last := len(words) - 1
	name := words[last]
	words[last] = term.HashString("")
	for i := start; i <= last; i++ {
		words[i] = methodHash(words[i], name)
	}
	return words
}

func declaredPart(line []byte) []byte {
	if i := bytes.IndexAny(line, "={"); i >= 0 {
		return line[:i]
	}
	return line
}

func appendWords(words []uint64, text []byte) []uint64 {
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) }) {
		words = append(words, term.HashBytes(word))
	}
	return words
}
