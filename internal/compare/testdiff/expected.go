package testdiff

import (
	"bytes"
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/term"
)

// A drift is how far a value has moved.
type drift uint8

const (
	unmoved  drift = iota // the same value, perhaps spelled another way
	followed              // it changed along with the inputs
	moved
)

// driftOf judges the edits to an expected value, and returns those that count.
func (c *comparison) driftOf(old, current *term.Term, b, h *item) (drift, []edit) {
	edits := c.realEdits(old, current)
	if len(edits) == 0 || bytes.Contains(h.At.Bytes(), []byte("JSON")) && sameJSON(old, current) {
		return unmoved, nil
	}
	// A value that the test reads off its own set-up changes with the set-up.
	if edits = slices.DeleteFunc(edits, func(e edit) bool { return e.buried }); len(edits) == 0 {
		return unmoved, nil
	}
	// Of two values that are built alike and compared, neither is the expected one.
	if old.Op == term.Call && !old.Wanted && shapeOf(old).hash == byShape(b) && b.Subject.Core != h.Subject.Core {
		return followed, edits
	}
	// A loop over the results that indexes the expected list may turn into a loop over that list.
	isKey := func(t *term.Term) bool { return t.Op == term.Key }
	unrolled := old.Find(isKey) != nil && current.Find(isKey) == nil && (bag{}).add(leaves(current)...).within(bag{}.add(leaves(old)...)) && len(leaves(current)) > 0
	if unrolled || !slices.ContainsFunc(edits, func(e edit) bool { return !isRunTimeEdit(e) }) || followsInputs(edits, b, h) {
		return followed, edits
	}
	return moved, edits
}

func sameJSON(old, current *term.Term) bool {
	var values [2]any
	for i, t := range []*term.Term{old, current} {
		text, _ := t.Text()
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.UseNumber(); decoder.Decode(&values[i]) != nil {
			return false
		}
	}
	return reflect.DeepEqual(values[0], values[1])
}

func isConstantEdit(e edit) bool {
	return e.kind == replaced && e.old != nil && e.new != nil && e.old.Rank <= term.Named && e.new.Rank <= term.Named
}

// isRunTimeEdit reports whether only running could tell if the value changed.
func isRunTimeEdit(e edit) bool {
	return e.kind == replaced && e.old != nil && e.new != nil && e.old.Rank == term.Observed && !slices.Contains([]term.Op{term.Field, term.Holds, term.Operator}, e.old.Op) && !e.old.Wanted ||
		e.kind == signature
}

// realEdits leaves out the edits that keep a value as it is.
func (c *comparison) realEdits(old, current *term.Term) []edit {
	edits := slices.DeleteFunc(editsBetween(old, current), c.keepsValue)
	if len(edits) > 0 && untouched(old).Hash == untouched(current).Hash {
		return nil
	}
	return edits
}

// untouched returns a value as it is if the code that was handed its parts left them alone.
func untouched(t *term.Term) *term.Term {
	return term.Replace(t, func(part *term.Term) *term.Term {
		if part.Op == term.After && len(part.Args) == 1 && !part.IsGathered() && part.Rank < term.Observed {
			return untouched(part.Args[0])
		}
		if part.Rank == term.Observed && part.Op == term.Call {
			return part
		}
		return nil
	})
}

func (c *comparison) keepsValue(e edit) bool {
	switch e.kind {
	case wrapped:
		return true
	case signature:
		arg := e.old
		if arg == nil {
			arg = e.new
		}
		return arg.Rank == term.Observed || arg.IsBlank()
	case recalled:
		return c.symbols.gone(e.old.Name) || resemble(e.old.Name, e.new.Name) ||
			e.old.Op == term.Name && e.new.Op == term.Name && (e.old.Pkg != e.new.Pkg || strings.HasSuffix(e.new.Name, "Ptr"))
	}
	if e.old == nil || e.new == nil {
		return false
	}
	old, current := c.base.valueOf(e.old), c.head.valueOf(e.new)
	switch {
	case old != e.old || current != e.new:
		if old.Rank == term.Constant && current.Rank == term.Constant && old.Hash != current.Hash {
			return false
		}
		if old.Rank <= term.Built && len(editsBetween(old, current)) == 0 {
			return true
		}
	case e.kind == replaced:
		return spells(e.old, e.new) || spells(e.new, e.old) || c.namesMovedFile(e.old, e.new) || differsInLayout(e.old, e.new)
	}
	if e.kind != renamed || strings.EqualFold(e.old.Name, e.new.Name) {
		return e.kind == renamed
	}
	gone, came := c.symbols.gone(e.old.Name), c.symbols.came(e.new.Name)
	// A field or a type holds the value, which is compared by itself. A name is the value.
	holds := e.old.Op != term.Name && !e.old.IsBlank()
	return gone && came || holds && (gone || came && resemble(e.old.Name, e.new.Name))
}

// spells reports whether a constant of another module, whose value is out of sight, is named after a text.
func spells(name, literal *term.Term) bool {
	if _, isText := literal.Text(); !isText || name.Op != term.Name || name.Pkg == "" {
		return false
	}
	word := strings.ToLower(strings.Join(wordsOf(literal), ""))
	return len(word) > 2 && strings.HasSuffix(strings.ToLower(name.Name), word)
}

// differsInLayout reports whether two texts of several lines differ only in the spaces of their blank lines.
func differsInLayout(old, current *term.Term) bool {
	a, isText := old.Text()
	b, _ := current.Text()
	return isText && strings.Contains(a, "\n\t") && slices.EqualFunc(strings.Split(a, "\n"), strings.Split(b, "\n"), func(x, y string) bool {
		return x == y || strings.TrimSpace(x+y) == ""
	})
}

// namesMovedFile reports whether two texts name one file, before and after it moved unchanged.
func (c *comparison) namesMovedFile(old, current *term.Term) bool {
	from, isText := old.Text()
	to, _ := current.Text()
	if !isText || path.Base(from) == "." || path.Base(to) == "." {
		return false
	}
	left := map[string]bool{}
	for _, f := range c.change.Files {
		if !f.Head.Exists() && strings.Contains(f.Path, strings.TrimLeft(from, "./")) && !strings.HasSuffix(f.Path, ".go") {
			left[f.Base.ID] = true
		}
	}
	for _, f := range c.change.Files {
		if !f.Base.Exists() && left[f.Head.ID] && strings.Contains(f.Path, strings.TrimLeft(to, "./")) {
			return true
		}
	}
	return false
}

// followsInputs reports whether an expected value got the substitution that
// the inputs got, or only grew as they did.
func followsInputs(edits []edit, b, h *item) bool {
	had, has := bag{}, bag{}
	survives := true
	for _, e := range edits {
		had.add(partsOf(e.old)...)
		has.add(partsOf(e.new)...)
		survives = survives && (e.old == nil || e.new != nil && extends(e.new, e.old))
	}
	lost, gained := had.minus(has), has.minus(had)
	lostInput, gainedInput := b.unit.inputWords().minus(h.unit.inputWords()), h.unit.inputWords().minus(b.unit.inputWords())
	if len(lost)+len(gained) > 0 && lost.within(lostInput) && gained.within(gainedInput) {
		return true
	}
	// A value that the test took from elsewhere, such as a temporary folder, has no words to follow.
	inSubject := editsBetween(b.Subject, h.Subject)
	// The words of the inputs do not show an edit to a value, such as 1, that the test also uses elsewhere.
	if was, is := b.stepsBefore(), h.stepsBefore(); len(was) == len(is) {
		inSubject = append(inSubject, editsBetween(term.New(term.List, "", was...), term.New(term.List, "", is...))...)
	}
	sameSubstitution := func(e edit) bool {
		return slices.ContainsFunc(inSubject, e.equals) || e.old != nil && e.new != nil && uses(b, e.old) && uses(h, e.new) && !uses(h, e.old) && e.kind == replaced && !e.old.IsZero() && !e.new.IsZero()
	}
	if !slices.ContainsFunc(edits, func(e edit) bool { return !sameSubstitution(e) }) {
		return true
	}
	ownInputChanged := byRowInputs(b.unit) != byRowInputs(h.unit) || len(bag{}.add(h.outline().arguments()...).minus(bag{}.add(b.outline().arguments()...))) > 0
	printsMore := b.Subject.Op == term.Tuple && len(h.unit.Steps) > len(b.unit.Steps)
	return survives && (printsMore || len(gainedInput) > 0 && (gained.meets(gainedInput) || ownInputChanged))
}

func partsOf(t *term.Term) []*term.Term {
	switch {
	case t == nil || t.IsZero():
		return nil
	case t.Op == term.Field:
		return append(leaves(t), term.NewName("", t.Name))
	case t.Op == term.Select:
		return []*term.Term{term.NewName("", t.Name)}
	}
	return leaves(t)
}

// uses reports whether a value is among the inputs of a check.
func uses(i *item, value *term.Term) bool {
	if value.Op == term.Literal || value.Op == term.Name {
		return i.unit.feeds(value)
	}
	is := func(t *term.Term) bool { return t.Core == value.Core }
	steps := slices.DeleteFunc(i.notExpected(i.unit.Steps), is)
	return term.FindIn(is, append(steps, i.Subject)...) != nil
}

// stepsBefore returns the calls that lead up to a check, other than those that work on expected values.
func (i *item) stepsBefore() []*term.Term {
	return slices.DeleteFunc(i.notExpected(i.unit.Steps[:i.Step]), func(step *term.Term) bool {
		return step.Op != term.Call || step.Find(func(t *term.Term) bool { return t.Wanted || t == i.Want }) != nil
	})
}

// notExpected returns the steps that are no part of the check's expected value.
func (i *item) notExpected(steps []*term.Term) []*term.Term {
	expected := map[*term.Term]bool{}
	term.Walk(func(t *term.Term) bool { expected[t] = true; return true }, i.Want)
	return slices.DeleteFunc(slices.Clone(steps), func(step *term.Term) bool { return expected[step] })
}
