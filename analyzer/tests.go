package analyzer

import (
	"go/ast"
	"go/doc"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind says how a test is found and run.
type Kind string

// The kinds of test.
const (
	Function  Kind = "test"
	Method    Kind = "method" // of a gocheck or testify suite
	Spec      Kind = "spec"   // of Ginkgo, table entries included
	Example   Kind = "example"
	Fuzz      Kind = "fuzz"
	Benchmark Kind = "benchmark"
)

// A Test is something that go test, or a suite runner under it, treats as one.
type Test struct {
	Source
	// Name is "Suite.Method" for a method, and for a spec its text after that
	// of its containers.
	Name      string
	Kind      Kind
	Output    string // what an example must print
	Unordered bool   // whether it may print the lines in any order
}

func (f *File) findTests() {
	ginkgo := f.Uses(IsGinkgo)
	var examples []*doc.Example
	for _, d := range f.Decls {
		switch kind := f.kindOf(d); kind {
		case "":
		case Example:
			if examples == nil {
				examples = doc.Examples(f.Syntax)
			}
			d.Test = exampleOf(d, examples)
		default:
			d.Test = &Test{Source: d.Source, Name: d.Key(), Kind: kind}
		}
		if d.Test != nil {
			f.Tests = append(f.Tests, d.Test)
		}
		if ginkgo {
			f.findSpecs(d.Node, nil)
		}
	}
}

// kindOf follows cmd/go, whose check of the signature is syntactic too.
func (f *File) kindOf(d *Decl) Kind {
	fn := d.Func()
	if fn == nil || fn.Type.Results.NumFields() > 0 || fn.Type.TypeParams != nil {
		return ""
	}
	name, params := fn.Name.Name, fn.Type.Params
	if fn.Recv != nil {
		// Suite runners select methods by prefix alone.
		switch {
		case strings.HasPrefix(name, "Test") && (takes(params, "C") || params.NumFields() == 0 && f.mayEmbedSuite(d.Recv)):
			return Method
		case strings.HasPrefix(name, "Benchmark") && takes(params, "C"):
			return Benchmark
		}
		return ""
	}
	switch {
	case HasTestPrefix(name, "Test") && takes(params, "T"):
		return Function
	case HasTestPrefix(name, "Fuzz") && takes(params, "F"):
		return Fuzz
	case HasTestPrefix(name, "Benchmark") && takes(params, "B"):
		return Benchmark
	case HasTestPrefix(name, "Example") && params.NumFields() == 0:
		return Example
	}
	return ""
}

// HasTestPrefix reports whether name is prefix, followed by nothing or by a
// rune that is not lower case.
func HasTestPrefix(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(next)
}

func takes(params *ast.FieldList, typeName string) bool {
	if params.NumFields() != 1 {
		return false
	}
	pointer, ok := params.List[0].Type.(*ast.StarExpr)
	return ok && TypeName(pointer.X) == typeName
}

// mayEmbedSuite is false only when this file shows that the type embeds nothing.
func (f *File) mayEmbedSuite(typeName string) bool {
	if d := f.Lookup(typeName); d != nil {
		if spec, ok := d.Node.(*ast.TypeSpec); ok {
			fields, ok := spec.Type.(*ast.StructType)
			return !ok || slices.ContainsFunc(fields.Fields.List, func(f *ast.Field) bool { return f.Names == nil })
		}
	}
	return true
}

// exampleOf returns nil for an example with no output comment, which is compiled but not run.
func exampleOf(d *Decl, examples []*doc.Example) *Test {
	for _, e := range examples {
		if "Example"+e.Name == d.Key() && (e.Output != "" || e.EmptyOutput) {
			return &Test{Source: d.Source, Name: d.Key(), Kind: Example, Output: e.Output, Unordered: e.Unordered}
		}
	}
	return nil
}
