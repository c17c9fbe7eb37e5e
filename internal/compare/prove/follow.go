package prove

import (
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// A shift is how the inputs of a case, and of those around it, changed.
type shift struct {
	lost, gained Words
	// growth holds by how much each list of inputs, or the number of calls to each function, grew.
	growth map[int]bool
}

func (p *Prover) shiftBetween(base, head *check.Case) *shift {
	key := [2]*check.Case{base, head}
	if p.shifts[key] == nil {
		had, has := p.tallyOf(base), p.tallyOf(head)
		s := &shift{lost: had.words.Minus(has.words), gained: has.words.Minus(had.words), growth: map[int]bool{}}
		for kind, n := range has.sizes {
			s.growth[n-had.sizes[kind]] = s.growth[n-had.sizes[kind]] || had.sizes[kind] > 0
		}
		p.shifts[key] = s
	}
	return p.shifts[key]
}

// A tally counts a case's inputs.
type tally struct {
	words Words
	sizes map[string]int // the calls to each function, and the elements of each list and map
}

func (p *Prover) tallyOf(c *check.Case) tally {
	own := p.Inputs(c)
	if own.tally != nil {
		return *own.tally
	}
	t := tally{Words{}, map[string]int{}}
	own.tally = &t
	for ; c != nil; c = c.Parent {
		in := p.Inputs(c)
		t.words.Add(in.whole...)
		for _, field := range in.fields {
			t.words[field]++
		}
		for part := range in.terms {
			switch {
			case part.Op == term.Call && !part.IsPure():
				t.sizes[RefOf(part).Name]++
				t.words[RefOf(part).Name]++
			case part.Op == term.List || part.Op == term.Map:
				t.sizes["[]"+part.Var] += len(part.Args)
			}
		}
	}
	return t
}

// followsInputs reports whether an expected value got the substitution that the inputs got, or only grew as they did.
func (a *attempt) followsInputs(differences []Difference) bool {
	isAllowList := a.claim.Subject != nil && a.claim.Subject.IsComposite() // that the result must lie within
	if a.strict || a.base.Case == nil || a.head.Case == nil || isAllowList {
		return false
	}
	if a.followsFile(differences) {
		return a.use(extension)
	}
	if a.hasSameInputs() {
		return false
	}
	had, has, survives := Words{}, Words{}, true
	for _, d := range differences {
		if isFlag(d.Old) || isFlag(d.New) && d.Old != nil || a.wasLeftOut(d) { // A flag that flips makes it another case.
			return false
		}
		had.Add(partsOf(d.Old)...)
		has.Add(partsOf(d.New)...)
		survives = survives && (d.Old == nil || d.New != nil && Extends(d.New, d.Old))
	}
	lost, gained, inputs := had.Minus(has), has.Minus(had), a.shiftBetween(a.base.Case, a.head.Case)
	switch {
	case len(lost) > 0 && len(gained) > 0 && !isShuffled(differences) && lost.Within(inputs.lost) && gained.Within(inputs.gained):
		return a.use(substitution)
	case survives && len(inputs.gained) > 0 && (gained.Meets(inputs.gained) || a.gainsArgument()):
		return a.use(extension)
	case !slices.ContainsFunc(differences, func(d Difference) bool { return !isScaled(d, inputs.gained) }):
		return a.use(substitution)
	case survives && a.base.Subject.Op == term.Tuple && len(a.head.Subject.Args) > len(a.base.Subject.Args): // an example prints more
		return a.use(extension)
	case len(differences) == 1 && len(inputs.lost) == 0 && a.growsBy(growthOf(differences[0]), inputs):
		return a.use(countInStep)
	}
	return false
}

// hasSameInputs reports whether nothing differs that can have led to the subject: what is edited comes later, or stands alone.
func (a *attempt) hasSameInputs() bool {
	reach := func(c *check.Check) uint64 {
		h := a.reachOf(c.Case)[c.Step]
		for around := c.Case.Parent; around != nil; around = around.Parent {
			h += a.reachOf(around)[len(around.Steps)]
		}
		return h
	}
	subject := a.base.Subject
	isInSight := !subject.HasFunc && subject.Op != term.Name && !a.base.Callback // A mock's method, for one, is asked later.
	return isInSight && subject.Hash == a.head.Subject.Hash && reach(a.base) == reach(a.head)
}

// reachOf hashes, for each number of a case's steps, those among them that can have an effect on a later check.
func (p *Prover) reachOf(c *check.Case) []uint64 {
	if p.reaches[c] == nil {
		sums := make([]uint64, 1, len(c.Steps)+1)
		for i, step := range c.Steps {
			h := step.Hash
			isShared := func(t *term.Term) bool { return t.Op == term.After || t.Rank == term.Observed }
			standsAlone := step.Op == term.Call && step.Results > 0 && !step.IsError && !slices.ContainsFunc(Operands(step), isShared)
			switch {
			case step.HasFunc: // whose body the hash does not cover
				h = term.Mix(h, c.Root().Decl.TextHash()+c.At.TextHash())
			case standsAlone: // it counts where its result is used
				h = 0
			}
			sums = append(sums, sums[i]+h)
		}
		p.reaches[c] = sums
	}
	return p.reaches[c]
}

// wasLeftOut reports whether an expected list gains a text that was an input already, and is given no more often.
func (a *attempt) wasLeftOut(d Difference) bool {
	if d.Old != nil || d.New.Op != term.Literal || d.New.IsNumber() || isFlag(d.New) || d.New.IsZero() {
		return false
	}
	return a.Feeds(a.base.Case, d.New) && !(Words{}).Add(d.New).Meets(a.shiftBetween(a.base.Case, a.head.Case).gained)
}

// isShuffled reports whether a constant that leaves one place of an expected value comes to another.
func isShuffled(differences []Difference) bool {
	left := map[uint64]bool{}
	for _, d := range differences {
		if d.Old != nil && d.New != nil && d.Old.Op == term.Literal {
			left[d.Old.Hash] = true
		}
	}
	return slices.ContainsFunc(differences, func(d Difference) bool { return d.Old != nil && d.New != nil && left[d.New.Hash] })
}

// growsBy reports whether an input has that many more elements, is made that many more times, or is built by that many more calls.
func (a *attempt) growsBy(n int, inputs *shift) bool {
	calls := func(subject *term.Term) (count int) {
		term.Walk(func(t *term.Term) bool {
			if t.Op == term.Call && slices.ContainsFunc(t.Args[1:], func(arg *term.Term) bool { return arg.Op == term.Literal }) {
				count++
			}
			return true
		}, subject)
		return count
	}
	isFed := len(a.Inputs(a.base.Case).Values) > 0 && (isState(a.base.Subject) || a.base.Subject.Rank == term.Observed && !IsStandard(a.base.Subject))
	return n > 0 && isFed && (inputs.growth[n] || calls(a.head.Subject)-calls(a.base.Subject) == n)
}

// isScaled reports whether a number is now written as itself times a factor that the inputs gained too, as a unit of time is.
func isScaled(d Difference, gained Words) bool {
	if d.Old == nil || d.New == nil || !d.Old.IsNumber() || !d.New.IsNumber() || len(d.New.Args) != 2 {
		return false
	}
	factor := d.New.Args[1]
	return d.New.Args[0].Hash == d.Old.Hash && term.Binary(token.MUL, d.Old, factor).Hash == d.New.Hash && Words{}.Add(factor).Within(gained)
}

func isFlag(t *term.Term) bool {
	if t == nil {
		return false
	}
	_, is := t.Truth()
	return is
}

// gainsArgument reports whether the function under test is itself given all that it was, and more.
func (a *attempt) gainsArgument() bool {
	old, current := CallOf(a.base.Subject), CallOf(a.head.Subject)
	if old == nil || current == nil || a.objects.Resigned(RefOf(old)) {
		return false
	}
	had, has := Words{}.Add(Leaves(Operands(old)...)...), Words{}.Add(Leaves(Operands(current)...)...)
	return len(has.Minus(had)) > 0 && len(had.Minus(has)) == 0
}

// growthOf returns by how much an expected count grew, or 0.
func growthOf(d Difference) int {
	if d.Old == nil || d.New == nil {
		return 0
	}
	old, wasCount := d.Old.Integer()
	current, isCount := d.New.Integer()
	if !wasCount || !isCount || old <= 0 {
		return 0
	}
	return current - old
}

func partsOf(t *term.Term) []*term.Term {
	switch {
	case t == nil:
		return nil
	case t.Op == term.Field:
		return append(slices.DeleteFunc(Leaves(t), isFlag), term.NewName("", t.Name))
	case t.Op == term.Select:
		return []*term.Term{term.NewName("", t.Name)}
	}
	parts := Leaves(t)
	term.Walk(func(part *term.Term) bool {
		if part.Op == term.Call && !part.IsPure() && part.Rank == term.Observed {
			parts = append(parts, term.NewName("", RefOf(part).Name))
		}
		return part.Op != term.Literal
	}, t)
	return parts
}
