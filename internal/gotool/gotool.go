// Package gotool drives the go tool: it lists packages, runs their tests, and
// judges a run from its test-level events, because go test can print "ok" and
// exit 0 when no test ran or one failed.
package gotool

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"gotest.tools/gotestsum/testjson"
)

// A Runner runs the go tool in one tree of files.
type Runner struct {
	Root string // the top of the tree, as an absolute path
	// Command replaces "go test". It must take the same arguments and print
	// the same events.
	Command []string
	Flags   []string // go test flags; of two with one name, the later wins
	Env     []string // NAME=VALUE, added to this process's environment
	Hide    []string // path.Match patterns of variables that the tests must not see
	// Progress, if set, gets a line as each package ends, or with -v all that go test would print.
	Progress io.Writer
	// Printed, if set, gets what each test prints, even one that passes.
	Printed func(test, text string)
	// Reap ends the processes that the tests leave running.
	Reap bool
}

// A Target is one invocation of go test.
type Target struct {
	Module   string   // the module's folder, slash-separated from Root
	Packages []string // import paths or patterns
	Flags    []string // override the Runner's
}

// Run tests each target in turn. Failing tests and builds are in the Result.
// An error means that there is no verdict: ctx ended, or the tool itself broke.
// The Result then holds what was seen so far.
func (r Runner) Run(ctx context.Context, targets ...Target) (Result, error) {
	var result Result
	for _, t := range targets {
		packages, err := r.run(ctx, t)
		result = append(result, packages...)
		if err != nil {
			return result, err
		}
	}
	return result, nil
}

// Args returns the command line that tests t, without -json.
func (r Runner) Args(t Target) []string {
	command := r.Command
	if len(command) == 0 {
		command = []string{"go", "test"}
	}
	// Packages come first, since go test hands all that follows an unknown flag to the tests.
	return slices.Concat(command, t.Packages, r.With(t.Flags...).Flags)
}

// With returns r with more flags, which override its own.
func (r Runner) With(flags ...string) Runner {
	own, rest := cutArgs(r.Flags)
	more, moreRest := cutArgs(flags)
	if len(rest) > 0 && len(moreRest) > 0 {
		moreRest = moreRest[1:]
	}
	r.Flags = slices.Concat(own, more, rest, moreRest)
	return r
}

func (r Runner) run(ctx context.Context, t Target) (Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	t.Flags = append(slices.Clone(t.Flags), "-json")
	args := r.Args(t)
	cmd := r.Cmd(ctx, t.Module, args...)
	// Not StdoutPipe: a server that a test leaves running would hold it open for ever.
	events, stdout := io.Pipe()
	var stderr strings.Builder
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot run the tests: %w", err)
	}
	exited := make(chan error, 1)
	go func() {
		exited <- cmd.Wait()
		_ = stdout.Close()
	}()

	c := &collector{module: t.Module, progress: r.formatter(), printed: r.Printed, builds: map[string]string{}, blockers: map[string]string{}}
	execution, err := testjson.ScanTestOutput(testjson.ScanConfig{Stdout: events, Handler: c, IgnoreNonJSONOutputLines: true})
	if err != nil {
		stop(err)
		_ = events.Close()
	}
	exit := <-exited
	if r.Reap {
		_ = cmd.Cancel() // It fails when none is left.
	}
	result := c.result(execution)
	said := stderr.String() + c.stray.String()
	switch {
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case !cmd.ProcessState.Exited() || !cmd.ProcessState.Success() && !result.Failed():
		return result, fmt.Errorf("the tests could not be run (%w): %s", exit, oneLine(said))
	case len(result) == 0:
		return nil, fmt.Errorf("%s printed no test events; a test command must pass its arguments on to go test. %s", args[0], oneLine(said))
	}
	for i, p := range result {
		if p.Status == NotBuilt && p.Output == "" {
			result[i].Output = said // before Go 1.24, build errors are not events
		}
	}
	return result, nil
}

func (r Runner) formatter() testjson.EventFormatter {
	format := "pkgname"
	if verbose, _ := Flag(r.Flags, "v"); verbose == "true" || Parse(r.Flags).Reports() {
		format = "standard-verbose"
	}
	if asJSON, _ := Flag(r.Flags, "json"); asJSON == "true" {
		format = "standard-json"
	}
	return testjson.NewEventFormatter(cmp.Or(r.Progress, io.Discard), format, testjson.FormatOptions{HideEmptyPackages: true})
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// IsWrapped reports whether r runs the tests with another command than go test.
func (r Runner) IsWrapped() bool {
	return len(r.Command) > 0 && !slices.Equal(r.Command[:min(len(r.Command), 2)], []string{"go", "test"})
}

// Stripping returns the flag with which go test links a program that it keeps as it links any other: with no
// symbols, which is much quicker. There is none where it could replace the linker's flags of a wrapper or of GOFLAGS.
func (r Runner) Stripping(ctx context.Context) []string {
	given, isGiven := r.Line().Value("ldflags")
	goFlags, err := r.Go(ctx, ".", "env", "GOFLAGS")
	if mayReplace := r.IsWrapped() || err != nil || bytes.Contains(goFlags, []byte("-ldflags")); mayReplace && !isGiven {
		return nil
	}
	return []string{"-ldflags=" + given + " -s -w"}
}
