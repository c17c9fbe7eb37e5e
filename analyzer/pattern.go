package analyzer

import (
	"regexp"
	"strings"
	"sync"
)

// MatchPattern reads a -run or -skip pattern as package testing does: "|" and
// "/" split it outside brackets. It reports whether the pattern takes a whole
// test, and otherwise which of its subtests.
func MatchPattern(pattern, name string) (whole bool, subtests []string) {
	for _, alternative := range splitPattern(pattern, '|') {
		levels := splitPattern(alternative, '/')
		if pattern == "" || !MatchRegexp(levels[0], name) {
			continue
		}
		if rest := strings.Join(levels[1:], "/"); rest != "" {
			subtests = append(subtests, rest)
		} else {
			whole = true
		}
	}
	return whole, subtests
}

func splitPattern(pattern string, separator byte) []string {
	var parts []string
	depth, start := 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}

var compiled sync.Map // *regexp.Regexp by source, as each is tried on every test; nil if invalid

// MatchRegexp is regexp.MatchString for an expression that is used again and again. An invalid one matches nothing.
func MatchRegexp(expr, text string) bool {
	re, ok := compiled.Load(expr)
	if !ok {
		re, _ = regexp.Compile(expr)
		compiled.Store(expr, re)
	}
	return re != (*regexp.Regexp)(nil) && re.(*regexp.Regexp).MatchString(text)
}
