package check

import (
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer/term"
)

// An expectation is a call that a mock must receive, while its modifiers are being read.
type expectation struct {
	arguments, count *Check
}

// wildcard is the argument of an expectation that accepts anything.
const wildcard = "anything"

// accepts reports whether an expectation's argument accepts all that another does.
func accepts(looser, arg *term.Term) bool {
	_, name := looser.Callee()
	_, other := arg.Callee()
	ofType := wordSet("AnythingOfType IsType AssignableToTypeOf")
	return looser.Hash == arg.Hash || looser.Name == wildcard || ofType[name] && !ofType[other] && arg.Name != wildcard
}

// inOrder requires each of a mock's calls to come after the one before.
func (e *evaluator) inOrder(s site, calls []*term.Term) {
	for i := 1; i < len(calls); i++ {
		want := term.New(term.List, "after", term.NewName("", calls[i-1].Origin().Name))
		e.emit([]Claim{{Subject: term.NewName("", calls[i].Origin().Name), Aspect: Calls, Relation: term.Satisfies, Want: want}}, s.at, e.path)
	}
}

// callMock evaluates m.EXPECT().Method(…), m.On("Method", …), their modifiers
// and testify's assertions on calls, or returns nil. Generated mocks live in
// other packages, so these are known by their shape and not by an import.
func (e *evaluator) callMock(s site) *term.Term {
	if x := e.expected[s.receiver.Origin()]; x != nil {
		e.modify(x, s)
		return s.receiver
	}
	if _, name := s.receiver.Callee(); name == "EXPECT" {
		return e.expect(s, s.name, e.args(s), term.Equal)
	}
	named := map[string]int{"On": 1, "AssertCalled": 2, "AssertNotCalled": 2, "AssertNumberOfCalls": 2}[s.name]
	if named == 0 || len(s.Args) < named {
		return nil
	}
	method, ok := e.expr(s.Args[named-1]).Text()
	if !ok || !token.IsIdentifier(method) || !token.IsExported(method) && !e.file.Uses(func(p string) bool { return libraryOf(p) == testifyMock }) {
		return nil
	}
	args := e.args(s)[named:]
	if s.name == "AssertNumberOfCalls" && len(args) == 1 {
		e.emit([]Claim{{Subject: term.NewName("", method), Aspect: Calls, Relation: term.Equal, Want: args[0]}}, s.at, e.path)
		return term.Bool(true)
	}
	call := e.expect(s, method, args, term.Anything)
	x := e.expected[call]
	x.arguments.Not = s.name == "AssertNotCalled"
	// Only AssertExpectations, which is a check of its own, requires the call to be made.
	x.arguments.Incidental = s.name == "On"
	return call
}

func (e *evaluator) expect(s site, method string, args []*term.Term, once term.Relation) *term.Term {
	for i, arg := range args {
		switch pkg, name := arg.Callee(); {
		case libraryOf(pkg) == gomock && name == "Any", libraryOf(arg.Pkg) == testifyMock && arg.Name == "Anything":
			args[i] = term.NewName("", wildcard)
		case libraryOf(pkg) == gomock && name == "Eq" && len(arg.Args) == 2:
			args[i] = arg.Args[1]
		default:
			args[i] = e.escape(arg)
		}
	}
	subject := term.NewName("", method)
	want := term.New(term.Call, "", append([]*term.Term{subject}, args...)...)
	call := term.New(term.Unknown, method)
	e.expected[call] = &expectation{
		arguments: e.emit([]Claim{{Subject: subject, Relation: term.Called, Want: want}}, s.at, e.path),
		count:     e.emit([]Claim{{Subject: subject, Aspect: Calls, Relation: once, Want: term.Int(1)}}, s.at, e.path),
	}
	return call
}

func (e *evaluator) modify(x *expectation, s site) {
	args := e.args(s)
	times := func(relation term.Relation, not bool, n *term.Term) {
		x.count.Relation, x.count.Not, x.count.Want = relation, not, n
	}
	x.arguments.At, x.count.At = s.at, s.at
	switch {
	case s.name == "Once" || s.name == "Twice":
		times(term.Equal, false, term.Int(1+slices.Index([]string{"Once", "Twice"}, s.name)))
	case s.name == "AnyTimes" || s.name == "Maybe":
		times(term.Anything, false, term.Int(1))
		x.arguments.Incidental = true
	case s.name == "Times" && len(args) == 1:
		times(term.Equal, false, args[0])
	case s.name == "MinTimes" && len(args) == 1:
		times(term.Less, true, args[0])
	case s.name == "MaxTimes" && len(args) == 1:
		times(term.Greater, true, args[0])
	case s.name == "NotBefore" || s.name == "After" && len(args) == 1 && e.expected[args[0].Origin()] != nil:
		for _, earlier := range args {
			e.inOrder(s, []*term.Term{earlier, s.receiver})
		}
	default: // what the mock answers is an input
		for i, arg := range args {
			args[i] = e.escape(arg)
		}
		e.step(term.New(term.Call, "", append([]*term.Term{term.NewName("", s.name)}, args...)...))
	}
}

// expectChained reads a link of a hand-made fake's chain, as in db.ExpectExec(q).WithArgs(1).WillReturnRows(rows),
// and returns the arguments that are inputs. What the fake must be asked is none.
func (e *evaluator) expectChained(s site, fun *term.Term, args []*term.Term) []*term.Term {
	if fun.Op != term.Select || len(args) == 0 {
		return args
	}
	asked := 0
	if startsWithWord(fun.Name, "Expect") && args[0].Rank < term.Observed && !s.statement {
		asked = 1
	}
	for link := fun.Args[0].Origin(); startsWithWord(fun.Name, "With") && link.Op == term.Call && link.Args[0].Op == term.Select; link = link.Args[0].Args[0].Origin() {
		if startsWithWord(link.Args[0].Name, "Expect") {
			asked = len(args)
		}
	}
	if asked > 0 {
		want := slices.Clone(args[:asked])
		for i, arg := range want {
			if _, name := arg.Callee(); name == "AnyArg" {
				want[i] = term.NewName("", wildcard)
			}
		}
		e.emit([]Claim{{Subject: term.NewName("", fun.Name), Relation: term.Called, Want: term.New(term.List, "", want...)}}, s.at, e.path)
	}
	return args[asked:]
}
