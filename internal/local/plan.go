package local

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/local/affected"
)

// A plan is a selection on a bench.
type plan struct {
	*bench
	affected.Selection
	base      string // the commit that is taken to be green
	toolchain string
	idle      string            // why there is nothing to run
	skip      map[string]string // by folder, a pattern for the deposits that stay out of the run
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
		if tree, err = l.Git("rev-parse", "--verify", "--end-of-options", o.Tree+"^{tree}"); err != nil {
			err = fmt.Errorf("--tree takes a tree or a commit, and this repository has no %q", o.Tree)
		}
	}
	if err != nil {
		return nil, err
	}
	b, err := l.bench(ctx, tree, disk, o.Flags)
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
	p = &plan{bench: b}
	head, err := l.Head()
	if err != nil {
		return nil, err
	}
	uncommitted, err := l.Diff(head, b.tree)
	if err != nil {
		return nil, err
	}
	// go list takes longer than all the rest, so it starts as soon as it is known to be needed.
	listing := sync.OnceValues(func() (affected.Listing, error) { return b.project.List(ctx, b.runner) })
	if o.Full || !affected.Documents(worktree.Paths(uncommitted)) {
		go listing() //nolint:errcheck // Its readers see the error.
	}
	if p.toolchain, err = toolchain(ctx, b.runner); err != nil {
		return nil, err
	}
	var changed []string
	everything := "a full run was asked for"
	if !o.Full {
		everything = "no commit here is known to pass"
		if p.base, err = l.greenBase(o.Base, p.toolchain); err != nil {
			return nil, err
		}
	}
	if p.base != "" {
		if changed, err = l.changes(p, worktree.Paths(uncommitted), o.Base != ""); err != nil || p.idle != "" {
			return p, err
		}
	}
	packages, err := listing()
	if err != nil {
		return nil, err
	}
	if p.base == "" {
		p.Selection, err = b.project.All(packages, everything)
	} else {
		p.Selection, err = b.project.Select(packages, changed)
	}
	return p, err
}

// changes returns the paths to select by, or makes p idle. What is about to be
// committed decides whether tests are needed, as it does in the hook, unless the user named the base.
func (l *Loop) changes(p *plan, uncommitted []string, baseNamed bool) ([]string, error) {
	files, err := l.Diff(p.base, p.tree)
	if err != nil {
		return nil, err
	}
	sinceBase, deciding := worktree.Paths(files), uncommitted
	if baseNamed || len(uncommitted) == 0 {
		deciding = sinceBase
	}
	for _, f := range p.project.Files { // no tree shows the edits inside a submodule
		if f.Kind == change.Submodule && l.IsDirty(f.Path) {
			deciding = append(deciding, f.Path)
		}
	}
	if len(deciding) == 0 {
		p.idle = fmt.Sprintf("Nothing to test: no file has changed since %.12s. guard test --full runs everything.", p.base)
		return nil, nil
	}
	if docs, err := p.project.DocsOnly(deciding); docs || err != nil {
		p.idle = "Nothing to test: only documents changed, which need no proof."
		return nil, err
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(sinceBase, deciding)))), nil
}
