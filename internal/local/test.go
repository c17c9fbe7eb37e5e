package local

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/local/proof"
)

// TestOptions say what to test. The zero value is what the files on disk affect.
type TestOptions struct {
	Full   bool
	Staged bool
	Tree   string   // test this tree or commit, and not the files on disk
	Base   string   // select by the change since the merge base with this revision
	Flags  []string // for go test, after the settings'
}

// Test runs the tests, and writes a proof if they pass.
func (l *Loop) Test(ctx context.Context, o TestOptions) error {
	p, err := l.open(ctx, o)
	if err != nil {
		return err
	}
	defer p.close()
	_, err = l.run(ctx, p, o.Flags)
	return err
}

// List prints what Test would run: a package and the reason on each line, or one line of JSON.
func (l *Loop) List(ctx context.Context, o TestOptions, asJSON bool, notes io.Writer) error {
	p, err := l.open(ctx, o)
	if err != nil {
		return err
	}
	defer p.close()
	if p.idle != "" {
		_, _ = fmt.Fprintln(notes, p.idle)
	}
	if asJSON {
		return json.NewEncoder(l.Out).Encode(append([]affected.Choice{}, p.Packages...))
	}
	for _, c := range p.Packages {
		l.Say("%s\t%s", c.ImportPath, c.Why)
	}
	return nil
}

// run carries out a plan. It is the only writer of proofs for a selection, as its last step.
func (l *Loop) run(ctx context.Context, p *plan, flags []string) (gotool.Result, error) {
	if p.idle != "" {
		l.Say("%s", p.idle)
		return nil, nil
	}
	if p.copy != nil {
		l.Say("Using a temporary copy of tree %.12s, since the files on disk differ from it.", p.tree)
	}
	if len(p.Unbuilt) > 0 {
		l.Say("Not tested, because this build's tags or platform leave it out: %s.", Few(p.Unbuilt))
	}
	if unloaded := p.Unloaded(); len(unloaded) > 0 {
		l.Say("Not built, because the module has no tests and does not load: %s.", Few(unloaded))
	}
	start := time.Now()
	result, err := l.runSelection(ctx, p)
	if err == nil && !result.Failed() && result.Count(gotool.Passed) == 0 && p.Everything == "" {
		p.Selection = p.Widen("the affected packages ran no test", false)
		result, err = l.runSelection(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	l.triage(p.bench, p.Packages, result)
	l.Say("%s in %.1fs.", tally(result), time.Since(start).Seconds())
	switch narrowing := l.narrowing(flags, p.toolchain); {
	case result.Failed():
		return result, cmp.Or(l.revoke(p.tree), ErrRefused)
	case result.Count(gotool.Passed) == 0:
		return result, l.Refuse("No proof, because no test ran. Write one, or check the skips, the build tags and TestMain.")
	case narrowing != "":
		l.Say("No proof, because -%s leaves tests out. Run without it, or make it the project's own in test.flags.", narrowing)
		return result, nil
	}
	if p.copy == nil {
		if err := l.unchanged(p.disk); err != nil {
			return nil, err
		}
	}
	mode := proof.Full
	if len(p.skip) > 0 || p.Everything == "" || slices.ContainsFunc(p.Packages, func(c affected.Choice) bool { return !c.Uncached }) {
		mode = proof.Affected
	}
	return result, l.prove(p.bench, proof.Proof{Base: p.base, Mode: mode, Toolchain: p.toolchain})
}

func (l *Loop) runSelection(ctx context.Context, p *plan) (gotool.Result, error) {
	if p.Everything != "" {
		l.Say("Testing everything (%s): %s.", report.Plural(p.Total(), "package"), p.Everything)
	} else {
		l.Say("Testing %d of %s, for the changes since %.12s.", len(p.Packages), report.Plural(p.Total(), "package"), p.base)
	}
	return p.runner.Run(ctx, p.Targets(p.skip)...)
}
