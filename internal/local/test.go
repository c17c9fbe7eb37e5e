package local

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/local/proof"
)

// TestOptions say what to test. The zero value is what the files on disk affect.
type TestOptions struct {
	Full     bool
	Staged   bool
	Tree     string   // test this tree or commit, and not the files on disk
	Base     string   // select by the change since the merge base with this revision
	Packages []string // go test's patterns, in place of the selection
	Flags    []string // for go test, after the settings'
	// Usual runs the project's own tests, whatever flags and platform the environment asks for. Hooks need that.
	Usual bool
}

// Test runs the tests, and writes a proof if they pass and are all that the tree needs.
func (l *Loop) Test(ctx context.Context, o TestOptions) error {
	p, err := l.open(ctx, o)
	if err != nil {
		return err
	}
	defer p.close()
	p.mayNarrow = !o.Usual
	_, err = l.run(ctx, p)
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
// A refusal comes with a result only if that is certain to be the tree's own failure.
func (l *Loop) run(ctx context.Context, p *plan) (gotool.Result, error) {
	if p.idle != "" {
		l.Say("%s", p.idle)
		return nil, nil
	}
	narrowing, err := l.narrowing(ctx, p)
	if err != nil {
		return nil, err
	}
	if narrowing != "" && !p.mayNarrow {
		return nil, fmt.Errorf("a pass would prove nothing, because %s", narrowing)
	}
	l.announce(p)
	if result, err := l.parseUnbuilt(p); err != nil {
		return result, err
	}
	written, err := l.watch(p.bench)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	result, err := l.runSelection(ctx, p)
	reports := gotool.Parse(p.flags).Reports()
	ranNothing := func() bool { return !result.Failed() && result.Count(gotool.Passed) == 0 }
	canWiden := p.Everything == "" && !p.isNamed && !reports
	if err == nil && canWiden && ranNothing() {
		p.Selection = p.Widen("the affected packages ran no test", false)
		result, err = l.runSelection(ctx, p)
	}
	if err != nil {
		return nil, err
	}
	l.triage(p.bench, p.Packages, result)
	l.Say("%s in %.1fs.", tally(result), time.Since(start).Seconds())
	switch {
	case result.Failed():
		if files, _ := written(); len(files) > 0 {
			l.Say("Written while the tests ran, which may be the cause: %s.", Few(files))
			result = nil
		}
		return result, cmp.Or(l.revoke(p.tree), ErrRefused)
	case ranNothing() && reports && p.mayNarrow:
		l.Say("No proof, because no test ran.")
		return result, nil
	case ranNothing():
		return result, l.Refuse("No proof, because no test ran. Write one, or check the skips, the build tags and TestMain.")
	case narrowing != "":
		l.Say("No proof, because %s.", narrowing)
		return result, nil
	}
	ignored, err := l.confirm(ctx, p, written)
	if err != nil {
		return nil, err
	}
	usesCache := slices.ContainsFunc(p.Packages, func(c affected.Choice) bool { return !c.Uncached })
	mode := proof.Full
	if len(p.skip) > 0 || p.Everything == "" || usesCache {
		mode = proof.Affected
	}
	return result, l.prove(p.bench, proof.Proof{Base: p.base, Mode: mode, Toolchain: p.toolchain, Ignored: ignored})
}

func (l *Loop) announce(p *plan) {
	if p.copy != nil {
		l.Say("Using a temporary copy of tree %.12s, since the files on disk differ from it.", p.tree)
	}
	if len(p.Unbuilt) > 0 {
		l.Say("Not tested, because this build's tags or platform leave it out: %s.", Few(p.Unbuilt))
	}
	if unloaded := p.Unloaded(); len(unloaded) > 0 {
		l.Remark("Not built, because the module has no tests and does not load: %s.", Few(unloaded))
	}
}

// parseUnbuilt refuses a syntax error in the changed files that no compiler is going to see.
func (l *Loop) parseUnbuilt(p *plan) (gotool.Result, error) {
	var result gotool.Result
	for _, name := range p.Unbuilt {
		src, err := os.ReadFile(filepath.Join(p.runner.Root, filepath.FromSlash(name)))
		if err != nil {
			return nil, err
		}
		if _, err := parser.ParseFile(token.NewFileSet(), name, src, parser.SkipObjectResolution); err != nil {
			l.Say("FAIL build %s", name)
			l.Say("    %v", err)
			result = append(result, gotool.Outcome{Status: gotool.NotBuilt, Output: err.Error()})
		}
	}
	if result.Failed() {
		return result, cmp.Or(l.revoke(p.tree), ErrRefused)
	}
	return nil, nil
}

func (l *Loop) runSelection(ctx context.Context, p *plan) (gotool.Result, error) {
	switch total := report.Plural(p.Total(), "package"); {
	case p.isNamed:
		l.Say("Testing %d of %s, as named.", len(p.Packages), total)
	case p.Everything != "":
		l.Say("Testing everything (%s): %s.", total, p.Everything)
	default:
		l.Say("Testing %d of %s, for the changes since %.12s.", len(p.Packages), total, p.base)
	}
	return p.runner.Run(ctx, p.Targets(p.runner, p.skip)...)
}
