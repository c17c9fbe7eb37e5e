package ci

import (
	"slices"
	"strings"
)

// The rows of a matrix mostly call the same build scripts in the same way. A call that
// gave nothing but steps is remembered, with the variables that it read, and not followed again.

// A chore is a call that recorded no command and set nothing for the job.
type chore struct {
	read  map[string]string // the value of each variable that it asked for, or unset
	steps []*Step
}

// A choreKey is all but the variables that decides what a call does.
type choreKey struct {
	args, exceptions, piped                          string
	path, dir, makeDir, checkout, condition, ignored string
	line, depth                                      int
	kind                                             EntryKind
	when, upToDate                                   When
	isWholeFile                                      bool
}

// oneText makes a list comparable.
func oneText(words []string) string { return strings.Join(append([]string{""}, words...), "\x00") }

const unset = "\x00"

// noteRead records that what is being read depends on a variable.
func (r *reader) noteRead(name string) { r.lastRead[name] = r.steps }

// readSince returns the variables that were asked for from a step on.
func (r *reader) readSince(start int) (names []string) {
	for name, step := range r.lastRead {
		if step >= start {
			names = append(names, name)
		}
	}
	return names
}

func valueIn(env map[string]string, name string) string {
	if value, ok := env[name]; ok {
		return value
	}
	return unset
}

// invokeOnce is invoke, but for a script or make that is known to be a chore.
func (sh *shell) invokeOnce(in invocation) {
	isFollowed := in.args[0] == "make" || isShell(in.args[0]) || strings.Contains(in.args[0], "/")
	if sh.trial != nil || !isFollowed {
		sh.invoke(in)
		return
	}
	at := sh.at
	key := choreKey{
		args: oneText(in.args), exceptions: oneText(at.Exceptions), piped: oneText(sh.piped),
		path: at.Path, line: at.Line + in.line, dir: at.Dir, makeDir: sh.makeDir, checkout: sh.checkout, depth: sh.depth,
		kind: at.Entry.Kind, isWholeFile: at.Entry.Name == "", when: at.When, upToDate: at.UpToDate, condition: at.Condition, ignored: at.Ignored,
	}
	if i := slices.IndexFunc(sh.chores[key], func(c chore) bool { return c.fits(in.env) }); i >= 0 {
		sh.repeat(sh.chores[key][i])
		return
	}
	start, steps, before := sh.steps, len(sh.trail.steps), len(sh.commands)+sh.effects
	sh.invoke(in)
	if len(sh.commands)+sh.effects == before && len(sh.chores[key]) < maxDepth {
		c := chore{map[string]string{}, slices.Clip(sh.trail.steps[steps:])}
		for _, name := range sh.readSince(start) {
			c.read[name] = valueIn(in.env, name)
		}
		sh.chores[key] = append(sh.chores[key], c)
	}
}

func (c chore) fits(env map[string]string) bool {
	for name, value := range c.read {
		if valueIn(env, name) != value {
			return false
		}
	}
	return true
}

func (r *reader) repeat(c chore) {
	for name := range c.read {
		r.noteRead(name)
	}
	for _, s := range c.steps {
		if r.spend() {
			r.trail.add(*s)
		}
	}
}
