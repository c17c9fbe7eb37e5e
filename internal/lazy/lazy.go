// Package lazy puts off work that most runs never need, so that guard starts quickly.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a regular expression when it is first used.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
