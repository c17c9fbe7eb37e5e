package ci

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// LazyRegexp compiles an expression on first use, so that guard does not pay for it at start-up.
func LazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// HasWord reports whether text, in lower case, holds one of the words.
func HasWord(text string, words ...string) bool { return containsAny(strings.ToLower(text), words...) }

// unless returns reason, or "" if ok.
func unless(ok bool, reason string) string {
	if ok {
		return ""
	}
	return reason
}

// count reads a number. For one that only a run could tell, it returns otherwise.
func count(text string, otherwise int) int {
	if n, err := strconv.Atoi(text); err == nil {
		return min(n, maxSteps)
	}
	return otherwise
}

// SplitAt returns the words between any of the separators.
func SplitAt(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// isAny reports whether word is one of the others.
func isAny(word string, others ...string) bool { return slices.Contains(others, word) }

// containsAny is HasWord where case counts.
func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// valueOf returns what follows the = of --option=value, or else the whole argument.
func valueOf(arg string) string { return arg[strings.LastIndex(arg, "=")+1:] }
