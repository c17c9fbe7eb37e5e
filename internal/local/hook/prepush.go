package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/affected"
)

// PrePush runs CI's checks on each commit that refs, in git's format, push.
func PrePush(ctx context.Context, l *local.Loop, refs io.Reader) error {
	if os.Getenv("SKIP_PRE_PUSH") == "1" {
		l.Say("guard: the pre-push checks are skipped, as SKIP_PRE_PUSH=1 asks.")
		return nil
	}
	tips, err := pushedTips(l, refs)
	if err != nil {
		return err
	}
	for _, t := range tips {
		if len(tips) > 1 || !t.isHead {
			l.Say("guard: checking %s (%.12s).", t.ref, t.ID)
		}
		if err := check(ctx, l, t); err != nil {
			return err
		}
	}
	return nil
}

// A tip is the commit that a pushed ref is to name.
type tip struct {
	git.Commit
	ref    string // as the user named it
	isHead bool
}

// pushedTips reads the list that git gives the pre-push hook, and returns the commits to check, each once.
func pushedTips(l *local.Loop, refs io.Reader) ([]tip, error) {
	head, err := l.Repo.Lookup("HEAD")
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(refs)
	if err != nil {
		return nil, err
	}
	if remote := os.Getenv("PRE_COMMIT_REMOTE_BRANCH"); remote != "" { // pre-commit reads the list itself, and passes on one ref
		ref := cmp.Or(os.Getenv("PRE_COMMIT_LOCAL_BRANCH"), "HEAD")
		text = fmt.Appendf(text, "%s %s %s 0\n", ref, cmp.Or(os.Getenv("PRE_COMMIT_TO_REF"), ref), remote)
	}
	var branches, tags []tip
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line) // the local ref, which may hold blanks, its id, the remote ref and its id
		if len(fields) < 4 || fields[0] == "(delete)" {
			continue
		}
		n := len(fields) - 3
		commit, err := l.Repo.Lookup(fields[n])
		if err != nil {
			return nil, err
		}
		t := tip{Commit: commit, ref: strings.Join(fields[:n], " "), isHead: commit.ID == head.ID}
		switch {
		case !commit.Exists(): // a tag of a tree or a blob
		case strings.HasPrefix(fields[n+1], "refs/tags/") && !t.isHead:
			tags = append(tags, t)
		default:
			branches = append(branches, t)
		}
	}
	// A tag of an old commit brings no code of its own, and git push --tags may bring hundreds.
	known := []string{"--not", "--remotes"}
	var tips []tip
	add := func(t tip) {
		if !slices.ContainsFunc(tips, func(other tip) bool { return other.ID == t.ID }) {
			tips = append(tips, t)
		}
	}
	for _, t := range branches {
		add(t)
		known = append(known, t.ID)
	}
	for _, t := range tags {
		if news, err := l.Git(slices.Concat([]string{"rev-list", "--max-count=1", t.ID}, known, []string{"--"})...); err != nil {
			return nil, err
		} else if news != "" {
			add(t)
		}
	}
	return tips, nil
}

func check(ctx context.Context, l *local.Loop, t tip) error {
	at, err := l.LayOut(ctx, t.ID)
	if errors.Is(err, affected.ErrNoModule) { // such as a branch of web pages, or git's notes
		l.Say("guard: %s holds no Go module, so there is nothing to run.", t.ref)
		return nil
	} else if err != nil {
		return err
	}
	hooks := at.Settings.Hooks
	if t.isHead {
		hooks = l.Settings.Hooks
	}
	preview(ctx, l, t)
	if os.Getenv("PRE_PUSH_GENERATE") == "1" {
		err = generate(ctx, l, at, hooks.Generate)
	}
	if err == nil {
		err = step(ctx, l, at, hooks.Lint, "vet")
	}
	at.Close() // The tests get files that no linter has rewritten.
	if err != nil {
		return err
	}
	if at.IsProved {
		l.Say("guard: every test has already passed on this tree.")
		return nil
	}
	return l.Test(ctx, local.TestOptions{Full: true, Tree: t.ID, Usual: true})
}

// preview never blocks, since approval comes after the push.
func preview(ctx context.Context, l *local.Loop, t tip) {
	r, err := gate.Run(ctx, gate.Options{Dir: l.Root, Head: t.ref})
	if err != nil {
		l.Say("guard: note: cannot tell what guard will say in CI: %v.", err)
		return
	}
	if stops := finding.Stops(r.Findings); len(stops) > 0 {
		l.Show(l.Accepted().Without(stops))
		l.Say("guard: CI will ask a person to review %s to what the tests check. That does not block this push.", report.Plural(len(stops), "change"))
	} else if r.Target.Itself {
		l.Say("guard: note: there is no other branch to compare %s with.", r.Target.Name)
	} else if !r.IsEmpty() {
		l.Say("guard: CI will find nothing that needs a person's review.")
	}
}

func generate(ctx context.Context, l *local.Loop, at local.Layout, command string) error {
	before, err := at.Survey()
	if err != nil {
		return err
	}
	if err := step(ctx, l, at, command, "generate"); err != nil {
		return err
	}
	after, err := at.Survey()
	if err != nil {
		return err
	}
	changes, err := at.Diff(before.Tree, after.Tree)
	if len(changes) > 0 {
		return l.Refuse("guard: generating changed %s. Commit what it generates, and push again.", local.Few(worktree.Paths(changes)))
	}
	return err
}

// step runs a shell command from the settings, or else a verb of the go tool in every module.
func step(ctx context.Context, l *local.Loop, at local.Layout, command, verb string) error {
	runner := at.Runner
	args, dirs := []string{"sh", "-c", command}, []string{"."}
	if command == "" {
		dirs = at.Modules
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
