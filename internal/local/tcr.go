package local

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
)

// TCROptions are the choices of guard tcr.
type TCROptions struct {
	Message     string
	Reason      Reason
	RevertTests bool
	Flags       []string // for go test
}

// TCR tests the uncommitted work, and commits it if that passes or reverts it if that fails.
func (l *Loop) TCR(ctx context.Context, o TCROptions) error {
	s, err := l.begin()
	if err != nil {
		return err
	}
	held := s.deposits.Pending(l.Root, s.changes)
	if len(held) > 0 {
		l.Say("Left for guard e2e deposit: %s.", Few(held))
	}
	tree, err := l.Without(s.disk.Tree, held)
	if err != nil {
		return err
	}
	changes := slices.DeleteFunc(slices.Clone(s.changes), func(f change.File) bool { return slices.Contains(held, f.Path) })
	if len(changes) == 0 {
		l.Say("Nothing to commit.")
		return nil
	}

	choices, result, err := l.testStep(ctx, s, tree, held, o.Flags)
	switch {
	case err == nil:
		return l.commit(ctx, s, tree, "tcr: "+strings.TrimPrefix(o.Message, "tcr: "), o.Reason)
	case !errors.Is(err, ErrRefused):
		return untouched(err)
	case !result.Failed():
		return l.Refuse("Nothing was committed or reverted.")
	}
	if err := l.otherCause(ctx, s, choices, result, o.Flags); err != nil {
		return untouched(err)
	}
	return l.settle(ctx, s, func() error { return l.revert(ctx, s, changes, o) })
}

const overlayFlag = "-overlay="

// testStep tests tree in place, where ignored files are at hand, with the held files as HEAD has them.
func (l *Loop) testStep(ctx context.Context, s step, tree string, held []string, flags []string) ([]affected.Choice, gotool.Result, error) {
	var own []string
	if len(held) > 0 {
		dir, err := os.MkdirTemp("", "guard-overlay-")
		if err != nil {
			return nil, nil, err
		}
		defer os.RemoveAll(dir) //nolint:errcheck // Only temporary files.
		overlay, err := l.overlay(dir, s, held)
		if err != nil {
			return nil, nil, err
		}
		own = append(own, overlayFlag+overlay)
	}
	overlaid := worktree.Snapshot{Tree: tree, Sparse: s.disk.Sparse}
	b, err := l.bench(ctx, tree, overlaid, flags)
	if err != nil {
		return nil, nil, err
	}
	defer b.close()
	b.disk, b.runner = s.disk.Tree, b.runner.With(own...)
	p, err := l.plan(ctx, b, TestOptions{})
	if err != nil {
		return nil, nil, err
	}
	p.skip = map[string]string{} // by folder, since a unit test elsewhere may have the same name
	usual, _ := gotool.Flag(slices.Concat(l.Settings.Test.Command, l.Settings.Test.Flags), "skip")
	for _, d := range s.deposits {
		p.skip[d.Dir] = strings.TrimSuffix(gotool.Pattern(d.Test)+"|"+cmp.Or(p.skip[d.Dir], usual), "|")
	}
	result, err := l.run(ctx, p)
	return p.Packages, result, err
}

// overlay shows the go tool the held files as HEAD has them.
func (l *Loop) overlay(dir string, s step, held []string) (_ string, err error) {
	contents := map[string][]byte{}
	for _, f := range s.changes {
		switch {
		case !slices.Contains(held, f.Path):
		case !f.Base.Exists():
			contents[l.Path(f.Path)] = nil
		default:
			if contents[l.Path(f.Path)], err = l.Read(f.Base); err != nil {
				return "", err
			}
		}
	}
	return gotool.WriteOverlay(dir, contents)
}
