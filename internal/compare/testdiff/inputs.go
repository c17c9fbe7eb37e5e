package testdiff

import (
	"slices"
	"strings"
	"unicode"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// inputs is what a case feeds to the code under test.
type inputs struct {
	values   map[uint64]*term.Term // the literals and names in its steps and subjects
	features []uint64              // those, what it calls and selects, and what it expects; sorted
	fields   []string              // that it sets
	words    bag                   // of the values, once needed
}

// own returns the inputs of the case and of the cases within it.
func (u *unit) own() *inputs {
	if u.inputs != nil {
		return u.inputs
	}
	u.inputs = &inputs{values: map[uint64]*term.Term{}}
	feature := func(t *term.Term) {
		if h := featureOf(t); h != 0 {
			u.inputs.features = append(u.inputs.features, h)
		}
	}
	// A step that only builds an expected value is no input.
	var wants, roots []*term.Term
	subjects := map[*term.Term]bool{}
	for part := range u.all() {
		for _, i := range part.items {
			if wants = append(wants, i.Want); i.Subject.Wanted {
				wants = append(wants, i.Subject)
				continue
			}
			if roots = append(roots, i.Subject); !i.isNoError() {
				subjects[i.outline().call()], subjects[i.Subject] = true, true
			}
		}
		roots = append(roots, part.Steps...)
	}
	expected := map[uint64]bool{}
	term.Walk(func(t *term.Term) bool {
		feature(t)
		expected[t.Hash] = true
		return isOpen(t)
	}, wants...)
	roots = slices.DeleteFunc(roots, func(t *term.Term) bool {
		return expected[t.Hash] && t.Op != term.Literal || t.Op == term.Result && expected[t.Args[0].Hash] || !subjects[t] && onlyTakesWanted(t)
	})
	callees := map[*term.Term]bool{}
	term.Walk(func(t *term.Term) bool {
		if t.Op == term.Field && t.Args[0].Wanted && check.SoundsExpected(t.Name) { // kept in a fixture for later
			return false
		}
		feature(t)
		if t.Op == term.Call {
			callees[t.Args[0]] = true
		}
		if t.Op == term.Literal || t.Op == term.Name && !callees[t] {
			u.inputs.values[t.Hash] = t
		}
		if t.Op == term.Field && !t.Args[0].IsZero() {
			u.inputs.fields = append(u.inputs.fields, t.Name)
		}
		return isOpen(t)
	}, roots...)
	slices.Sort(u.inputs.features)
	u.inputs.features = slices.Compact(u.inputs.features)
	return u.inputs
}

// onlyTakesWanted reports whether a step works on what the test names as expected and on nothing else, as sorting it does.
func onlyTakesWanted(step *term.Term) bool {
	operands := step.Args
	switch {
	case step.Op == term.Call && step.Args[0].Op == term.Select:
		operands = slices.Concat(step.Args[0].Args, step.Args[1:])
	case step.Op == term.Call:
		operands = step.Args[1:]
	case step.Op != term.Field:
		return step.Wanted
	}
	return len(operands) > 0 && !slices.ContainsFunc(operands, func(t *term.Term) bool { return !t.Wanted })
}

// isOpen reports whether the parts of t are worth a look. A length or a
// comparison that was folded says little of what it was folded from.
func isOpen(t *term.Term) bool {
	_, isText := t.Text()
	return t.Op != term.Literal || isText || !slices.ContainsFunc(t.Args, func(from *term.Term) bool { return !from.IsNumber() })
}

func featureOf(t *term.Term) uint64 {
	switch t.Op {
	case term.Literal:
		return t.Hash
	case term.Name, term.Select, term.Struct:
		if t.Name != "" {
			return term.HashString(t.Name)
		}
	}
	return 0
}

// leaves returns the literals and names that the terms are made of.
func leaves(roots ...*term.Term) (found []*term.Term) {
	callees := map[*term.Term]bool{}
	term.Walk(func(t *term.Term) bool {
		if t.Op == term.Call {
			callees[t.Args[0]] = true
		}
		if t.Op == term.Literal || t.Op == term.Name && !callees[t] {
			found = append(found, t)
		}
		return t.Op != term.Literal
	}, roots...)
	return found
}

// rowInputs returns the values of a row that reach the code under test.
func (u *unit) rowInputs() []*term.Term {
	if u.Row == nil {
		return nil
	}
	return slices.DeleteFunc(leaves(u.Row), func(t *term.Term) bool { return t.IsZero() || u.own().values[t.Hash] == nil })
}

// feeds reports whether the case, or the set-up around it, uses that value.
func (u *unit) feeds(value *term.Term) bool {
	if u.own().values[value.Hash] != nil {
		return true
	}
	for around := u.parent; around != nil; around = around.parent {
		if slices.ContainsFunc(leaves(around.Steps...), sameAs(value)) {
			return true
		}
	}
	return false
}

// A bag counts words.
type bag map[string]int

// inputWords returns the words of all that the case and the set-up around it use.
func (u *unit) inputWords() bag {
	in := u.own()
	if in.words == nil {
		in.words = bag{}
		for _, value := range in.values {
			in.words.add(value)
		}
		for around := u.parent; around != nil; around = around.parent {
			in.words.add(leaves(around.Steps...)...)
		}
		for _, field := range in.fields {
			in.words[field]++
		}
		for _, step := range u.Steps {
			if step.Op == term.Call {
				in.words[step.Args[0].Name]++
			}
		}
	}
	return in.words
}

func (b bag) add(values ...*term.Term) bag {
	for _, value := range values {
		for _, word := range wordsOf(value) {
			b[word]++
		}
	}
	return b
}

// minus returns the words that b has more often than other.
func (b bag) minus(other bag) bag {
	more := bag{}
	for word, n := range b {
		if n > other[word] {
			more[word] = n - other[word]
		}
	}
	return more
}

func (b bag) within(other bag) bool {
	for word := range b {
		if other[word] == 0 {
			return false
		}
	}
	return true
}

func (b bag) meets(other bag) bool {
	for word := range b {
		if other[word] > 0 {
			return true
		}
	}
	return false
}

func wordsOf(value *term.Term) []string {
	text, isText := value.Text()
	switch {
	case value.Op == term.Name:
		return []string{value.Name}
	case !isText:
		return []string{value.String()}
	}
	return strings.FieldsFunc(text, isMark)
}

// tokens returns the words of values, and the marks between the words.
func tokens(values ...*term.Term) bag {
	all := bag{}.add(values...)
	for _, value := range values {
		text, _ := value.Text()
		for _, r := range text {
			if isMark(r) {
				all[string(r)]++
			}
		}
	}
	return all
}

func isMark(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// extends reports whether longer is text that holds all of shorter, in order, and has gained words.
func extends(longer, shorter *term.Term) bool {
	long, ok := longer.Text()
	short, ok2 := shorter.Text()
	if !ok || !ok2 || short == "" || len(wordsOf(longer)) <= len(wordsOf(shorter)) {
		return false
	}
	return isSubsequence(wordsOf(shorter), wordsOf(longer)) && isSubsequence([]byte(short), []byte(long))
}

func isSubsequence[T comparable](short, long []T) bool {
	for _, element := range long {
		if len(short) > 0 && short[0] == element {
			short = short[1:]
		}
	}
	return len(short) == 0
}

func sameAs(value *term.Term) func(*term.Term) bool {
	return func(t *term.Term) bool { return t.Hash == value.Hash }
}
