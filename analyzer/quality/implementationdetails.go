package quality

import (
	"go/token"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
)

// implementationDetails reports a test that breaks into what another package keeps to itself:
//
//	reflect.ValueOf(cart.New()).Elem().FieldByName("items")
//
//	//go:linkname total example.com/cart.total
//
// A test inside the package may use its fields, and any test its own types.
var implementationDetails = &Rule{
	Name:     "implementation-details",
	Summary:  "a test reaches another package's unexported parts by reflection or go:linkname",
	Rubric:   3,
	Advisory: true,
	find: func(u *unit) {
		const advice = "so it breaks when the inside changes: check behaviour through the exported API"
		for _, step := range stepsOf(u.tests()...) {
			if _, name := step.Callee(); name == "FieldByName" && len(step.Args) == 2 {
				if field, _ := step.Args[1].Text(); token.IsIdentifier(field) && !token.IsExported(field) && u.isForeign(step.Args[0]) {
					u.report(step.At, nil, "the test reads the unexported field %s by reflection, %s", field, advice)
				}
			}
		}
		if fn := u.Func(); fn != nil && fn.Doc != nil && fn.Body == nil && u.File.IsTest() {
			for _, comment := range fn.Doc.List {
				if words := strings.Fields(comment.Text); len(words) == 3 && words[0] == "//go:linkname" {
					u.report(u.at(fn.Name), nil, "the test links to %s, %s", words[2], advice)
				}
			}
		}
	},
}

// isForeign reports whether a chain of calls starts by reflecting on another package's value.
func (u *unit) isForeign(chain *term.Term) bool {
	reflected := chain.Find(func(t *term.Term) bool {
		pkg, name := t.Callee()
		return pkg == "reflect" && (name == "ValueOf" || name == "TypeOf") && len(t.Args) == 2
	})
	if reflected == nil || u.isOwn("reflect") {
		return false
	}
	value := reflected.Args[1].Origin()
	if value.Type != nil || value.Layout != nil {
		return false
	}
	pkg, _ := value.Callee()
	return pkg != "" || strings.HasSuffix(u.File.Package, "_test")
}
