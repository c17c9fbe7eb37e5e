package check

import (
	"go/ast"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

func (e *evaluator) declareGlobals(d *analyzer.Decl) {
	var specs []ast.Spec
	switch node := d.Node.(type) {
	case *ast.ValueSpec:
		specs = []ast.Spec{node}
	case *ast.GenDecl:
		specs = node.Specs
	default:
		return
	}
	for _, name := range d.Names { // what a cyclic reference sees
		e.globals[global{d, name}] = &variable{value: term.NewName("", name)}
	}
	file, env, inData := e.file, e.env, e.inData
	e.file, e.env, e.inData = d.File, nil, true
	e.declare(specs)
	for b := e.env; b != nil; b = b.outer {
		if v := e.globals[global{d, b.name}]; v != nil {
			v.value = b.variable.value
		}
	}
	if _, isVar := d.Node.(*ast.ValueSpec); isVar && d.File.IsTest() {
		e.initialise(d)
	}
	for _, name := range d.Names {
		v := e.globals[global{d, name}]
		v.initial = v.value
	}
	e.file, e.env, e.inData = file, env, inData
}

// initialise runs the init functions that assign to a declaration's variables.
func (e *evaluator) initialise(d *analyzer.Decl) {
	for _, init := range e.linker.Inits(d.File) {
		if !e.initialised[init] && slices.ContainsFunc(Assigns(init), func(name string) bool { return slices.Contains(d.Names, name) }) {
			e.initialised[init] = true
			aside := *e
			aside.current, aside.checks, aside.path, aside.journal, aside.frame, aside.suite = &Case{}, nil, nil, nil, &frame{}, nil
			aside.test, aside.stopped, aside.initialising = aside.newTarget(), nil, true
			aside.invoke(declClosure(init), nil)
			e.budget = aside.budget
		}
	}
	// Other code fills in a variable that is still blank.
	for _, name := range d.Names {
		v := e.globals[global{d, name}]
		if v.value.IsBlank() && (!v.value.Is(false) || v.value.At.Node == nil) && !e.initialising {
			typ := v.value.Type
			v.value = term.New(term.After, "", term.NewName("", name))
			v.value.Rank, v.value.Type, v.value.Var = term.Observed, typ, name
		}
	}
}
