package check

import (
	"path"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A Searcher is a Linker that can also search a folder's test files. With one, a test
// is read in the light of how the rest of its package runs it.
type Searcher interface {
	// Mentioning returns the declarations whose text holds any of the words.
	Mentioning(dir string, words ...string) []*analyzer.Decl
}

func (e *evaluator) mentioning(from *analyzer.File, words ...string) []*analyzer.Decl {
	searcher, ok := e.linker.(Searcher)
	if !ok || from == nil {
		return nil
	}
	return searcher.Mentioning(path.Dir(from.Path), words...)
}

// stepsOf returns what some declarations do. They are read without searching, so that no search starts another.
func (e *evaluator) stepsOf(decls []*analyzer.Decl) (steps []*term.Term) {
	for _, d := range decls {
		for _, root := range Expand(d, struct{ Linker }{e.linker}) {
			for c := range root.All() {
				steps = append(steps, c.Steps...)
			}
		}
	}
	return steps
}

// aside returns the checks that a function makes when it is called with anything, and leaves no trace of the call.
func (e *evaluator) aside(c *closure) []*Check {
	aside := *e
	aside.current, aside.checks, aside.path, aside.frame, aside.atEnd = &Case{}, nil, nil, &frame{}, nil
	aside.test, aside.stopped, aside.failed, aside.journal = aside.newTarget(), nil, false, nil
	aside.invoke(c, nil)
	aside.undo(0)
	e.budget = aside.budget
	return aside.checks
}
