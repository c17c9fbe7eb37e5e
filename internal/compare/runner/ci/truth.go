package ci

import (
	"strconv"
)

// The value of a condition, in a shell or on a forge, is a text. One that only a run could tell is unresolved.

// routine is the value of a fact that workflows test in order to save work on
// forks, drafts and changes to docs. Whatever is asked of it holds.
const routine = unresolvedMark + "routine›"

func truthy(value string) bool { return value != "" && value != "false" && value != "0" }

// holds returns how often a condition with the given value lets a command run.
func holds(value string) When {
	switch {
	case value != routine && IsUnresolved(value):
		return Sometimes
	case truthy(value):
		return Always
	}
	return Never
}

// apply tests two values, unless either is known only at run time.
func apply(test func(x, y string) bool, x, y string) string {
	switch {
	case x == routine || y == routine:
		return routine
	case IsUnresolved(x + y):
		return unresolvedMark
	}
	return strconv.FormatBool(test(x, y))
}

func negate(value string) string {
	return apply(func(x, _ string) bool { return !truthy(x) }, value, "")
}

// and returns the operand that holds less often. A routine one is kept, so that it is still seen as an exception.
func and(x, y string) string {
	isLessOften := holds(x) < Always && holds(x) <= holds(y)
	if isLessOften || x == routine && y == "true" {
		return x
	}
	return y
}

// or returns the operand that holds more often.
func or(x, y string) string {
	if holds(x) == Always || holds(x) == Sometimes && !isAny(y, "true", routine) {
		return x
	}
	return y
}
