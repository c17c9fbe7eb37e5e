// Package hook holds what git and coding agents run at their own moments.
package hook

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/affected"
)

// PreCommit refuses a commit without a proof for exactly its tree. One that is only too old is renewed.
func PreCommit(ctx context.Context, l *local.Loop) error {
	tree, err := l.Staged()
	if err != nil {
		return err
	}
	problem, now, maxAge := "no test run has passed on exactly what is being committed", time.Now(), time.Duration(l.Settings.Hooks.ProofMaxAge)
	isStale := false
	for _, p := range l.Proofs.All() {
		switch {
		case p.Tree != tree:
		case p.Fresh(now, maxAge):
			return nil
		case p.Time.After(now):
			problem = "the proof for this commit is dated in the future"
		default:
			isStale = true
		}
	}
	head, err := l.Head()
	if err != nil || head == tree {
		return err
	}
	if docs, err := docsOnly(l, head, tree); docs || err != nil {
		return err
	}
	if isStale {
		l.Say("guard: the proof for this commit is more than %gs old, so the tests run again.", maxAge.Seconds())
		return renew(ctx, l, tree)
	}
	// Plain guard test would often do, but there is no time to find out whether the disk holds the same.
	mend := "guard test --staged"
	if !l.HasOwnIndex() {
		mend = "guard test --tree " + tree[:12] // the index that git made for this commit is about to go
	}
	l.Say("guard: %s. Run this, and commit again:", problem)
	return l.Refuse("    %s", mend)
}

func renew(ctx context.Context, l *local.Loop, tree string) error {
	// git gives this hook the commit's author, which would override that of each commit that a test makes.
	// It gives no committer, so with one the variables are the user's own.
	if os.Getenv("GIT_COMMITTER_NAME") == "" {
		if err := errors.Join(os.Unsetenv("GIT_AUTHOR_NAME"), os.Unsetenv("GIT_AUTHOR_EMAIL"), os.Unsetenv("GIT_AUTHOR_DATE")); err != nil {
			return err
		}
	}
	return l.Test(ctx, local.TestOptions{Tree: tree, Usual: true})
}

func docsOnly(l *local.Loop, head, tree string) (bool, error) {
	list := sync.OnceValues(func() (affected.Project, error) { return l.Project(tree) })
	go list() //nolint:errcheck // Its reader sees the error.
	changes, err := l.Diff(head, tree)
	if err != nil || !affected.Documents(worktree.Paths(changes)) {
		return false, err
	}
	project, err := list()
	if err != nil {
		return false, err
	}
	return project.DocsOnly(worktree.Paths(changes))
}
