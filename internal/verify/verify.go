// Package verify runs the base's tests on the head's code, and adds what that
// shows to a check's findings.
//
// Package plan selects the tests. They run in a sandbox, carried across any change
// of API by package carry, and a failure counts only once it is confirmed.
// Package plant then looks for the bugs that the head's tests would miss.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/carry"
	"github.com/testguard/testguard/internal/verify/plan"
	"github.com/testguard/testguard/internal/verify/sandbox"
)

// Options say how to run the tests.
type Options struct {
	Flags    []string      // for go test, after those of the settings
	Limit    time.Duration // on the whole verification
	Progress io.Writer     // may be nil
	// PlantTime, unless nil, replaces the setting.
	PlantTime *time.Duration
	// Hasty confirms every failure as it does a slow test's: with two runs on each side.
	Hasty bool
}

// Run checks a change as guard does, and runs its old tests before the verdict.
func Run(ctx context.Context, check gate.Options, o Options) (report.Report, error) {
	var first *report.OldTests // A second call is about the version that a reviewer saw.
	var planting *report.Planting
	check.Extend = func(ctx context.Context, c *gate.Check) error {
		ctx, cancel := context.WithTimeoutCause(ctx, o.Limit,
			fmt.Errorf("the old tests did not finish within the time limit of %v: raise it with --timeout, or leave slow tests out with -- -short", o.Limit))
		defer cancel()
		counts, planted, err := extend(ctx, c, o, first == nil)
		if first == nil {
			first, planting = counts, planted
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
	r, err := gate.Run(ctx, check)
	r.OldTests, r.Planting = first, planting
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
	stripping    func() []string // see gotool.Runner.Stripping, which needs a tree in the box
	packages     []*pkg
	pruned       map[string]*prunedFile // by path
	modules      map[string][]byte      // see restoreModules
	code         *carry.Code            // see testCode
	port         *carry.Port
	carried      map[string][]byte // by path: what the mixed side has in place of the base's files
}

// extend adds to a check's findings. Bugs are planted only for the change that is reported on.
func extend(ctx context.Context, c *gate.Check, o Options, isReported bool) (_ *report.OldTests, planting *report.Planting, err error) {
	if c.Settings.IsOff(finding.RegressionHidden) {
		return nil, nil, nil
	}
	v := &verification{Options: o, check: c}
	if v.plan, err = plan.Make(c.Change, c.Settings); err != nil {
		return nil, nil, err
	}
	defer func() {
		if v.box != nil {
			err = errors.Join(err, v.box.Close())
		}
	}()
	if err = v.runOldTests(ctx); err == nil {
		err = v.stopSilenced(ctx)
	}
	if err == nil && isReported {
		planting, err = v.plantBugs(ctx)
	}
	return v.count(), planting, err
}

// open makes the box, unless there is one.
func (v *verification) open(ctx context.Context) (err error) {
	if v.box != nil {
		return nil
	}
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("go is not on PATH: guard verify needs it to run the tests")
	}
	if v.box, err = sandbox.New(v.check); err != nil {
		return err
	}
	v.tool = gotool.Runner{
		Root: v.box.Root, Command: v.check.Settings.Test.Command, Flags: v.check.Settings.Test.Flags,
		Env: []string{"TMPDIR=" + v.box.Temp, "TMP=" + v.box.Temp, "GOTMPDIR=" + v.box.Temp},
	}.With(v.Flags...)
	if os.Getenv("GOWORK") != "off" { // The box has its own copy of any workspace.
		v.tool.Hide = []string{"GOWORK"}
	}
	v.runner = v.tool
	v.runner.Hide = slices.Concat(v.tool.Hide, gotool.Secrets)
	v.stripping = sync.OnceValue(func() []string { return v.tool.Stripping(ctx) })
	return nil
}

func (v *verification) runOldTests(ctx context.Context) (err error) {
	if len(v.plan.Packages) == 0 {
		return nil
	}
	if err := v.open(ctx); err != nil {
		return err
	}
	if err = v.try(ctx); errors.Is(err, errUnbuildable) {
		if some, _ := v.box.Borrow(); some {
			err = v.try(ctx)
		}
	}
	for _, step := range []func(context.Context) error{v.confirm, v.trace, v.settle} {
		if err == nil {
			err = step(ctx)
		}
	}
	if err == nil {
		v.addFindings()
	}
	return err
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

// lay fills the box. With prune, the old tests are as they compile against the head. What
// had to be left out of them is left out of the base too, so that its absence accuses nobody.
func (v *verification) lay(ctx context.Context, s side, prune bool) error {
	return v.box.Lay(ctx, v.mix(s, prune))
}

func (v *verification) mix(s side, prune bool) sandbox.Mix {
	mix := sandbox.Mix{Patches: map[string][]byte{}}
	mix.FromHead = func(name string) bool { return s == head || s == mixed && !v.plan.Old[name] }
	if s == mixed {
		maps.Copy(mix.Patches, v.modules)
	}
	if s == mixed && prune {
		maps.Copy(mix.Patches, v.carried)
	}
	for name, file := range v.pruned {
		isPrunedHere := s == mixed || s == base && v.carried[name] == nil
		if prune && isPrunedHere {
			mix.Patches[name] = file.text
		}
	}
	return mix
}

func (v *verification) say(format string, args ...any) {
	if v.Progress != nil {
		_, _ = fmt.Fprintln(v.Progress, report.Plain(fmt.Sprintf(format, args...)))
	}
}
