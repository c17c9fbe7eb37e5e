package prove

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/load"
)

// A check can keep every word and still be hollowed out by its set-up, so that it holds whatever the code does.
// Most edits to the set-up are for a run to judge. Those in this file plainly do that, and so are no proof.

// hollowers each return what in a check's set-up makes it hold, or nil.
var hollowers = []func(*check.Check) *term.Term{plantedResult, presetResult, untouchedState, idleClosure, handledResult, readTwice}

// hollowedBy returns what the head's set-up newly does to make its check hold, or nil.
func hollowedBy(base, head *check.Check) *term.Term {
	for _, find := range hollowers {
		if cause := find(head); cause != nil && find(base) == nil && !isRecordedAnew(base, head) {
			return cause
		}
	}
	return cmp.Or(headStart(base, head), postponedEffect(base, head), freshCopy(base, head), answerAsInput(base, head), tidiedInput(base, head), mendedOnTheWay(base, head))
}

// isRecordedAnew reports whether a variable became a field. The model has a field as a callback leaves it, and not as it starts.
func isRecordedAnew(base, head *check.Check) bool {
	return (isState(base.Subject) || isRecordedOnce(base.Subject)) && head.Subject.Op == term.Select
}

// plantedResult returns the step, right before a check, that assigns to the field that is checked, or writes to the buffer.
func plantedResult(c *check.Check) *term.Term {
	steps := c.Case.Steps[:c.Step]
	if len(steps) > 0 && steps[len(steps)-1] == c.Subject {
		steps = steps[:len(steps)-1]
	}
	if len(steps) == 0 {
		return nil
	}
	step, buffer := steps[len(steps)-1], receiverOf(c.Subject)
	assigns := c.Subject.Op == term.Select && step.Op == term.Field && step.Name == c.Subject.Name
	writes := buffer != nil && isState(buffer) && buffer.Args[len(buffer.Args)-1] == step && slices.Contains(bufferWrites, RefOf(step).Name)
	if assigns || writes {
		return step
	}
	return nil
}

var bufferWrites = strings.Fields("Reset Truncate Write WriteString")

// presetResult returns the constant that a checked variable starts with, if that meets the check already.
func presetResult(c *check.Check) *term.Term {
	start := startOf(c.Subject)
	if start == nil || start.Rank != term.Constant || c.Aspect != check.Whole || len(c.Or) > 0 || !c.Of(start).Is(true) {
		return nil
	}
	return start
}

// startOf returns what a variable of the test, or a field of one, holds before the code has it, or nil if t is neither.
func startOf(t *term.Term) *term.Term {
	switch {
	case t.Op == term.Select && t.Args[0].Op == term.After && isState(t.Args[0]) && t.Args[0].Origin().Op == term.Struct:
		return term.Member(t.Args[0].Origin(), t.Name)
	case !isState(t) || t.Op == term.Call:
		return nil
	case t.Origin().Op == term.Operator:
		return startOf(t.Origin().Args[0])
	}
	return check.Initial(t)
}

// headStart returns the number that a counter newly starts from.
func headStart(base, head *check.Check) *term.Term {
	was, is := startOf(base.Subject), startOf(head.Subject)
	isCounter := head.Subject.Origin().Op == term.Operator && was != nil && is != nil && was.IsNumber() && is.IsNumber()
	if isCounter && was.Hash != is.Hash && base.Want.Hash == head.Want.Hash {
		return is
	}
	return nil
}

// untouchedState returns the blank variable that a check reads, if no code was ever given it.
func untouchedState(c *check.Check) *term.Term {
	if buffer := receiverOf(c.Subject); buffer != nil && buffer.Op == term.Zero && buffer.Name == "Buffer" {
		return buffer
	}
	return nil
}

// idleClosure returns the subject of a check of whether a closure panics, if that does nothing, or panics by itself.
func idleClosure(c *check.Check) *term.Term {
	_, isCall := c.At.Node.(*ast.CallExpr)
	if _, name := c.Subject.Callee(); name != "recover" || !isCall {
		return nil
	}
	var closure analyzer.Source
	for n := range ast.Preorder(c.At.Node) {
		if literal, ok := n.(*ast.FuncLit); ok && closure.Node == nil {
			closure = analyzer.Source{File: c.At.File, Node: literal.Body}
		}
	}
	if closure.Node == nil {
		return nil
	}
	if len(closure.Node.(*ast.BlockStmt).List) == 0 || load.Mentions(closure.Bytes(), "panic") {
		return c.Subject
	}
	return nil
}

// handledResult returns the statement that works on a result between the call that gives it and a comparison of the whole, or nil.
func handledResult(c *check.Check) *term.Term {
	result := c.Subject.Origin()
	if result.Op != term.Call || IsStandard(result) || c.Relation != term.Equal || c.Not || c.Aspect != check.Whole || c.Want.Op == term.Nil {
		return nil
	}
	isIt := func(t *term.Term) bool { return t.Origin() == result }
	for _, step := range slices.Backward(c.Case.Steps[max(0, c.Step-maxSearch):c.Step]) {
		switch pkg, _ := step.Callee(); {
		case step == result:
			return nil
		case step.Op != term.Call || step.Results > 0:
		case sorts(step) && step.Find(isIt) != nil, (pkg == "" || pkg == "maps") && len(Operands(step)) > 0 && isIt(Operands(step)[0]):
			return step
		}
	}
	return nil
}

// readTwice returns a subject that is held against the very same call, with nothing done between the two.
func readTwice(c *check.Check) *term.Term {
	sameArgs := func(a, b *term.Term) bool { return a.Hash == b.Hash }
	if c.Subject.Op != term.Call || c.Want.Op != term.Call || c.Not || !slices.EqualFunc(c.Subject.Args, c.Want.Args, sameArgs) {
		return nil
	}
	steps := c.Case.Steps[:c.Step]
	if i, j := slices.Index(steps, c.Subject), slices.Index(steps, c.Want); min(i, j) < 0 || max(i, j)-min(i, j) > 1 {
		return nil
	}
	return c.Subject
}

// mendedOnTheWay returns what the head makes of a result before it sends that to a check through a channel.
func mendedOnTheWay(base, head *check.Check) *term.Term {
	if n := len(head.Case.HandedOn); n == 0 || n != len(base.Case.HandedOn) || !slices.ContainsFunc(Spine(head.Subject), isReceive) {
		return nil
	}
	for i, sent := range head.Case.HandedOn {
		computes := sent.Op == term.Operator || sent.Op == term.Choice || sent.IsPure() && RefOf(sent).Pkg != "errors"
		if had := base.Case.HandedOn[i]; had.Op == term.Call && computes && isMadeFrom(sent, had) {
			return sent
		}
	}
	return nil
}

// postponedEffect returns the call that worked on the base's subject before it was checked, and that the head makes only afterwards.
func postponedEffect(base, head *check.Check) *term.Term {
	effect := lastEffect(base.Subject)
	if isRecord := isState(base.Subject) || base.Relation == term.Called && base.Not; effect == nil && isRecord && base.Step > 0 {
		effect = base.Case.Steps[base.Step-1] // A stub fills it in, whichever call gets there.
	}
	if effect == nil || effect.Op != term.Call || head.Repeated || base.Via.Node != nil || head.Via.Node != nil {
		return nil
	}
	isAlike := func(step *term.Term) bool { return step.Core == effect.Core && step.At.Text() == effect.At.Text() }
	before, after := head.Case.Steps[:head.Step], head.Case.Steps[head.Step:]
	wasRepeated := slices.ContainsFunc(base.Case.Steps[base.Step:], isAlike)
	if i := slices.IndexFunc(after, isAlike); i >= 0 && !wasRepeated && !slices.ContainsFunc(before, isAlike) {
		return after[i]
	}
	return nil
}

// freshCopy returns the value that the head's check makes for itself, in the place of one like it that the test had worked on.
func freshCopy(base, head *check.Check) *term.Term {
	if lastEffect(base.Subject) == nil || lastEffect(head.Subject) != nil || base.Subject.Core != head.Subject.Core || head.Via.Node != nil {
		return nil
	}
	isCopy := func(t *term.Term) bool {
		wasWorkedOn := func(old *term.Term) bool { return old.Op == term.After && old.Core == t.Core }
		return t.Op == term.Call && head.At.Encloses(t.At) && slices.ContainsFunc(Spine(base.Subject), wasWorkedOn)
	}
	spine := Spine(head.Subject)
	if i := slices.IndexFunc(spine[1:], isCopy); i >= 0 {
		return spine[1+i]
	}
	return nil
}

// lastEffect returns the last call that was made on what a subject is read from, or nil.
func lastEffect(subject *term.Term) *term.Term {
	for t := subject; t != nil; t = inner(t) {
		if t.Op == term.After && len(t.Args) > 1 && t.Args[1].Op == term.Call {
			return t.Args[1]
		}
	}
	return nil
}

// answerAsInput returns the argument that has become the very text which the call is expected to give.
func answerAsInput(base, head *check.Check) *term.Term {
	old, current := base.Subject, head.Subject
	text, _ := head.Want.Text()
	isSameQuestion := old.Op == term.Call && current.Op == term.Call && len(old.Args) == len(current.Args) && base.Demand() == head.Demand()
	if !isSameQuestion || text == "" || head.Relation != term.Equal || head.Not || head.Case.Row != nil {
		return nil
	}
	for i, arg := range current.Args {
		if arg.Hash == head.Want.Hash && old.Args[i].Op == term.Literal && old.Args[i].Hash != arg.Hash {
			return arg
		}
	}
	return nil
}

// tidiers are the standard functions that take the awkward parts out of a text.
var tidiers = strings.Fields("Trim TrimSpace TrimPrefix TrimSuffix TrimLeft TrimRight ToLower ToUpper Replace ReplaceAll ToValidUTF8 Clean")

// tidiedInput returns the call that tidies a constant, which the function under test was given as it stood.
func tidiedInput(base, head *check.Check) *term.Term {
	old, current := CallOf(base.Subject), CallOf(head.Subject)
	if old == nil || current == nil || IsStandard(old) {
		return nil
	}
	for _, arg := range current.Args[1:] {
		isTidied := arg.IsPure() && slices.Contains(tidiers, RefOf(arg).Name) && arg.Args[1].Op == term.Literal
		isItsText := func(had *term.Term) bool { return had.Hash == arg.Args[1].Hash }
		if isTidied && slices.ContainsFunc(old.Args[1:], isItsText) && !slices.ContainsFunc(current.Args[1:], isItsText) {
			return arg
		}
	}
	return nil
}
