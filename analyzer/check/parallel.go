package check

import (
	"go/version"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A Versioner is a Linker that can also tell the go line of a file's module, or give "".
type Versioner interface {
	GoVersion(of *analyzer.File) string
}

// noteFinalRow tells the variables that a loop has declared since outer what they hold in its last round.
func (e *evaluator) noteFinalRow(outer *binding, key, table *term.Term, offset int) {
	last := len(table.Args) - 1
	finalKey, finalValue := keyAndValue(table.Args[last], offset+last)
	for b := e.env; b != outer; b = b.outer {
		b.variable.round = e.current
		if b.variable.final = finalValue; b.variable.value == key {
			b.variable.final = finalKey
		}
	}
}

// outliveLoops evaluates t.Parallel, which pauses a subtest until the loop around it has ended.
// Before Go 1.22 all rounds share a loop's variables, so the subtest then sees the last row.
func (e *evaluator) outliveLoops() {
	for b := e.env; b != nil; b = b.outer {
		// A subtest further in ends before the one around it, and so within its round.
		isOwnRow := b.variable != nil && b.variable.round == e.current && e.current.Subtest
		if isOwnRow && e.local(b.name) == b && e.sharesLoopVariables() {
			e.bind(b.name, b.variable.final).isRow = true
		}
	}
}

func (e *evaluator) sharesLoopVariables() bool {
	versioner, ok := e.linker.(Versioner)
	if !ok || version.Compare(e.file.Syntax.GoVersion, "go1.22") >= 0 { // a build line can raise the version
		return false
	}
	language := "go" + versioner.GoVersion(e.file)
	return version.IsValid(language) && version.Compare(language, "go1.22") < 0
}
