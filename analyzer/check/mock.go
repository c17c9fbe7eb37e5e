package check

import (
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer/term"
)

// An expectation is a call that a mock must receive, while its modifiers are being read.
type expectation struct {
	arguments   *Check
	count, most *Check     // most is there only while the count has two bounds
	min, max    *term.Term // of the number of calls; max is nil if there is none
	optional    bool       // testify's Maybe, which no count undoes
	verified    bool       // its mock asserts its expectations when the test ends
}

// wildcard is the argument of an expectation that accepts anything.
const wildcard = "anything"

var typeMatchers = wordSet("AnythingOfType IsType AssignableToTypeOf")

// acceptsAsMuch reports whether an expectation's argument accepts all that another does.
func acceptsAsMuch(looser, arg *term.Term) bool {
	if looser.Hash == arg.Hash || looser.Name == wildcard {
		return true
	}
	// A value, or a function of one, has one type. That is the type that was asked for, or the mock would refuse the call.
	pkg, name := looser.Callee()
	otherPkg, other := arg.Callee()
	hasOneType := arg.Name != wildcard && (!IsTestLibrary(otherPkg) || other == "MatchedBy")
	return IsTestLibrary(pkg) && typeMatchers[name] && hasOneType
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
	if x := e.expected[s.receiver.Origin()]; x != nil && s.name != "On" {
		e.modify(x, s)
		return s.receiver
	}
	if _, name := s.receiver.Callee(); name == "EXPECT" {
		call := e.expect(s, s.name, e.args(s))
		if x := e.expected[call]; !e.isMockery(s.receiver.Args[0]) { // gomock means exactly once
			x.max = x.min
			e.recount(x, s)
		}
		return call
	}
	e.verified = e.verified || s.name == "AssertExpectations"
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
		e.emit([]Claim{{Subject: mockMethod(s, method), Aspect: Calls, Relation: term.Equal, Want: args[0]}}, s.at, e.path)
		return term.Bool(true)
	}
	call := e.expect(s, method, args)
	x := e.expected[call]
	if s.name != "On" {
		x.arguments.Not, x.count.Relation = s.name == "AssertNotCalled", term.Anything
		return call
	}
	// A stub becomes a check once its mock is verified, as one that was made with the test's handle is.
	earlier := e.expected[s.receiver.Origin()]
	x.verified = madeWithHandle(s.receiver) || earlier != nil && earlier.verified
	e.atEnd = append(e.atEnd, func() {
		if !x.verified && !e.verified {
			x.arguments.Incidental, x.count.Incidental = true, x.max == nil
		}
	})
	return call
}

func madeWithHandle(mock *term.Term) bool {
	origin := mock.Origin()
	return origin.Op == term.Call && slices.ContainsFunc(origin.Args[1:], isHandle)
}

// isMockery reports whether the EXPECT method of a mock is sure to be testify's and not gomock's, whose mocks are made from a controller.
func (e *evaluator) isMockery(method *term.Term) bool {
	uses := func(l library) bool { return e.file.Uses(func(p string) bool { return libraryOf(p) == l }) }
	return !uses(gomock) && (uses(testifyMock) || method.Op == term.Select && madeWithHandle(method.Args[0]))
}

// mockMethod names a method, and keeps the variable of the mock that it is expected of.
func mockMethod(s site, method string) *term.Term {
	subject, mock := term.NewName("", method), s.receiver
	if _, name := mock.Callee(); name == "EXPECT" && mock.Args[0].Op == term.Select {
		mock = mock.Args[0].Args[0]
	}
	for mock.Var == "" && mock.Op == term.After {
		mock = mock.Args[0]
	}
	subject.Var = mock.Var
	return subject
}

// expect requires a call with those arguments, at least once.
func (e *evaluator) expect(s site, method string, args []*term.Term) *term.Term {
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
	subject := mockMethod(s, method)
	want := term.New(term.Call, "", append([]*term.Term{subject}, args...)...)
	call := term.New(term.Unknown, method)
	e.expected[call] = &expectation{
		arguments: e.emit([]Claim{{Subject: subject, Relation: term.Called, Want: want}}, s.at, e.path),
		count:     e.emit([]Claim{{Subject: subject, Aspect: Calls, Not: true, Relation: term.Less, Want: term.Int(1)}}, s.at, e.path),
		min:       term.Int(1),
	}
	return call
}

func (e *evaluator) modify(x *expectation, s site) {
	args := e.args(s)
	x.arguments.At, x.count.At = s.at, s.at
	defer e.recount(x, s)
	isDefault := func(bound *term.Term) bool { return bound != nil && bound.Hash == term.Int(1).Hash }
	switch {
	case s.name == "Once" || s.name == "Twice":
		x.min = term.Int(1 + slices.Index([]string{"Once", "Twice"}, s.name))
		x.max = x.min
	case s.name == "Times" && len(args) == 1:
		x.min, x.max = args[0], args[0]
	case s.name == "AnyTimes" || s.name == "Unset":
		x.min, x.max = term.Int(0), nil
	case s.name == "Maybe":
		x.optional = true
	case s.name == "MinTimes" && len(args) == 1:
		if x.min = args[0]; isDefault(x.max) {
			x.max = nil
		}
	case s.name == "MaxTimes" && len(args) == 1:
		if x.max = args[0]; isDefault(x.min) {
			x.min = term.Int(0)
		}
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

// recount makes an expectation's checks say what its bounds now are.
func (e *evaluator) recount(x *expectation, s site) {
	say := func(c *Check, not bool, relation term.Relation, n *term.Term) {
		c.Not, c.Relation, c.Want = not, relation, n
	}
	if x.most != nil {
		say(x.most, false, term.Anything, term.Int(1))
	}
	if x.optional {
		x.min = term.Int(0)
	}
	x.arguments.Incidental = x.min.IsZero() && (x.max == nil || x.optional)
	switch {
	case x.max == nil && x.min.IsZero():
		say(x.count, false, term.Anything, term.Int(1))
	case x.max == nil:
		say(x.count, true, term.Less, x.min)
	case x.max.Hash == x.min.Hash:
		say(x.count, false, term.Equal, x.min)
	case x.min.IsZero():
		say(x.count, true, term.Greater, x.max)
	default:
		say(x.count, true, term.Less, x.min)
		if x.most == nil {
			x.most = e.emit([]Claim{x.count.Claim}, s.at, e.path)
		}
		say(x.most, true, term.Greater, x.max)
	}
}

// expectChained reads a link of a hand-made fake's chain, as in db.ExpectExec(q).WithArgs(1).WillReturnRows(rows),
// and returns the arguments that are inputs. What the fake must be asked is none.
func (e *evaluator) expectChained(s site, fun *term.Term, args []*term.Term) []*term.Term {
	if fun.Op != term.Select || len(args) == 0 {
		return args
	}
	asked := 0
	if startsWithWord(fun.Name, "Expect") && args[0].Find(isOwnCode) == nil && !s.statement {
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
