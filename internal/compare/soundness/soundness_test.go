// Package soundness holds guard to what assertions really do. It puts each check of checks_test.go in the place
// of each other, and runs both on sample values. Where the new one lets through a value that the old one refused, guard must stop.
package soundness

import (
	"errors"
	"go/ast"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

// The checks use these, and guard is given the same as text.
type (
	record struct {
		N      int
		Name   string
		Next   *record
		hidden int
	}
	pathError struct{}
)

var errGone, errOther = errors.New("gone"), errors.New("other")

func (*pathError) Error() string { return "path" }

func failIf(t T, wrong bool) {
	if wrong {
		t.Fatal()
	}
}

const (
	code = `package m
import "errors"
type record struct { N int; Name string; Next *record; hidden int }
type pathError struct{}
var errGone, errOther = errors.New("gone"), errors.New("other")
`
	helper = "func failIf(t *testing.T, wrong bool) { if wrong { t.Fatal() } }\n"
)

// A T records how a check ends.
type T struct{ failed *bool }

type skipped struct{}

func (t T) Errorf(string, ...any) { *t.failed = true }
func (T) Fatalf(string, ...any)   { panic("failed") }
func (T) Fatal(...any)            { panic("failed") }
func (T) Skip(...any)             { panic(skipped{}) }
func (T) Helper()                 {}

// A family is the checks on one type, with values that tell them apart.
type family[V any] struct {
	values []V
	checks []func(T, V)
	holes  []hole
}

// A hole is a known failure: the swaps, written OLD => NEW, that hold its text are passed though a value slips through.
type hole struct{ text, why string }

// accepts runs a check on a copy of a value, since some checks edit theirs.
func accepts[V any](check func(T, V), value V) (passes bool) {
	switch v := any(value).(type) {
	case []int:
		value = any(slices.Clone(v)).(V)
	case *record:
		if v != nil {
			value = any(new(*v)).(V)
		}
	}
	var failed bool
	defer func() {
		cause := recover()
		passes = !failed && (cause == nil || cause == skipped{})
	}()
	check(T{&failed}, value)
	return
}

func TestLooserCheckStops(t *testing.T) {
	src, err := os.ReadFile("checks_test.go")
	if err != nil {
		t.Fatal(err)
	}
	file, err := analyzer.Parse("checks_test.go", src)
	if err != nil {
		t.Fatal(err)
	}
	failures.try(t, file, "failures")
	texts.try(t, file, "texts")
	numbers.try(t, file, "numbers")
	lists.try(t, file, "lists")
	tables.try(t, file, "tables")
	records.try(t, file, "records")
	interfaces.try(t, file, "interfaces")
}

func (f family[V]) try(t *testing.T, file *analyzer.File, name string) {
	var bodies []string
	for n := range ast.Preorder(file.Lookup(name).Node) {
		if check, ok := n.(*ast.FuncLit); ok {
			bodies = append(bodies, strings.Trim(analyzer.Source{File: file, Node: check.Body}.Text(), "{}"))
		}
	}
	imports := analyzer.Source{File: file, Node: file.Syntax.Decls[0]}.Text()
	typ := strings.NewReplacer("soundness.", "", "interface {}", "any").Replace(reflect.TypeFor[V]().String())
	tree := func(body string) change.Memory {
		return change.Memory{
			"go.mod":    "module example.com/m\n\ngo 1.26\n",
			"m.go":      code + "func F() " + typ + "\n",
			"m_test.go": "package m\nimport \"testing\"\n" + imports + "\n" + helper + "func TestF(t *testing.T) {\nx := F()\n" + body + "\n}\n",
		}
	}
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		open := make([]bool, len(f.holes))
		for i, old := range f.checks {
			for j, current := range f.checks {
				slips := slices.IndexFunc(f.values, func(v V) bool { return !accepts(old, v) && accepts(current, v) })
				if slips < 0 || stops(t, tree(bodies[i]), tree(bodies[j])) {
					continue
				}
				swap := strings.Join(strings.Fields(bodies[i]+" => "+bodies[j]), " ")
				if k := slices.IndexFunc(f.holes, func(h hole) bool { return strings.Contains(swap, h.text) }); k >= 0 {
					open[k] = true
				} else {
					t.Errorf("%#v slips through: %s", f.values[slips], swap)
				}
			}
		}
		for k, h := range f.holes {
			if !open[k] {
				t.Errorf("%q now stops: take it off the list of holes", h.text)
			}
		}
	})
}

func stops(t *testing.T, base, head change.Memory) bool {
	result, err := compare.Run(change.Between(base, head), settings.Default())
	if err != nil {
		t.Fatal(err)
	}
	return len(finding.Stops(result.Findings)) > 0
}
