package local

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/local/proof"
)

// greenBase returns the nearest commit that is known to pass: one that was
// proved in any worktree, or one of the target branch, which CI has passed. HEAD alone will
// not do, since a merge, a cherry-pick and --no-verify all commit without a proof.
func (l *Loop) greenBase(toolchain string) (string, error) {
	head, err := l.Repo.Lookup("HEAD")
	if err != nil || !head.Exists() {
		return "", err
	}
	fork := l.Fork()
	out, err := l.Git("rev-list", "--first-parent", "--max-count=200", "--format=%T", head.ID, "--")
	var proofs []proof.Proof
	for _, log := range proof.Everywhere(l.CommonDir) {
		proofs = append(proofs, log.All()...)
	}
	oldest := ""
	for words := strings.Fields(out); len(words) >= 3; words = words[3:] { // "commit", its id, its tree
		id, tree := words[1], words[2]
		if id == fork || slices.ContainsFunc(proofs, func(p proof.Proof) bool {
			return p.Tree == tree && p.Toolchain == toolchain && p.Mode != proof.Deposit
		}) {
			return id, nil
		}
		oldest = id
	}
	if c, _ := l.Repo.Lookup(oldest); len(c.Parents) == 0 {
		return cmp.Or(fork, c.ID), err // all the work of a new repository is tested
	}
	return fork, err
}

// mergeBase returns the commit at which HEAD leaves rev, or "" before the first commit.
func (l *Loop) mergeBase(rev string) (string, error) {
	head, err := l.Repo.Lookup("HEAD")
	if err != nil || !head.Exists() {
		return "", err
	}
	target, err := l.Repo.Resolve(rev)
	if err != nil {
		return "", err
	}
	base, err := l.Repo.MergeBase(target, head)
	return base.ID, err
}

// Fork returns the commit at which HEAD leaves its target. It returns "" if there
// is no target, or if that is the branch itself, which cannot vouch for its own commits.
func (l *Loop) Fork() string {
	head, _ := l.Repo.Lookup("HEAD")
	if target, err := l.Repo.LocalTarget("", head); err == nil && head.Exists() && !target.Itself {
		return target.Base.ID
	}
	return ""
}
