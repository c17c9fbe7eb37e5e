package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/testguard/testguard/internal/affected"
	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/gotest"
	"github.com/testguard/testguard/internal/proof"
	"github.com/testguard/testguard/internal/report"
	"github.com/testguard/testguard/internal/worktree"
)

// TestOptions say what to test. The zero value is what the files on disk affect.
type TestOptions struct {
	Full   bool
	Staged bool
	Tree   string   // test this tree or commit, and not the files on disk
	Base   string   // select by the change since the merge base with this revision
	Flags  []string // for go test, after the settings'
}

// A plan is a selection on a bench.
type plan struct {
	*bench
	affected.Selection
	base      string // the commit that is taken to be green
	toolchain string
	idle      string // why there is nothing to run
	partial   bool   // the deposits are skipped, so no run is a full one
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

func (l *Loop) open(ctx context.Context, o TestOptions) (*plan, error) {
	disk, err := l.Snapshot()
	if err != nil {
		return nil, err
	}
	tree := disk.Tree
	if o.Staged {
		tree, err = l.Staged()
	} else if o.Tree != "" {
		tree, err = l.Git("rev-parse", "--verify", "--end-of-options", o.Tree+"^{tree}")
	}
	if err != nil {
		return nil, err
	}
	b, err := l.bench(tree, disk.Tree, o.Flags)
	if err != nil {
		return nil, err
	}
	p, err := l.plan(ctx, b, o)
	if err != nil {
		b.close()
	}
	return p, err
}

func (l *Loop) plan(ctx context.Context, b *bench, o TestOptions) (p *plan, err error) {
	p = &plan{bench: b}
	if p.toolchain, err = toolchain(ctx, b.runner); err != nil {
		return nil, err
	}
	if o.Full {
		p.Selection, err = b.project.All(ctx, b.runner, "a full run was asked for")
		return p, err
	}
	if p.base, err = l.greenBase(o.Base, p.toolchain); err != nil {
		return nil, err
	}
	if p.base == "" {
		p.Selection, err = b.project.All(ctx, b.runner, "no commit here is known to pass")
		return p, err
	}
	sinceBase, err := l.Diff(p.base, b.tree)
	if err != nil {
		return nil, err
	}
	// What is about to be committed decides whether tests are needed, as it does in the hook.
	uncommitted, err := l.Diff("HEAD", b.tree)
	if err != nil {
		return nil, err
	}
	if o.Base != "" || len(uncommitted) == 0 {
		uncommitted = sinceBase
	}
	for _, f := range b.project.Files { // no tree shows the edits inside a submodule
		if f.Kind == change.Submodule && l.IsDirty(f.Path) {
			uncommitted = append(uncommitted, change.File{Path: f.Path})
		}
	}
	if len(uncommitted) == 0 {
		p.idle = fmt.Sprintf("Nothing to test: no file has changed since %.12s. guard test --full runs everything.", p.base)
		return p, nil
	}
	if docs, err := b.project.DocsOnly(worktree.Paths(uncommitted)); docs || err != nil {
		p.idle = "Nothing to test: only documents changed, which need no proof."
		return p, err
	}
	changed := slices.Sorted(slices.Values(worktree.Paths(append(sinceBase, uncommitted...))))
	p.Selection, err = b.project.Select(ctx, b.runner, slices.Compact(changed))
	return p, err
}

func toolchain(ctx context.Context, r gotest.Runner) (string, error) {
	out, err := r.Go(ctx, ".", "env", "GOVERSION", "GOOS", "GOARCH", "CGO_ENABLED", "GOFLAGS")
	return strings.Join(strings.Fields(string(out)), " "), err
}

// greenBase returns the nearest commit that is known to pass: one that was
// proved here, or one of the target branch, which CI has passed. HEAD alone will
// not do, since a merge, a cherry-pick and --no-verify all commit without a proof.
func (l *Loop) greenBase(rev, toolchain string) (string, error) {
	head, err := l.Repo.Lookup("HEAD")
	if err != nil || !head.Exists() {
		return "", err
	}
	if rev != "" {
		target, err := l.Repo.Resolve(rev)
		if err != nil {
			return "", err
		}
		base, err := l.Repo.MergeBase(target, head)
		return base.ID, err
	}
	fork := l.Fork()
	out, err := l.Git("rev-list", "--first-parent", "--max-count=200", "--format=%T", head.ID, "--")
	proofs := l.Proofs.All()
	for words := strings.Fields(out); len(words) >= 3; words = words[3:] { // "commit", its id, its tree
		id, tree := words[1], words[2]
		if id == fork || slices.ContainsFunc(proofs, func(p proof.Proof) bool {
			return p.Tree == tree && p.Toolchain == toolchain && p.Mode != proof.Deposit
		}) {
			return id, nil
		}
		if c, _ := l.Repo.Lookup(id); len(words) == 3 && len(c.Parents) == 0 {
			return cmp.Or(fork, id), nil // all the work of a new repository is tested
		}
	}
	return fork, err
}

// Fork returns the commit at which HEAD leaves its target. It returns "" if there
// is no target, or if that is the branch itself, which cannot vouch for its own commits.
func (l *Loop) Fork() string {
	head, _ := l.Repo.Lookup("HEAD")
	if target, err := l.Repo.LocalTarget("", head); err == nil && head.Exists() && target.Name != l.Branch() {
		return target.Base.ID
	}
	return ""
}

// run carries out a plan. It is the only writer of proofs for a selection, as its last step.
func (l *Loop) run(ctx context.Context, p *plan, flags []string) (gotest.Result, error) {
	if p.idle != "" {
		l.Say("%s", p.idle)
		return nil, nil
	}
	if len(p.Unbuilt) > 0 {
		l.Say("Not tested, because this build's tags or platform leave it out: %s.", Few(p.Unbuilt))
	}
	if unloaded := p.Unloaded(); len(unloaded) > 0 {
		l.Say("Not built, because the module has no tests and does not load: %s.", Few(unloaded))
	}
	start := time.Now()
	result, err := l.runSelection(ctx, p)
	if err == nil && !result.Failed() && result.Count(gotest.Passed) == 0 && p.Everything == "" {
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
		return result, cmp.Or(l.Proofs.Revoke(p.tree), ErrRefused)
	case result.Count(gotest.Passed) == 0:
		return result, l.Refuse("No proof, because no test ran. Write one, or check the skips, the build tags and TestMain.")
	case narrowing != "":
		l.Say("No proof, because -%s leaves tests out. Run without it, or make it the project's own in test.flags.", narrowing)
		return result, nil
	}
	if err := l.unchanged(p.bench); err != nil {
		return nil, err
	}
	mode := proof.Full
	if p.partial || p.Everything == "" || slices.ContainsFunc(p.Packages, func(c affected.Choice) bool { return !c.Uncached }) {
		mode = proof.Affected
	}
	return result, l.prove(p.bench, proof.Proof{Base: p.base, Mode: mode, Toolchain: p.toolchain})
}

func (l *Loop) prove(b *bench, p proof.Proof) error {
	p.Tree, p.Command, p.Time = b.tree, b.runner.Args(gotest.Target{}), time.Now()
	if err := l.Proofs.Add(p); err != nil {
		return err
	}
	l.Say("Proof written for tree %.12s (%s).", p.Tree, p.Mode)
	return nil
}

func (l *Loop) runSelection(ctx context.Context, p *plan) (gotest.Result, error) {
	if p.Everything != "" {
		l.Say("Testing everything (%s): %s.", report.Plural(p.Total(), "package"), p.Everything)
	} else {
		l.Say("Testing %d of %s, for the changes since %.12s.", len(p.Packages), report.Plural(p.Total(), "package"), p.base)
	}
	return p.runner.Run(ctx, p.Targets()...)
}

// narrowing names a flag, given for this run or in GOFLAGS, with which fewer tests run than the settings ask for.
func (l *Loop) narrowing(flags []string, toolchain string) string {
	for _, name := range []string{"run", "skip", "short"} {
		if value, _ := gotest.Flag(append(strings.Fields(toolchain), flags...), name); value != "" && value != "false" {
			return name
		}
	}
	own := slices.Concat(l.Settings.Test.Command, l.Settings.Test.Flags)
	given := gotest.Tags(append(own, flags...))
	if slices.ContainsFunc(gotest.Tags(own), func(tag string) bool { return !slices.Contains(given, tag) }) && len(flags) > 0 {
		return "tags"
	}
	return ""
}

// HasFullProof reports whether every test has passed on tree, with the present toolchain.
func (l *Loop) HasFullProof(ctx context.Context, tree string) bool {
	now, err := toolchain(ctx, gotest.Runner{Root: l.Root})
	return err == nil && slices.ContainsFunc(l.Proofs.All(), func(p proof.Proof) bool {
		return p.Tree == tree && p.Mode == proof.Full && p.Toolchain == now && p.Fresh(time.Now(), 0)
	})
}
