package check

import (
	"go/ast"
	"slices"
	"strings"
	"unicode"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// A binding is the innermost name in scope, linked to the rest.
type binding struct {
	name     string
	variable *variable
	typ      *typeRef // for a local type
	typeArg  string   // for a type parameter: the type that the call gave it
	outer    *binding
}

type variable struct {
	value *term.Term
	// shared is set once other code can write it, so that no value given to it stays certain.
	shared    bool
	isRow     bool
	isBuilder bool       // see callBuilder
	initial   *term.Term // for a global: what it holds when a test starts
	among     ast.Expr   // for a loop's variable: the results that it is each of
	final     *term.Term // for a loop's variable: what it holds in the last round
	round     *Case      // and the row that it was declared for
	undone    bool       // only within undo
}

type global struct {
	decl *analyzer.Decl
	name string
}

type link struct {
	from *analyzer.File
	key  string
}

type write struct {
	variable *variable
	old      *term.Term
}

// noteName records what a variable's or field's name says of its value.
func noteName(name string, value *term.Term) {
	value.Wanted = value.Wanted || SoundsExpected(name)
	stem := strings.TrimRight(name, "0123456789")
	value.IsError = value.IsError || stem == "e" || stem == "err" || startsWithWord(stem, "err") && !containsAny(stem, "Ch", "Buf", "Out", "Msg") ||
		strings.HasSuffix(stem, "Err") || strings.HasSuffix(stem, "Error")
}

// SoundsExpected reports whether a variable or field is named as holding an expected value.
func SoundsExpected(name string) bool {
	return name == "exp" || startsWithWord(name, "exp") || containsAny(name, "want", "Want", "xpect", "golden") && !containsAny(name, "nexpect", "nwant")
}

func startsWithWord(name, word string) bool {
	rest, ok := strings.CutPrefix(name, word)
	return ok && rest != "" && unicode.IsUpper(rune(rest[0]))
}

func containsAny(name string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

func (e *evaluator) bind(name string, value *term.Term) *variable {
	noteName(name, value)
	if value.Var == "" {
		value.Var = name
	}
	v := &variable{value: value}
	e.env = &binding{name: name, variable: v, outer: e.env}
	return v
}

func (e *evaluator) local(name string) *binding { return e.env.find(name) }

func (b *binding) find(name string) *binding {
	for b != nil && b.name != name {
		b = b.outer
	}
	return b
}

func (e *evaluator) set(v *variable, value *term.Term) {
	e.journal = append(e.journal, write{v, v.value})
	if v.value = value; v.shared {
		v.value = term.Gather(value)
	}
}

// undo restores the variables written since mark, and returns each with the value that it had reached.
func (e *evaluator) undo(mark int) (reached []write) {
	for _, w := range slices.Backward(e.journal[mark:]) {
		if !w.variable.undone {
			w.variable.undone = true
			reached = append(reached, write{w.variable, w.variable.value})
		}
		w.variable.value = w.old
	}
	for _, w := range reached {
		w.variable.undone = false
	}
	e.journal = e.journal[:mark]
	return reached
}

// forget undoes the writes since mark, leaving those variables uncertain.
func (e *evaluator) forget(mark int) {
	for _, w := range e.undo(mark) {
		before, reached := w.variable.value.Origin(), w.old.Origin()
		switch {
		case w.old.Core == w.variable.value.Core || e.suite != nil:
		case before.Op == term.List && reached.Op == term.List && len(before.Args) == len(reached.Args) && !w.old.IsGathered():
			e.set(w.variable, term.Touch(w.variable.value))
		default:
			e.set(w.variable, term.Gather(w.variable.value))
		}
	}
}

// lookup finds test code by name. A helper outside the test files sees only its own file.
func (e *evaluator) lookup(from *analyzer.File, key string) *analyzer.Decl {
	if e.shallow {
		return nil
	}
	d, known := e.linked[link{from, key}]
	if !known {
		if d = from.Lookup(key); d == nil && from.IsTest() {
			d = e.linker.TestCode(from, key)
		} else if d == nil {
			d = e.oneSidedBeside(from, key)
		}
		e.linked[link{from, key}] = d
	}
	return d
}

// variable returns the local or test-level variable or constant with that name, or nil.
func (e *evaluator) variable(name string) *variable {
	if b := e.local(name); b != nil {
		return b.variable
	}
	if name == "_" || e.file.Imports[name] != "" || predeclared[name] {
		return nil
	}
	d := e.lookup(e.file, name)
	if d == nil || d.Func() != nil {
		return nil
	}
	key := global{d, name}
	if e.globals[key] == nil {
		e.declareGlobals(d)
	}
	return e.globals[key]
}

// declare binds the names of a var, const or type declaration.
func (e *evaluator) declare(specs []ast.Spec) {
	var repeated []ast.Expr
	for i, spec := range specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			e.env = &binding{name: spec.Name.Name, typ: &typeRef{expr: spec.Type, file: e.file, env: e.env}, outer: e.env}
		case *ast.ValueSpec:
			if len(spec.Values) > 0 || spec.Type != nil {
				repeated = spec.Values
			}
			env := e.env
			e.bind("iota", term.Int(i))
			values := e.values(repeated, len(spec.Names))
			e.env = env
			for j, name := range spec.Names {
				if len(repeated) == 0 {
					values[j] = e.zero(spec.Type)
				}
				e.bind(name.Name, held(values[j])).isBuilder = e.isBuilder(spec.Type)
			}
		}
	}
}

// held returns a value as a variable holds it: whatever else gets the same
// pointer or map can change it.
func held(value *term.Term) *term.Term {
	if value.Pointer && value.IsComposite() || value.Op == term.Map && len(value.Args) == 0 {
		return term.Touch(value)
	}
	return value
}

// after is term.Touch, with the effect that changed the value if there is one, keeping its type.
func after(value *term.Term, effect ...*term.Term) *term.Term {
	if len(effect) == 0 {
		return term.Touch(value)
	}
	return term.New(term.After, "", value, effect[0])
}
