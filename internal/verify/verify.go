// Package verify runs the base's tests on the head's code, and adds what that
// shows to a check's findings.
//
// Package plan selects the tests. They run in a sandbox, less the declarations
// that no longer compile, and a failure counts only once it is confirmed.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
	"github.com/testguard/testguard/internal/verify/sandbox"
)

// Options say how to run the tests.
type Options struct {
	Flags    []string      // for go test, after those of the settings
	Limit    time.Duration // on the whole verification
	Progress io.Writer     // may be nil
}

// Run checks a change as guard does, and runs its old tests before the verdict.
func Run(ctx context.Context, check gate.Options, o Options) (report.Report, error) {
	var first *report.OldTests // A second call is about the version that a reviewer saw.
	check.Extend = func(ctx context.Context, c *gate.Check) error {
		ctx, cancel := context.WithTimeoutCause(ctx, o.Limit,
			fmt.Errorf("the old tests did not finish within the time limit of %v: raise it with --timeout, or leave slow tests out with -- -short", o.Limit))
		defer cancel()
		counts, err := extend(ctx, c, o)
		if first == nil {
			first = counts
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
	r, err := gate.Run(ctx, check)
	r.OldTests = first
	return r, err
}

// A verification is the state of one run of a plan.
type verification struct {
	Options
	check *gate.Check
	plan  plan.Plan
	box   *sandbox.Box
	// tool may download modules, and runner runs the change's code.
	tool, runner gotool.Runner
	packages     []*pkg
	pruned       map[string]*prunedFile // by path
	modules      map[string][]byte      // see restoreModules
}

func extend(ctx context.Context, c *gate.Check, o Options) (_ *report.OldTests, err error) {
	if c.Settings.IsOff(finding.RegressionHidden) {
		return nil, nil
	}
	v := &verification{Options: o, check: c}
	if v.plan, err = plan.Make(c.Change, c.Settings); err != nil {
		return nil, err
	}
	if len(v.plan.Packages) == 0 {
		return v.count(), nil
	}
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("go is not on PATH: guard verify needs it to run the old tests")
	}
	if v.box, err = sandbox.New(c); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, v.box.Close()) }()
	v.tool = gotool.Runner{
		Root: v.box.Root, Command: c.Settings.Test.Command, Flags: c.Settings.Test.Flags,
		Env: []string{"TMPDIR=" + v.box.Temp, "TMP=" + v.box.Temp, "GOTMPDIR=" + v.box.Temp},
	}.With(o.Flags...)
	if os.Getenv("GOWORK") != "off" { // The box has its own copy of any workspace.
		v.tool.Hide = []string{"GOWORK"}
	}
	v.runner = v.tool
	v.runner.Hide = slices.Concat(v.tool.Hide, gotool.Secrets)

	if err = v.try(ctx); errors.Is(err, errUnbuildable) {
		if some, _ := v.box.Borrow(); some {
			err = v.try(ctx)
		}
	}
	if err == nil {
		err = v.confirm(ctx)
	}
	if err != nil {
		return nil, err
	}
	v.addFindings()
	return v.count(), nil
}

// A side is one of the three trees in which tests run.
type side uint8

const (
	mixed side = iota // the base's tests, the head's code
	base
	head
)

func (s side) String() string {
	return [...]string{"old tests on the new code", "old tests on the old code", "new tests on the new code"}[s]
}

// lay fills the box. With prune, the declarations that do not compile against
// the head are left out of the base too, so that their absence accuses nobody.
func (v *verification) lay(ctx context.Context, s side, prune bool) error {
	mix := sandbox.Mix{Patches: map[string][]byte{}}
	mix.FromHead = func(name string) bool { return s == head || s == mixed && !v.plan.Old[name] }
	for name, file := range v.pruned {
		if prune && s != head {
			mix.Patches[name] = file.text
		}
	}
	for name, text := range v.modules {
		if s == mixed {
			mix.Patches[name] = text
		}
	}
	return v.box.Lay(ctx, mix)
}

func (v *verification) say(format string, args ...any) {
	if v.Progress != nil {
		_, _ = fmt.Fprintln(v.Progress, report.Plain(fmt.Sprintf(format, args...)))
	}
}
