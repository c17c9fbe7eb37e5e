package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local"
)

// PrePush runs CI's checks on the checked-out commit, if refs, in git's format, push it.
func PrePush(ctx context.Context, l *local.Loop, refs io.Reader) error {
	if os.Getenv("SKIP_PRE_PUSH") == "1" {
		l.Say("guard: the pre-push checks are skipped, as SKIP_PRE_PUSH=1 asks.")
		return nil
	}
	if pushed, err := pushesHead(l, refs); err != nil || !pushed {
		return err
	}
	tree, err := l.Head()
	if err != nil {
		return err
	}
	disk, err := l.Snapshot()
	if err != nil {
		return err
	}
	if disk.Tree != tree {
		l.Say("guard: warning: the checks see uncommitted changes, which CI will not.")
	}
	preview(ctx, l)
	if os.Getenv("PRE_PUSH_GENERATE") == "1" {
		if err := generate(ctx, l, disk.Tree); err != nil {
			return err
		}
	}
	if err := step(ctx, l, disk.Tree, l.Settings.Hooks.Lint, "vet"); err != nil {
		return err
	}
	if l.HasFullProof(ctx, tree, disk.Tree) {
		l.Say("guard: every test has already passed on this tree.")
		return nil
	}
	if err = l.Test(ctx, local.TestOptions{Full: true}); errors.Is(err, local.ErrChanged) { // they passed, and a push needs no proof
		l.Say("guard: warning: %v.", err)
		return nil
	}
	return err
}

func pushesHead(l *local.Loop, refs io.Reader) (bool, error) {
	head, err := l.Repo.Lookup("HEAD")
	if err != nil {
		return false, err
	}
	text, err := io.ReadAll(refs)
	if remote := os.Getenv("PRE_COMMIT_REMOTE_BRANCH"); remote != "" { // pre-commit reads the list itself, and passes on one ref
		text = fmt.Appendf(text, "%s %s %s 0\n", cmp.Or(os.Getenv("PRE_COMMIT_LOCAL_BRANCH"), "HEAD"), cmp.Or(os.Getenv("PRE_COMMIT_TO_REF"), head.ID), remote)
	}
	pushed := false
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line) // the local ref and id, the remote ref and id
		if len(fields) < 4 || fields[0] == "(delete)" {
			continue
		}
		tip, err := l.Repo.Lookup(fields[len(fields)-3])
		if err != nil {
			return false, err
		}
		if tip.ID == head.ID {
			pushed = true
		} else {
			l.Say("guard: note: %s is not the checked-out commit, so it is pushed unchecked.", fields[0])
		}
	}
	return pushed, err
}

// preview never blocks, since approval comes after the push.
func preview(ctx context.Context, l *local.Loop) {
	r, err := gate.Run(ctx, gate.Options{Dir: l.Root, Head: "HEAD"})
	if err != nil {
		l.Say("guard: note: cannot tell what guard will say in CI: %v.", err)
		return
	}
	if stops := finding.Stops(r.Findings); len(stops) > 0 {
		l.Show(l.Accepted().Without(stops))
		l.Say("guard: CI will ask a person to review %s to what the tests check. That does not block this push.", report.Plural(len(stops), "change"))
	} else {
		l.Say("guard: CI will find nothing that needs a person's review.")
	}
}

func generate(ctx context.Context, l *local.Loop, before string) error {
	if err := step(ctx, l, before, l.Settings.Hooks.Generate, "generate"); err != nil {
		return err
	}
	after, err := l.Snapshot()
	if err != nil {
		return err
	}
	changes, err := l.Diff(before, after.Tree)
	if len(changes) > 0 {
		return l.Refuse("guard: generating changed %s. Commit that, and push again.", local.Few(worktree.Paths(changes)))
	}
	return err
}

// step runs a shell command from the settings, or else a verb of the go tool in every module.
func step(ctx context.Context, l *local.Loop, tree, command, verb string) error {
	runner := gotool.Runner{Root: l.Root, Command: l.Settings.Test.Command, Flags: l.Settings.Test.Flags}
	args, dirs := []string{"sh", "-c", command}, []string{"."}
	if command == "" {
		project, err := l.Project(tree)
		if err != nil {
			return err
		}
		if dirs, err = project.Modules(); err != nil {
			return err
		}
		args = append(append([]string{"go", verb}, runner.BuildFlags()...), "./...")
		command = local.Shell(args...)
	}
	l.Say("guard: running %s", command)
	for _, dir := range dirs {
		if len(dirs) > 1 { // go vet fails in a module that only pins tools
			if packages, err := runner.List(ctx, dir, "./..."); err == nil && len(packages) == 0 {
				continue
			}
		}
		cmd := runner.Cmd(ctx, dir, args...)
		cmd.Stdout, cmd.Stderr = l.Out, l.Out
		err := cmd.Run()
		if _, failed := errors.AsType[*exec.ExitError](err); failed && ctx.Err() == nil {
			return l.Refuse("guard: %s failed, so nothing is pushed.", command)
		} else if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	return nil
}
