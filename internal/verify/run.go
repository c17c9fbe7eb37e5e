package verify

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
)

// maxTests in one process keep its command line within what Windows allows.
const maxTests = 500

// runAll runs the chosen tests of each package in the box as it lies, as many packages at once as go test would.
func (v *verification) runAll(ctx context.Context, s side, packages []*pkg, choose func(*pkg) []*plan.Test) (map[*pkg]outcome, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	given, _ := gotool.Flag(v.runner.Flags, "p")
	if n, err := strconv.Atoi(given); err == nil && n > 0 {
		group.SetLimit(n)
	}
	var mu sync.Mutex
	outcomes := map[*pkg]outcome{}
	for _, p := range packages {
		tests := choose(p)
		if len(tests) == 0 || v.box.Module(p.dirOn(s)) == "" || !v.tool.HasCode(p.dirOn(s)) {
			continue
		}
		group.Go(func() error {
			mu.Lock()
			v.say("Running %s: %s in %s", s, report.Plural(len(tests), "test"), p.dirOn(s))
			mu.Unlock()
			o, err := v.runPast(ctx, s, p, tests)
			mu.Lock()
			defer mu.Unlock()
			outcomes[p] = o
			return err
		})
	}
	return outcomes, group.Wait()
}

// runPast runs tests, and goes on past a panic, an exit or a time-out: each test
// that was under way then runs alone, and those that had not started run together.
func (v *verification) runPast(ctx context.Context, s side, p *pkg, tests []*plan.Test) (outcome, error) {
	o, crashed, err := v.runOnce(ctx, s, p, tests[:min(len(tests), maxTests)])
	isComplete := len(tests) == 1 || !crashed && len(tests) <= maxTests
	if err != nil || o.notBuilt != "" || isComplete {
		return o, err
	}
	var batches [][]*plan.Test
	var waiting []*plan.Test
	if !crashed {
		batches, tests = append(batches, tests[maxTests:]), nil
	}
	for _, t := range tests {
		switch status := o.status(t); {
		case status == gotool.Failed && t.Style != plan.Ginkgo:
			batches = append(batches, []*plan.Test{t})
		case status == gotool.Failed || status == "":
			waiting = append(waiting, t)
		}
	}
	// Ginkgo reports only at its end, so the spec that crashed is found by halving.
	if len(waiting) == len(tests) {
		batches, waiting = append(batches, waiting[:len(waiting)/2]), waiting[len(waiting)/2:]
	}
	batches = slices.DeleteFunc(append(batches, waiting), func(batch []*plan.Test) bool { return len(batch) == 0 })
	for _, batch := range batches {
		again, err := v.runPast(ctx, s, p, batch)
		if err != nil {
			return o, err
		}
		maps.DeleteFunc(o.results, func(_ string, r result) bool { return slices.Contains(batch, r.owner) })
		maps.DeleteFunc(again.results, func(name string, r result) bool {
			known := o.results[name]
			hasBlamedTest := known.status == gotool.Failed && known.owner != nil
			return hasBlamedTest || known.status != "" && r.owner == nil
		})
		maps.Copy(o.results, again.results)
	}
	return o, nil
}

// runOnce runs tests in one process. It has crashed if it ended inside a test.
func (v *verification) runOnce(ctx context.Context, s side, p *pkg, tests []*plan.Test) (_ outcome, crashed bool, err error) {
	scratch := filepath.Join(v.box.Temp, fmt.Sprintf("%d-%d", slices.Index(v.packages, p), s))
	run := &process{pkg: p, side: s, tests: tests, specReport: scratch + ".json", printed: map[string]*strings.Builder{}}
	// With -o, a second run finds the program linked.
	flags := slices.Concat([]string{"-count=1", "-vet=off", "-failfast=false", "-o=" + scratch + ".test"}, v.stripping(), p.flags, run.selection(v.runner.Flags))
	if _, set := gotool.Flag(v.runner.Flags, "timeout"); !set {
		// A test that hangs must leave time to confirm that it does.
		flags = append(flags, "-timeout="+max(v.Limit/8, time.Second).String())
	}
	runner, module := v.runner, v.box.Module(p.dirOn(s))
	runner.Printed, runner.Reap = run.print, true
	result, err := runner.Run(ctx, gotool.Target{Module: module, Packages: []string{gotool.Local(module, p.dirOn(s))}, Flags: flags})
	switch {
	case err != nil && s == head && ctx.Err() == nil: // What cannot run there shows nothing.
		return outcome{notBuilt: err.Error()}, false, nil
	case err != nil:
		return outcome{}, false, err
	case s == head && run.green: // Whatever failed there, CI does not show it.
		return run.outcome(result[0]).allGreen(), false, nil
	case result[0].Status == gotool.NotBuilt:
		return outcome{notBuilt: result[0].Output + "\n"}, false, nil
	}
	return run.outcome(result[0]), !run.finished && len(result[0].Tests) > 0, nil
}
