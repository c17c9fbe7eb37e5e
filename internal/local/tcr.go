package local

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/internal/compare/golden"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/local/e2e"
)

// TCR tests the uncommitted work, and commits it if that passes or reverts it if that fails.
func (l *Loop) TCR(ctx context.Context, message string, revertTests bool, flags []string) error {
	s, err := l.begin()
	if err != nil {
		return err
	}
	tools, err := toolchain(ctx, gotool.Runner{Root: l.Root})
	if err != nil {
		return err
	}
	if name := l.narrowing(flags, tools); name != "" {
		return fmt.Errorf("-%s leaves tests out, so a pass would prove nothing: drop it, or make it the project's own in test.flags", name)
	}
	deposits, err := e2e.Read(l.Root)
	if err != nil {
		return err
	}
	held := deposits.Pending(l.Root, s.changes)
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

	result, err := l.testStep(ctx, s, tree, held, deposits, flags)
	if err != nil && !errors.Is(err, ErrRefused) {
		return untouched(err)
	}
	if err := l.still(ctx, s); err != nil {
		return untouched(err)
	}
	switch {
	case err == nil:
		return l.commit(ctx, s, tree, "tcr: "+strings.TrimPrefix(message, "tcr: "))
	case !result.Failed():
		return l.Refuse("Nothing was committed or reverted.")
	case slices.ContainsFunc(result, isToolFailure):
		return untouched(errors.New("the failure may be the tools' and not the change's"))
	}
	return l.revert(s, changes, revertTests, message)
}

const overlayFlag = "-overlay="

// testStep tests tree in place, where ignored files are at hand, with the held files as HEAD has them.
func (l *Loop) testStep(ctx context.Context, s step, tree string, held []string, deposits e2e.Deposits, flags []string) (gotool.Result, error) {
	var own []string
	if len(held) > 0 {
		dir, err := os.MkdirTemp("", "guard-overlay-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir) //nolint:errcheck // Only temporary files.
		overlay, err := l.overlay(dir, s, held)
		if err != nil {
			return nil, err
		}
		own = append(own, overlayFlag+overlay)
	}
	overlaid := worktree.Snapshot{Tree: tree, Sparse: s.disk.Sparse}
	b, err := l.bench(ctx, tree, overlaid, append(own, flags...))
	if err != nil {
		return nil, err
	}
	defer b.close()
	b.disk = s.disk.Tree
	p, err := l.plan(ctx, b, TestOptions{})
	if err != nil {
		return nil, err
	}
	p.skip = map[string]string{} // by folder, since a unit test elsewhere may have the same name
	usual, _ := gotool.Flag(slices.Concat(l.Settings.Test.Command, l.Settings.Test.Flags), "skip")
	for _, d := range deposits {
		p.skip[d.Dir] = strings.TrimSuffix(gotool.Pattern(d.Test)+"|"+cmp.Or(p.skip[d.Dir], usual), "|")
	}
	return l.run(ctx, p, flags)
}

func (l *Loop) overlay(dir string, s step, held []string) (string, error) {
	replace := map[string]string{}
	for i, f := range s.changes {
		if !slices.Contains(held, f.Path) {
			continue
		}
		replace[l.Path(f.Path)] = "" // absent
		if f.Base.Exists() {
			replace[l.Path(f.Path)] = filepath.Join(dir, strconv.Itoa(i)+".go")
			data, err := l.Read(f.Base)
			if err := errors.Join(err, os.WriteFile(replace[l.Path(f.Path)], data, 0o600)); err != nil {
				return "", err
			}
		}
	}
	name := filepath.Join(dir, "overlay.json")
	data, err := json.Marshal(struct{ Replace map[string]string }{replace})
	return name, errors.Join(err, os.WriteFile(name, data, 0o600))
}

// isToolFailure reports whether a package failed for a reason that need not lie
// in the code: a missing module or compiler, a full disk, a kill from outside.
func isToolFailure(p gotool.Outcome) bool {
	output := p.Output
	for _, test := range p.Tests {
		output += test.Output
	}
	if p.Status == gotool.NotBuilt {
		return !regexp.MustCompile(`\.\w+:\d+|import cycle|found packages`).MatchString(output) ||
			regexp.MustCompile(`go\.sum|go\.mod|required module|module lookup|-mod=|@v\d|https?://|No such file|no space left`).MatchString(output)
	}
	return p.Status == gotool.Failed &&
		regexp.MustCompile(`(?m)^(signal: (killed|interrupt|terminated|hangup)|fork/exec |SIGQUIT: )|no space left on device`).MatchString(output)
}

func (l *Loop) revert(s step, changes []change.File, revertTests bool, message string) error {
	var kept []string
	changes = slices.DeleteFunc(changes, func(f change.File) bool {
		keep := !revertTests && (strings.HasSuffix(f.Path, "_test.go") || affected.IsTestData(f.Path) || golden.Watches(l.Settings, f.Path))
		if keep {
			kept = append(kept, f.Path)
		}
		return keep
	})
	if len(changes) == 0 {
		return l.Refuse("Red. Only tests changed, and they are kept: now make them pass.")
	}
	ref, err := l.Save(s.disk.Tree, worktree.Paths(changes), "tcr attempt: "+message)
	if err != nil {
		return fmt.Errorf("cannot save the attempt, so nothing was reverted: %w", err)
	}
	l.Say("Red. The attempt is saved. To get it back:")
	l.Say("    git cherry-pick --no-commit %s", ref)
	left, err := l.Revert(changes)
	if err != nil {
		return err
	}
	if len(kept) > 0 {
		l.Say("Kept the tests: %s.", Few(kept))
	}
	if len(left) > 0 {
		l.Say("Left alone, since git does not hold all that is there: %s.", Few(left))
	}
	reverted := slices.DeleteFunc(worktree.Paths(changes), func(name string) bool { return slices.Contains(left, name) })
	return l.Refuse("Reverted: %s.", cmp.Or(Few(reverted), "nothing"))
}
