package lab

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plant/bug/toggle"
)

// maxOutput is how many bytes are kept of each end of what a run prints.
const maxOutput = 256 << 10

// A Trial is one run of a program.
type Trial struct {
	Flags []string // as for go test
	// Bug is the one to switch on. Without one, the run records its reach.
	Bug int
	// Usual is what the same tests use with no bug. A run that needs far more is ended.
	Usual *Usage
	// Alone keeps other trials from running meanwhile, since tests may share a port or a file.
	Alone bool
}

// An Ending is how a run ended.
type Ending uint8

// The endings.
const (
	Passed Ending = iota
	Failed
	Contained // it hung, or used too much: that shows nothing
)

// A Run is what a trial showed.
type Run struct {
	Ending Ending
	Usage  Usage
	Output string
	Reach  map[int]bool // the bugs that would have had an effect
}

var (
	exhausted = regexp.MustCompile(`(?m)^(fatal error: (stack overflow|all goroutines are asleep|.*out of memory|.*cannot allocate)|panic: test timed out)`)
	mark      = regexp.MustCompile(`--- FAIL: (\S+)|([\w.-]+_test\.go:\d+)|(?m:^(panic): )`)
)

// Failures returns, sorted, the tests that failed, and the places in test files that the output names.
func (r Run) Failures() (marks []string) {
	if r.Ending == Passed {
		return nil
	}
	for _, m := range mark.FindAllStringSubmatch(r.Output, -1) {
		marks = append(marks, m[1]+m[2]+m[3])
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

// Run makes a trial, with a home and a temporary folder of its own. An error means that ctx ended, or the machine failed.
func (p *Program) Run(ctx context.Context, t Trial) (Run, error) {
	lock := p.lab.quiet.RLocker()
	if t.Alone {
		lock = &p.lab.quiet
	}
	lock.Lock()
	defer lock.Unlock()
	scratch := p.lab.newName("")
	if err := os.Mkdir(scratch, 0o700); err != nil {
		return Run{}, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // What is left goes with the folder above.
	runner := p.lab.runner
	runner.Root, runner.Env = p.Root, append(slices.Clone(runner.Env), toggle.BugVariable+"="+strconv.Itoa(t.Bug))
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TMP", "GOTMPDIR"} {
		runner.Env = append(runner.Env, name+"="+scratch)
	}
	reach := scratch + ".reach"
	if t.Bug == 0 {
		if err := os.WriteFile(reach, nil, 0o666); err != nil {
			return Run{}, err
		}
		runner.Env = append(runner.Env, toggle.ReachVariable+"="+reach)
	}
	// The user's come last but for a -run, since a plain word among them ends the flags.
	own := runner.Line()
	own.Args = slices.DeleteFunc(own.Args, func(arg gotool.Arg) bool { return arg.Name == "run" || arg.Name == "failfast" })
	cmd := runner.Cmd(ctx, p.dir, slices.Concat([]string{filepath.Clean(p.file), "-test.paniconexit0"}, testFlags(gotool.Parse(t.Flags)), testFlags(own))...)
	var output ends
	cmd.Stdout, cmd.Stderr = &output, &output
	p.lab.cores <- struct{}{}
	yield := sync.OnceFunc(func() { <-p.lab.cores })
	usage, contained, err := contain(cmd, t.Usual, yield)
	yield()
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return Run{}, err
	}
	run := Run{Usage: usage, Output: string(output.head) + string(output.tail)}
	switch state := cmd.ProcessState; {
	case contained, !state.Exited(), !state.Success() && exhausted.MatchString(run.Output):
		run.Ending = Contained
	case !state.Success():
		run.Ending = Failed
	}
	if t.Bug == 0 {
		run.Reach, err = readReach(reach)
	}
	return run, err
}

func readReach(name string) (map[int]bool, error) {
	text, err := os.ReadFile(name)
	reach := map[int]bool{}
	for number := range strings.FieldsSeq(string(text)) {
		id, _ := strconv.Atoi(number) // No bug has the number 0.
		reach[id] = true
	}
	return reach, errors.Join(err, os.Remove(name))
}

// ends keeps the start and the end of what is written to it.
type ends struct{ head, tail []byte }

func (e *ends) Write(text []byte) (int, error) {
	n := min(len(text), maxOutput-len(e.head))
	e.head, e.tail = append(e.head, text[:n]...), append(e.tail, text[n:]...)
	if len(e.tail) > 2*maxOutput {
		e.tail = bytes.Clone(e.tail[len(e.tail)-maxOutput:])
	}
	return len(text), nil
}

// Usage is what a test program and its children use.
type Usage struct {
	Wall, CPU time.Duration
	Memory    int64 // bytes
	Processes int
}
