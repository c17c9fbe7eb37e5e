package ci

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

func (sh *shell) ifClause(c *syntax.IfClause, decides bool) {
	if len(c.Cond) == 0 { // else
		sh.list(c.Then, decides)
		return
	}
	test := c.Cond[len(c.Cond)-1]
	condition := sh.textOf(test)
	first := len(sh.commands)
	for _, s := range c.Cond {
		// Most conditions record nothing, and searching the branches for an exit is costly.
		counts := sh.isInert(s.Cmd) && len(sh.floorsIn(s)) == 0 || sh.fails(&syntax.IfClause{Then: c.Then, Else: c.Else}, 0)
		sh.under(Always, "", unless(counts, onlyCondition), func() { sh.statement(plain(s), true) })
	}
	outcome := sh.condition(test)
	then, otherwise := holds(outcome), holds(negate(outcome))
	start := len(sh.commands)
	sh.branch(then, "if "+condition, func() { sh.list(c.Then, decides) })
	middle := len(sh.commands)
	if c.Else != nil {
		sh.branch(otherwise, "unless "+condition, func() { sh.ifClause(c.Else, decides) })
	}
	if test.Negated {
		sh.retriedAfter(first, start, c.Then)
	} else if c.Else != nil && start == middle {
		sh.retriedAfter(first, start, c.Else.Then)
	}
	if then == Sometimes && start < middle && middle < len(sh.commands) { // either way, tests run
		for i := start; i < len(sh.commands); i++ {
			if c := &sh.commands[i]; c.When == Sometimes {
				c.When, c.Condition = sh.at.When, sh.at.Condition
			}
		}
	}
}

// plain returns a condition without its "!".
func plain(s *syntax.Stmt) *syntax.Stmt {
	positive := *s
	positive.Negated = false
	return &positive
}

// branch runs f. A branch that is not taken still shows its own commands, but calls nothing and sets no variable.
func (sh *shell) branch(when When, condition string, f func()) {
	if when == Never {
		defer func(old shell) { *sh = old }(*sh.subshell())
		sh.depth = maxDepth + 1
	}
	sh.under(when, condition, "", f)
}

// perhaps runs a part that a script reaches by its arguments, such as --help: an exit there is no early exit.
func (sh *shell) perhaps(f func()) {
	defer func(old When) { sh.afterExit = old }(sh.afterExit)
	f()
}

func (sh *shell) caseClause(c *syntax.CaseClause, decides bool) {
	subject := sh.word(c.Word)
	for _, item := range c.Items {
		if IsUnresolved(subject) || sh.at.Entry.Kind == Local && subject == "" {
			sh.subshell().list(item.Stmts, decides)
		} else if slices.ContainsFunc(item.Patterns, func(pattern *syntax.Word) bool { return matchesPattern(sh.word(pattern), subject) }) {
			sh.list(item.Stmts, decides)
			return
		}
	}
}

func (sh *shell) forClause(c *syntax.ForClause, decides bool) {
	name, values := "_", []string{unresolved("for")}
	if loop, ok := c.Loop.(*syntax.WordIter); ok {
		if name, values = loop.Name.Value, sh.args[1:]; loop.InPos.IsValid() {
			values = sh.fields(loop.Items)
		}
	}
	// A loop that runs no test in its first rounds is about something else. Two show that if they only differ in a count.
	trial := 12
	if !slices.ContainsFunc(values, func(value string) bool { return count(value, -1) < 0 }) {
		trial = 2
	}
	before := len(sh.commands)
	defer sh.retriedInLoop(c, before, !slices.ContainsFunc(values, IsUnresolved))
	for i, value := range values[:min(len(values), maxCombinations)] {
		if i == trial && len(sh.commands) == before && !slices.Equal(values, sh.args[1:]) {
			sh.step(int(c.Pos().Line()), append([]string{"for"}, values[i:]...), nil)
			break
		}
		sh.vars[name] = variable{value: value}
		if isLast := i == len(values)-1; isLast && IsUnresolved(value) {
			sh.rounds(c.Do, decides)
		} else {
			sh.perhaps(func() { sh.list(c.Do, decides && isLast) })
		}
	}
}

// rounds runs a loop's body for an unknown number of rounds. The loop's status is that of the last alone.
func (sh *shell) rounds(body []*syntax.Stmt, decides bool) {
	before := len(sh.commands)
	sh.perhaps(func() { sh.list(body, false) })
	if decides && !sh.errexit && slices.ContainsFunc(sh.commands[before:], func(c Command) bool { return c.Ignored != "" }) {
		sh.under(Sometimes, "only its loop's last round can fail, without set -e", "", func() { sh.perhaps(func() { sh.list(body, true) }) })
	}
}
