package golden

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// A use is what the tests do with a file.
type use struct {
	fed      bool // the code under test is given it
	verbatim bool // a check holds its content, and not only what the code makes of that
	compared bool // it reaches what a check expects, or decides whether a check runs
	unseen   bool // it goes where the model cannot follow, and may be compared there
}

// useOf errs towards a golden: only a path that is shown to be the file's can feed it, and any that may be can compare it.
func (r *readers) useOf(name string) use {
	u := r.ask(name, pattern.mayCover)
	u.fed = u.fed && r.ask(name, pattern.covers).fed
	return u
}

// A source is the set of things that a term is made from.
type source uint8

const (
	filePath    source = 1 << iota // the file's path, or that of a folder around it
	fileContent                    // the file, as the test itself reads and converts it
	fileResult                     // what the code under test makes of either
	code                           // the code under test
	mutable                        // a value that it may have changed

	file = filePath | fileContent
)

// A question is about one file.
type question struct {
	*readers
	use
	rel     string
	match   func(pattern, string) bool
	sources map[*term.Term]source
	// Terms do not show what becomes of a pointer or a file on disk, so these are kept beside them.
	filled map[string]bool // the variables that the file is decoded into
	copies map[uint64]bool // the paths that it is written to
	spread bool            // the present case has added to either
}

func (r *readers) ask(name string, match func(pattern, string) bool) use {
	q := &question{readers: r, rel: relative(r.dir, name), match: match, sources: map[*term.Term]source{}, copies: map[uint64]bool{}, filled: map[string]bool{}}
	for _, m := range r.mentioning(name, match) {
		q.unseen, q.spread = q.unseen || m.in.Root().Truncated, false
		for c := range m.in.All() {
			for _, step := range c.Steps {
				q.sourceOf(step)
			}
			for _, k := range c.Checks {
				q.check(k)
			}
			if !q.spread {
				break // a case within that has the file's term has a mention of its own
			}
		}
	}
	return q.use
}

func (q *question) check(k *check.Check) {
	for _, claim := range k.Claims() {
		q.claim(claim)
	}
	var deciding []check.Claim // whether the check counts
	if len(k.Or) > 0 {
		deciding = k.Claims()
	}
	for _, condition := range k.Conditions {
		if condition.Kind != check.Loop {
			deciding = append(deciding, condition.AnyOf...)
		}
	}
	for _, c := range deciding {
		aboutError := c.Want.Op == term.Nil && c.Relation == term.Equal && c.Subject.Op != term.Select
		if !aboutError && (q.sourceOf(c.Subject)|q.sourceOf(c.Want))&fileContent != 0 {
			q.compared, q.verbatim = true, true
		}
	}
}

// claim does not trust the order of two operands: whichever stands against the code under test is the expected one.
func (q *question) claim(c check.Claim) {
	operands := append([]*term.Term{c.Subject, c.Want}, c.Options...)
	opaque := c.Relation == term.Satisfies
	if opaque && c.Want.Op == term.Call {
		operands = append([]*term.Term{c.Subject}, c.Want.Args...)
	}
	for i, operand := range operands {
		from, others := q.sourceOf(operand), slices.Delete(slices.Clone(operands), i, i+1)
		againstOutcome := slices.ContainsFunc(others, q.isOutcome)
		q.verbatim = q.verbatim || from&fileContent != 0
		switch {
		case from&fileContent != 0 && from&code != 0: // as in got - want < 0.01
			q.compared = true
		case from&fileResult != 0 && (againstOutcome || operand.Wanted):
			q.compared = true
		case from&file != 0 && opaque:
			q.unseen, q.compared = true, q.compared || againstOutcome
		case from&fileContent != 0: // against a constant, it only vouches for the file
			q.compared = q.compared || slices.ContainsFunc(others, func(t *term.Term) bool { return t.Rank > term.Named })
		}
	}
	q.compared = q.compared || isVerdict(c) && q.mayCompare(c.Subject)
}

// isOutcome reports whether t may be what the code under test gave, and is not a value that the test writes out.
func (q *question) isOutcome(t *term.Term) bool {
	isChangedByCall := t.Op == term.After && len(t.Args) > 1 && t.Args[1].Op == term.Call
	holdsLiteral := t.Origin().IsComposite() && !t.Origin().IsBlank() && !isChangedByCall
	written := t.IsComposite() || t.Op == term.Func || holdsLiteral
	return !written && q.sourceOf(t)&(code|mutable) != 0
}

// isVerdict reports whether a claim asks of its subject no more than a comparing function would tell.
func isVerdict(c check.Claim) bool {
	if c.Want.IsZero() {
		return !c.Not
	}
	return c.Want.IsNumber() || c.Want.Is(true)
}

// mayCompare reports whether t is a call that is given both the file and, apart from that, an outcome.
func (q *question) mayCompare(t *term.Term) bool {
	if t.Op != term.Call {
		return false
	}
	isFile := func(t *term.Term) bool { return q.sourceOf(t)&(file|fileResult) != 0 }
	isOther := func(t *term.Term) bool { return !isFile(t) && q.sourceOf(t)&code != 0 && q.isOutcome(t) }
	return slices.ContainsFunc(t.Args, isFile) && slices.ContainsFunc(t.Args, isOther)
}

func (q *question) sourceOf(t *term.Term) source {
	from, known := q.sources[t]
	if !known {
		from = q.derive(t)
		q.sources[t] = from
	}
	if q.copies[t.Hash] {
		from |= filePath
	}
	if t.Op == term.After && q.filled[t.Var] {
		from |= fileContent
	}
	return from
}

func (q *question) sourceOfAll(terms []*term.Term) (from source) {
	for _, t := range terms {
		from |= q.sourceOf(t)
	}
	return from
}

func (q *question) derive(t *term.Term) source {
	if patterns, computed, spelled := q.spelling(t); spelled {
		from := q.sourceOfAll(computed)
		if from&filePath != 0 && q.namesOther(t, q.rel) {
			from &^= filePath
		}
		if !slices.ContainsFunc(patterns, func(p pattern) bool { return q.match(p, q.rel) }) {
			return from
		}
		if t.Op == term.Name && analyzer.TypeName(q.embedded[t.Name].Node.(*ast.ValueSpec).Type) != "FS" {
			return fileContent
		}
		return from | filePath
	}
	switch {
	case t.Op == term.Unknown: // a callback's parameter
		return code
	case t.Op == term.After && len(t.Args) > 1:
		return q.sourceOfAll(t.Args) &^ mutable
	case t.Op == term.After:
		return q.sourceOf(t.Args[0]) | mutable
	case t.Op == term.Call:
		return q.call(t)
	}
	return q.sourceOfAll(t.Args)
}

// namesOther reports whether t spells a path whose end fits no name in rel.
func (q *question) namesOther(t *term.Term, rel string) bool {
	patterns, _, spelled := q.spelling(t)
	return spelled && !slices.ContainsFunc(patterns, func(p pattern) bool { return p.mayEndIn(rel) })
}

// aboutPaths are the functions of the standard library that take a path and do not read the file.
var aboutPaths = []string{"Glob", "ReadDir", "Stat", "Lstat", "Name", "IsDir", "DirFS", "Sub", "Sort", "Strings"}

func (q *question) call(t *term.Term) source {
	_, name := t.Callee()
	args, from := t.Args[1:], q.sourceOfAll(t.Args)
	takes := func(op term.Op) bool {
		return slices.ContainsFunc(args, func(arg *term.Term) bool { return arg.Origin().Op == op })
	}
	writes, reads := name == "WriteFile" || name == "CopyFS", name == "ReadFile" || name == "Open"
	switch {
	case q.isCode(t):
		if from&file == 0 {
			return from | code
		}
		q.fed, q.unseen = true, q.unseen || takes(term.Handle)
		return fileResult | code
	case writes && len(args) > 1:
		if q.sourceOf(args[0])&filePath != 0 && q.sourceOf(args[1])&code != 0 {
			q.compared, q.verbatim = true, true
		}
		if q.sourceOf(args[1])&file != 0 {
			q.noteCopy(args[0])
		}
		return 0
	case from&file == 0, t.IsPure(), slices.Contains(aboutPaths, name):
		return from
	case t.Args[0].Op == term.Select && t.Args[0].Args[0].Origin().Op == term.Handle: // a log, or t.Setenv
		return 0
	case reads && len(args) > 0 && q.namesOther(args[len(args)-1], path.Base(q.rel)):
		return 0
	case takes(term.Func), takes(term.Handle) && t.Results == 0:
		q.unseen = true
	}
	for _, operand := range slices.Concat(t.Args[0].Args, args) {
		if operand.Op == term.After && operand.Var != "" && q.sourceOf(operand)&file == 0 {
			q.filled[operand.Var], q.spread = true, true
		}
	}
	return from&^filePath | fileContent
}

// noteCopy makes a path, and the folder that it is joined to, stand for the file.
func (q *question) noteCopy(to *term.Term) {
	_, computed := to.Paths()
	for _, t := range append(computed, to) {
		q.copies[t.Hash], q.spread = true, true
	}
}

// isCode reports whether a call is to the code under test, or hands its operands on to that.
func (q *question) isCode(call *term.Term) bool {
	fun := call.Args[0]
	pkg, name := call.Callee()
	switch {
	case call.At.File == nil, call.IsPure():
		return false
	case fun.Op != term.Name:
		return q.sourceOf(fun)&code != 0 || q.isMethodOfCode(call.At)
	case q.side.Owns(call.At.File, pkg):
		return !check.IsSupportPackage(pkg)
	case pkg == "os/exec" && strings.HasPrefix(name, "Command"): // a program that the test built, and no tool such as diff
		program := slices.IndexFunc(call.Args, func(t *term.Term) bool { return t.Op == term.Literal })
		return program != 1+strings.Count(name, "Context")
	}
	// The standard library only carries a file to a writer or a server.
	return slices.Contains([]string{"fmt", "io", "net/http"}, pkg) && q.sourceOfAll(call.Args)&code != 0
}

func (q *question) isMethodOfCode(at analyzer.Source) bool {
	call, ok := at.Node.(*ast.CallExpr)
	if !ok {
		return false
	}
	method := q.side.ObjectOf(analyzer.Source{File: at.File, Node: call.Fun})
	return method != nil && !method.Decl.File.IsTest() && !check.IsSupportPackage(method.Dir)
}
