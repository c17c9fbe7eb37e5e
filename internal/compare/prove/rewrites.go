package prove

import (
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
)

// A Rewrite is a step that a proof may take, with the reason why it loses nothing.
// Each has a case on either side of its edge in rewrites_test.go.
type Rewrite struct{ Name, Why string }

// Rewrites lists them all.
var Rewrites []*Rewrite

func rewrite(name, why string) *Rewrite {
	Rewrites = append(Rewrites, &Rewrite{name, why})
	return Rewrites[len(Rewrites)-1]
}

// The rewrites of names and values.
var (
	moved         = rewrite("moved", "the name stands for the same object in another package")
	renamed       = rewrite("renamed", "the old object is gone, and the new one came in this change")
	equalConstant = rewrite("equal-constant", "the constant is declared with that very value")
	zeroValue     = rewrite("zero-value", "both are the zero value")
	wrapper       = rewrite("wrapper", "the one function or accessor does nothing but return the other")
	conversion    = rewrite("conversion", "the conversion keeps every value apart")
	getter        = rewrite("getter", "a generated getter returns the field of its name")
	promoted      = rewrite("promoted", "a field of an embedded struct is a field of the struct around it")
	asWritten     = rewrite("as-written", "the field was given that very value by the test")
	inferredTypes = rewrite("inferred-types", "the compiler infers the type arguments")
	sameDocument  = rewrite("same-document", "the two texts decode to the same JSON value")
	movedFile     = rewrite("moved-file", "the path names the same file, after the file or the test moved")
	anyOrder      = rewrite("any-order", "the relation ignores the order of the elements")
	newSignature  = rewrite("new-signature", "the function's parameters changed, and the other arguments are kept")
	packed        = rewrite("packed", "parameters became the fields of a new struct, and each keeps its value")
	newType       = rewrite("new-type", "the value's type changed, and the old constants are all kept in it")
)

// The rewrites of subjects and claims.
var (
	newResult      = rewrite("new-result", "the function gained or lost a result, and the same one is checked")
	newAPI         = rewrite("new-api", "the old way to the value is gone or has another type, and the new way came with it")
	newField       = rewrite("new-field", "the comparison ignores only fields that the base's type did not have")
	newContainer   = rewrite("new-container", "a map or slice became a type whose methods give its length and elements")
	typeChecked    = rewrite("type-checked", "the base compared with ==, so the compiler and not the check saw to the type")
	unwrapped      = rewrite("unwrapped", "errors.As finds what the type assertion did")
	standardForm   = rewrite("standard-form", "the standard library has both ways to read that value")
	collected      = rewrite("collected", "a loop gathers each element, in order, and does nothing else to them")
	handedOver     = rewrite("handed-over", "the channel is the test's own, and that value is the only one sent on it")
	lessNormalised = rewrite("less-normalised", "the result is compared as it is, where it was first trimmed or the like")
	eitherWay      = rewrite("either-way", "each arm of the branch gives the same subject")
	wholeValue     = rewrite("whole-value", "the whole value is compared, and its part is what was expected")
	oneOf          = rewrite("one-of", "to be in a list that is written out is to equal one of its elements")
	sameInstant    = rewrite("same-instant", "times that are equal in one zone are no time apart")
	foundByKey     = rewrite("found-by-key", "a look-up that gives something has found its key")
	typeOfValue    = rewrite("type-of-value", "to equal a constant, a value must have its type")
	noElement      = rewrite("no-element", "a list lacks a value just when each element is another")
	sortedAnyway   = rewrite("sorted-anyway", "the base sorted the result first, so it did not check the order either")
	ownRecord      = rewrite("own-record", "a variable in which the test records what happens became a new field of a type of its own")
	inRange        = rewrite("in-range", "a loop checks each place in a range, and the old place is one of them")
	newOption      = rewrite("new-option", "a helper's option came with the change, and nothing in the test turns it on")
	reachedInto    = rewrite("reached-into", "a check of a part shows that the whole is not nil")
)

// The rewrites that leave a note, since the inputs changed too.
var (
	readOffSetUp = rewrite("read-off-set-up", "the expected value is one that the test itself gives to the code")
	substitution = rewrite("substitution", "one substitution runs through an input and its expected value")
	extension    = rewrite("extension", "an input is extended, and all that was expected still is")
	countInStep  = rewrite("count-in-step", "the expected count grows by as much as the input does")
)

// The rewrites of conditions.
var (
	trueOfRow    = rewrite("true-of-row", "the condition holds for the row as it is written")
	withItsCall  = rewrite("with-its-call", "a no-error check runs whenever its call does")
	sameBranch   = rewrite("same-branch", "the branch is written as before, and only looks at the set-up")
	polls        = rewrite("polls", "a loop that runs until a deadline is entered at least once")
	forEach      = rewrite("for-each", "a check of each element has always needed there to be one")
	virtualTime  = rewrite("virtual-time", "after synctest.Wait, nothing more can happen until time is moved on")
	otherRequest = rewrite("other-request", "a stub only learned to answer one more request")
)

// A termRewrite restates two terms as a simpler pair, or returns nil.
type termRewrite struct {
	*Rewrite
	apply func(a *attempt, old, current *term.Term) (was, is *term.Term)
}

// A claimRewrite restates the head's claim in the terms of the base's.
type claimRewrite struct {
	*Rewrite
	apply func(a *attempt, old, current check.Claim) (check.Claim, bool)
}

var (
	valueRewrites, subjectRewrites []termRewrite
	claimRewrites                  []claimRewrite
)

// The tables are filled in here because their functions lead back to them. The cheap rows come first.
func init() {
	valueRewrites = []termRewrite{
		{zeroValue, (*attempt).bothZero},
		{asWritten, (*attempt).asWritten},
		{getter, (*attempt).dropGetters},
		{promoted, (*attempt).dropEmbedded},
		{sameDocument, (*attempt).sameJSON},
		{movedFile, (*attempt).sameFile},
		{equalConstant, (*attempt).resolveConstants},
		{conversion, (*attempt).dropConstantConversion},
		{wrapper, (*attempt).unfoldHead},
		{wrapper, (*attempt).unfoldBase},
		{newResult, (*attempt).sameResult},
		{newType, (*attempt).keepConstants},
	}
	subjectRewrites = []termRewrite{
		{newResult, (*attempt).sameResult},
		{conversion, (*attempt).dropResultConversion},
		{standardForm, (*attempt).standardForms},
		{collected, (*attempt).dropCollecting},
		{getter, (*attempt).dropGetters},
		{promoted, (*attempt).dropEmbedded},
		{collected, (*attempt).dropIterating},
		{handedOver, (*attempt).dropChannels},
		{ownRecord, (*attempt).recordsInField},
		{lessNormalised, (*attempt).dropNormaliser},
		{eitherWay, (*attempt).joinArms},
		{equalConstant, (*attempt).resolveConstants},
		{wrapper, (*attempt).unfoldHead},
		{wrapper, (*attempt).unfoldSubject},
		{newAPI, (*attempt).reshape},
	}
	claimRewrites = []claimRewrite{
		{wholeValue, (*attempt).project},
		{sameInstant, (*attempt).dropZones},
		{foundByKey, (*attempt).findsKey},
		{typeOfValue, (*attempt).pinsType},
		{noElement, (*attempt).ofEachElement},
		{sortedAnyway, (*attempt).sortsToo},
		{reachedInto, (*attempt).reachInto},
		{newOption, (*attempt).dropNewOptions},
		{newContainer, (*attempt).asBuiltIn},
		{wrapper, (*attempt).unfoldClaim},
	}
}

// A chain of wrappers is followed this far, which also ends one that leads back to itself.
const maxRewrites = 6

// rewritten reports whether some rewrite turns two terms into a pair that is the same.
func (a *attempt) rewritten(old, current *term.Term, rewrites []termRewrite, same func(old, current *term.Term) bool) bool {
	if a.unfolded == maxRewrites {
		return false
	}
	a.unfolded++
	defer func() { a.unfolded-- }()
	for _, r := range rewrites {
		proved := a.try(func() bool {
			was, is := r.apply(a, old, current)
			return was != nil && is != nil && same(was, is) && a.use(r.Rewrite)
		})
		if proved {
			return true
		}
	}
	return false
}
