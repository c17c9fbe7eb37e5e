package local

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/sets"
)

// A plan is a selection on a bench.
type plan struct {
	*bench
	affected.Selection
	usual
	base    string   // the commit that is taken to be green
	changed []string // since then
	listing affected.Listing
	idle    string            // why there is nothing to run
	skip    map[string]string // by folder, a pattern for the deposits that stay out of the run

	// How the run may differ from the one that the tree needs.
	mayNarrow   bool     // a pass without a proof is of use
	isBaseNamed bool     // so nothing shows that the base passes
	isNamed     bool     // the packages are the user's choice
	unnamed     []string // affected folders that this choice leaves out
	added       []string // Go files that only this run's flags bring in
}

func (l *Loop) open(ctx context.Context, o TestOptions) (_ *plan, err error) {
	if o.Staged {
		if o.Tree, err = l.Staged(); err != nil {
			return nil, err
		}
	}
	b, err := l.benchFor(ctx, o.Tree, o.Flags)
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
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p = &plan{bench: b, isBaseNamed: o.Base != "", isNamed: len(o.Packages) > 0}
	head, err := l.Head()
	if err != nil {
		return nil, err
	}
	uncommitted, err := l.changedFrom(head, b.tree)
	if err != nil {
		return nil, err
	}
	// go list takes longer than all the rest, so it starts as soon as it is known to be needed.
	listing := sync.OnceValues(func() (affected.Listing, error) { return b.project.List(ctx, b.runner) })
	if !o.Usual && (o.Full || !affected.Documents(uncommitted)) {
		go listing() //nolint:errcheck // Its readers see the error.
	}
	if p.usual, err = usualBuild(ctx, b); err != nil {
		return nil, err
	}
	if o.Usual {
		b.runner, p.departures = p.plain, nil
	}
	if p.isBaseNamed {
		p.base, err = l.mergeBase(o.Base)
	} else {
		p.base, err = l.greenBase(p.toolchain)
	}
	if err != nil {
		return nil, err
	}
	if p.changed = uncommitted; p.base != "" {
		if err := l.findChanges(p, uncommitted); err != nil {
			return nil, err
		}
	}
	if p.idle != "" && !o.Full && !p.isNamed && !asksForTests(b.flags) {
		return p, nil
	}
	if p.listing, err = listing(); err != nil {
		return nil, err
	}
	return p, l.choose(p, o)
}

// asksForTests reports whether flags name tests or benchmarks, which the user wants to see run though nothing has changed.
func asksForTests(flags []string) bool {
	run, _ := gotool.Flag(flags, "run")
	return run != "" || gotool.Parse(flags).Reports()
}

func (l *Loop) changedFrom(base, tree string) ([]string, error) {
	files, err := l.Diff(base, tree)
	return worktree.Paths(files), err
}

// findChanges lists all that differs from p's base, committed or not, and makes p idle if no test can tell.
func (l *Loop) findChanges(p *plan, uncommitted []string) (err error) {
	if p.changed, err = l.changedFrom(p.base, p.tree); err != nil {
		return err
	}
	dirty, err := p.dirty()
	if err != nil {
		return err
	}
	// An edit that undoes a commit is no change since the base, yet the hook asks for its proof.
	if p.isBaseNamed {
		uncommitted = nil
	}
	if p.changed = slices.Concat(p.changed, sets.Without(uncommitted, p.changed), dirty); len(p.changed) == 0 {
		p.idle = fmt.Sprintf("Nothing to test: no file has changed since %.12s. guard test --full runs everything.", p.base)
		return nil
	}
	docs, err := p.project.DocsOnly(p.changed)
	if docs {
		p.idle = "Nothing to test: only documents changed, which need no proof."
	}
	return err
}

// choose selects the packages of a plan that is going to run.
func (l *Loop) choose(p *plan, o TestOptions) (err error) {
	if p.Selection, err = p.project.Select(p.listing, p.changed); err != nil {
		return err
	}
	switch {
	case o.Full:
		p.Selection, p.base = p.Widen("a full run was asked for", true), ""
	case p.base == "":
		p.Selection = p.Widen("no commit here is known to pass", true)
	case p.idle != "" && p.isNamed:
		p.Selection = p.Only(func(affected.Choice) bool { return false })
	case p.idle != "":
		p.Selection = p.Widen("no change narrows the search for the named tests", false)
	}
	if p.idle = ""; !p.isNamed {
		return nil
	}
	here, err := l.Repo.Git("rev-parse", "--show-prefix")
	if err != nil {
		return err
	}
	patterns := slices.Clone(o.Packages)
	for i, pattern := range patterns {
		if inside, err := filepath.Rel(l.Path(here), pattern); err == nil { // only for an absolute one
			patterns[i] = "./" + filepath.ToSlash(inside)
		}
	}
	p.Selection, p.unnamed, err = p.Named(path.Clean(here), patterns)
	return err
}
