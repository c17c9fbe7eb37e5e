package worktree

import (
	"cmp"
	"fmt"

	"github.com/testguard/testguard/internal/sets"
)

// A Committed is what Commit did.
type Committed struct {
	Summary   string   // the branch, the id and the subject; "" if there is no new commit
	Untracked []string // the files that the index did not hold
	// Replaced are the files of which the index held a third version. Attempt keeps those.
	Replaced []string
	Attempt  Attempt
}

// Commit commits exactly tree with git commit, so the user's hooks and signing
// apply. The index changes only after that has worked, and only where the commit differs from its parent.
func (w *Worktree) Commit(tree, message string) (c Committed, err error) {
	before, err := w.Repo.Lookup("HEAD")
	if err != nil {
		return c, err
	}
	staged, err := w.Staged()
	if err != nil {
		return c, err
	}
	_, refusal := w.edit(tree, func(index string) error {
		_, err := w.git(index, nil, "commit", "--quiet", "--message", message)
		return err
	})
	if refusal != nil { // An interrupt may kill git after it has committed.
		if made, _ := w.Git("rev-parse", "HEAD~1", "HEAD^{tree}"); made != before.ID+"\n"+tree {
			return c, refusal
		}
	}
	summary, _ := w.Git("log", "-1", "--no-show-signature", "--format=%h] %s", "HEAD", "--")
	c.Summary = "[" + cmp.Or(w.Branch(), "detached HEAD") + " " + summary
	if err := w.catchUp(&c, before.TreeID(), staged, message); err != nil {
		return c, fmt.Errorf("the commit is made, but the index is still as before it: %w", err)
	}
	return c, nil
}

// catchUp brings the index from the parent of a new commit to HEAD.
func (w *Worktree) catchUp(c *Committed, parent, staged, message string) error {
	committed, err := w.Diff(parent, "HEAD")
	if err != nil {
		return err
	}
	wasStaged, err := w.Diff(parent, staged)
	if err != nil {
		return err
	}
	behind, err := w.Diff(staged, "HEAD")
	if err != nil {
		return err
	}
	stale := sets.Only(Paths(behind), Paths(committed))
	next, err := w.mix(staged, "HEAD", stale)
	if err != nil {
		return err
	}
	// Not just the stale paths: a file also pushes a folder of its name out of the index.
	changes, err := w.Diff(staged, next)
	if err != nil {
		return err
	}
	edited := sets.Of(Paths(wasStaged))
	for _, f := range changes {
		if !f.Base.Exists() {
			c.Untracked = append(c.Untracked, f.Path)
		} else if edited[f.Path] {
			c.Replaced = append(c.Replaced, f.Path)
		}
	}
	if len(c.Replaced) > 0 {
		j := journal{kept: "HEAD^{tree}", staged: staged}
		if j.work, err = w.mix(j.kept, staged, c.Replaced); err != nil {
			return err
		}
		if c.Attempt, err = w.save(j, "staged before "+message); err != nil {
			return err
		}
	}
	return w.stage("HEAD", stale)
}
