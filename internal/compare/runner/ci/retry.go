package ci

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// retry notes that a failure of c counts only if it comes back in so many further tries.
func (c *Command) retry(times int, how string) {
	if times > 0 {
		c.Retries, c.Retried = min((c.Retries+1)*(times+1)-1, maxSteps), how
	}
}

// retryFlags notes the flags by which gotestsum and Ginkgo run failed tests again.
func (c *Command) retryFlags(args []string) {
	for i, arg := range args {
		switch name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "="); strings.TrimPrefix(name, "ginkgo.") {
		case "rerun-fails":
			c.retry(count(value, 2), arg)
		case "flake-attempts", "flakeAttempts":
			if !joined && i+1 < len(args) {
				value = args[i+1]
			}
			c.retry(count(value, 2)-1, "--"+name+"="+value)
		}
	}
}

// retriedAfter notes that the tests recorded from start on, by the handler, get a try when those from first on fail.
func (sh *shell) retriedAfter(first, start int, handler []*syntax.Stmt) {
	later := sh.commands[start:]
	isTest := func(c Command) bool { return c.Tool == GoTest || c.Tool == Unknown }
	if !slices.ContainsFunc(sh.commands[first:start], isTest) || !slices.ContainsFunc(later, func(c Command) bool { return isTest(c) && c.Ignored == "" }) {
		return
	}
	if alwaysFails(handler) { // it runs them again only to show more
		return
	}
	retries := slices.MaxFunc(sh.commands[first:], func(a, b Command) int { return a.Retries - b.Retries }).Retries + 1
	for i := first; i < len(sh.commands); i++ {
		sh.commands[i].Retries, sh.commands[i].Retried = retries, "a second command runs when the first fails"
	}
}

// retriedInLoop notes the commands, recorded from start on, that a loop repeats until one round passes.
// That takes a way out on success: without one, the loop hunts for flaky tests.
func (sh *shell) retriedInLoop(loop syntax.Node, start int, roundsKnown bool) {
	if start == len(sh.commands) || !leavesEarly(loop) {
		return
	}
	work := func(c Command) string {
		f := c.Flags
		return fmt.Sprint(c.Dir, f.patterns, f.Run, f.Skip, f.Tags, f.Checkers, f.Short, f.Own, f.Rest, unless(c.Tool == GoTest, strings.Join(c.Args, " ")))
	}
	givesUp := failingExit().MatchString(sh.source[min(int(loop.Pos().Offset()), len(sh.source)):])
	commands, rounds := sh.commands[start:], map[string]int{}
	for _, c := range commands {
		rounds[strconv.Itoa(c.Line)+work(c)]++
	}
	for i := range commands {
		c := &commands[i]
		if roundsKnown {
			c.retry(rounds[strconv.Itoa(c.Line)+work(*c)]-1, "in a loop")
		} else if !IsUnresolved(work(*c) + strings.Join(c.Flags.Unresolved, "")) { // or else each round may have other packages
			c.retry(1, "in a loop")
		}
		if c.Retries > 0 && isAny(c.Ignored, beforeAnd, onlyCondition) && givesUp {
			c.Ignored = sh.at.Ignored
		}
	}
}

var failingExit = LazyRegexp(`\b(exit|return) +"?[1-9$]`)

// leavesEarly reports whether a loop can end before its rounds are over, and yet succeed.
func leavesEarly(loop syntax.Node) (leaves bool) {
	if while, ok := loop.(*syntax.WhileClause); ok && while.Until {
		return true
	}
	syntax.Walk(loop, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.BinaryCmd:
			if n.Op == syntax.OrStmt { // its right side is the way out on failure
				leaves = leaves || leavesEarly(n.X)
				return false
			}
		case *syntax.IfClause:
			if len(n.Cond) > 0 && asksForFailure(n.Cond[len(n.Cond)-1]) {
				leaves = leaves || n.Else != nil && leavesEarly(n.Else)
				return false
			}
		case *syntax.WhileClause:
			leaves = leaves || slices.ContainsFunc(n.Cond, func(s *syntax.Stmt) bool { return s.Negated })
		case *syntax.CallExpr:
			if len(n.Args) > 0 {
				name, last := n.Args[0].Lit(), n.Args[len(n.Args)-1].Lit()
				exitsWell := isAny(name, "exit", "return") && isAny(last, "0", name)
				leaves = leaves || name == "break" || exitsWell
			}
		}
		return !leaves
	})
	return leaves
}

// asksForFailure knows "! command" and [ $status -ne 0 ].
func asksForFailure(condition *syntax.Stmt) bool {
	var words []string
	syntax.Walk(condition, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Lit:
			words = append(words, n.Value)
		case *syntax.BinaryTest:
			words = append(words, n.Op.String())
		}
		return true
	})
	asksIfDifferent := slices.Contains(words, "-ne") || slices.Contains(words, "!=")
	return condition.Negated || asksIfDifferent && slices.Contains(words, "0")
}

// retryAction notes another repository's action that runs a step's command until it passes.
func (s *workflowScope) retryAction(step *node) {
	if name := actionOf(step); HasWord(name, "retry") && step.get("with", "retry_on").text() != "timeout" {
		s.at.retry(count(s.expand(step.get("with", "max_attempts").text()+step.get("with", "attempt_limit").text()), 2)-1, name)
	}
	// The step that it asks about must have continue-on-error, so this one alone decides.
	condition := strings.ReplaceAll(step.get("if").text(), " ", "")
	if containsAny(condition, ".outcome=='failure'", ".outcome!='success'") {
		s.at.retry(1, "if: "+step.get("if").text())
	}
}

// retryJob notes GitLab's retry, unless it is only for failures of the machine.
func (c *Command) retryJob(retry *node) {
	reasons, codes := retry.get("when").texts(), retry.get("exit_codes").texts()
	onFailure := slices.Contains(reasons, "always") || slices.Contains(reasons, "script_failure") || listsTestFailure(retry)
	if retry != nil && (onFailure || len(reasons)+len(codes) == 0) {
		times := retry.text() + retry.get("max").text()
		c.retry(count(times, 0), "retry: "+times)
	}
}
