package ci

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A summary job waits for others and fails if one did, so that it can be the
// only required check. GitHub skips it when one fails unless it says otherwise,
// and takes a skipped job for a passed one. So it is known by what it does:
// it is read once as if the tests had failed, and once as if they had passed.

// A trial is the reading of one job, given the results of those that it needs. Its methods accept nil.
type trial struct {
	results map[string]string
	started bool // its own condition is settled
	failure When // how surely it fails
}

// value returns what a name in an expression stands for, if the trial decides that.
func (t *trial) value(name string) (string, bool) {
	if t == nil {
		return "", false
	}
	jobs := slices.Sorted(maps.Keys(t.results))
	each := func(format string) string {
		var parts []string
		for _, job := range jobs {
			parts = append(parts, fmt.Sprintf(format, job, t.results[job]))
		}
		return strings.Join(parts, ",")
	}
	switch job, isResult := strings.CutSuffix(strings.TrimPrefix(name, "needs."), ".result"); {
	case name == "failure()" || name == "success()": // in a step, they ask about the job's own steps
		failed := !t.started && strings.Contains(each("%[2]s"), "failure")
		return fmt.Sprint(failed == (name == "failure()")), true
	case name == "needs":
		return "{" + each(`%q:{"result":%q}`) + "}", true
	case name == "needs.*.result":
		return each("%[2]s"), true
	case isResult:
		return t.results[job], true
	}
	return "", false
}

func (t *trial) startJob() {
	if t != nil {
		t.started = true
	}
}

// mayFail notes that what stands at this point fails so surely.
func (t *trial) mayFail(at Command, when When) {
	if t != nil && at.Ignored == "" && at.When >= Sometimes {
		t.failure = max(t.failure, min(when, at.When))
	}
}

// tryStatus notes a statement that ends the script by being false.
func (sh *shell) tryStatus(s *syntax.Stmt, decides bool) {
	if sh.trial == nil {
		return
	}
	pair, isPair := s.Cmd.(*syntax.BinaryCmd)
	escapesErrexit := s.Negated || isPair && pair.Op == syntax.AndStmt
	if decides || sh.errexit && !escapesErrexit {
		sh.trial.mayFail(sh.at, min(sh.afterExit, sh.truth(s, false)))
	}
}

// tryAction notes whether an action fails.
func (s workflowScope) tryAction(at Command, name string, inputs *node) {
	if s.trial == nil {
		return
	}
	switch {
	case strings.HasSuffix(name, "/alls-green"):
		listed := func(key, job string) bool {
			return slices.Contains(SplitAt(s.expand(inputs.get(key).text()), " ,[]\"\n"), job)
		}
		for job, result := range s.trial.results {
			isAllowedSkip := result == "skipped" && listed("allowed-skips", job)
			isAllowed := result == "success" || listed("allowed-failures", job) || isAllowedSkip
			s.trial.mayFail(at, onlyIf(!isAllowed, Always))
		}
	case strings.Contains(inputs.get("script").text(), "setFailed"), strings.Contains(inputs.String(), "(needs)"):
		s.trial.mayFail(at, Sometimes)
	}
}

// outlivesFailure reports whether a job may run although one that it needs did not pass.
func outlivesFailure(job *node) bool {
	return containsAny(job.get("if").text(), "always()", "cancelled()", "failure()")
}

// candidates are the jobs of one workflow that may be summaries.
type candidates struct {
	names    []string
	baseline map[string]When // how surely each fails when all that it needs has passed, once that is known
}

func summariesAmong(jobs *node) candidates {
	return candidates{slices.DeleteFunc(jobs.keys(), func(name string) bool { return !outlivesFailure(jobs.get(name)) }), map[string]When{}}
}

// addSummaries gives the commands from first on, which are the named job's, the jobs that fail with it.
func (s workflowScope) addSummaries(name string, first int, among candidates) {
	results, summaries := map[string]string{name: "failure"}, map[string]When{}
	var resultOf func(name string) string
	resultOf = func(name string) string {
		if result, ok := results[name]; ok || !s.spend() {
			return result
		}
		results[name] = "success"
		job, given, passed := s.siblings.get(name), map[string]string{}, map[string]string{}
		for _, need := range job.get("needs").texts() {
			given[need], passed[need] = resultOf(need), "success"
		}
		switch {
		case maps.Equal(given, passed):
		case !outlivesFailure(job):
			results[name] = "skipped"
		default:
			if _, known := among.baseline[name]; !known {
				among.baseline[name] = s.failureOf(job, passed)
			}
			if failure := s.failureOf(job, given); failure > among.baseline[name] {
				results[name], summaries[name] = "failure", failure
			} else if failure > Never && readsResults(job) { // how it tells the two apart is not read
				results[name], summaries[name] = "failure", Sometimes
			}
		}
		return results[name]
	}
	for _, other := range among.names {
		resultOf(other)
	}
	// One that only feeds another is not what a change must pass.
	for _, summary := range slices.Collect(maps.Keys(summaries)) {
		for _, need := range s.siblings.get(summary, "needs").texts() {
			delete(summaries, need)
		}
	}
	for i := first; i < len(s.commands) && len(summaries) > 0; i++ {
		all := maps.Clone(summaries)
		maps.Copy(all, s.commands[i].Summaries) // those of a workflow that the job calls
		s.commands[i].Summaries = all
	}
}

func readsResults(job *node) bool {
	text := job.get("steps").String() + job.get("env").String()
	return strings.Contains(text, "(needs)") || strings.Contains(text, "needs") && strings.Contains(text, ".result")
}

// failureOf returns how surely a job fails on a pull request, given the results of those that it needs.
func (s workflowScope) failureOf(job *node, results map[string]string) When {
	defer func(commands int, old *trail, checkout string) {
		s.commands, s.trail, s.trial, s.checkout = s.commands[:commands], old, nil, checkout
	}(len(s.commands), s.trail, s.checkout)
	s.trial = &trial{results: results}
	s.at, s.occasions = Command{Entry: s.at.Entry, Dir: ".", When: Always}, occasions{Always}
	s.job(job)
	return s.trial.failure
}
