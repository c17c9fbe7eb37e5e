package worktree

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/testguard/testguard/internal/git/change"
)

const (
	attemptRefs    = "refs/guard/attempts/"
	attemptSubject = "tcr attempt: "
)

// An Attempt is work that was taken out of a checkout. It has two parts.
//
// Its ref is the journal, written before any file moves:
//
//	REF      the work; it differs from REF~1 at just the paths that are taken
//	REF~1    what replaces it
//	REF~2    the index, whose content may be nowhere else
//	REF~2^2  the very bytes of the files that git's filters change, if there are any
//
// Its folder holds the files themselves, as far as they have been moved there.
type Attempt struct {
	ID      string
	Message string
}

// Ref returns the name of the attempt's journal.
func (a Attempt) Ref() string { return attemptRefs + a.ID }

func (w *Worktree) folderOf(a Attempt) folder {
	return folder(filepath.Join(w.CommonDir, "guard", "attempts", a.ID))
}

// Record makes a commit on no branch. It needs neither the user's identity nor a signing key.
func (w *Worktree) Record(tree, message string, parents ...string) (string, error) {
	args := []string{"-c", "user.name=guard", "-c", "user.email=guard@localhost", "commit-tree", "--no-gpg-sign", "-m", message}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return w.Git(append(args, tree)...)
}

// journal holds the trees of an attempt's ref.
type journal struct{ work, kept, staged, unfiltered string }

func (w *Worktree) save(j journal, message string) (Attempt, error) {
	parents := []string{"HEAD"}
	if j.unfiltered != "" {
		id, err := w.Record(j.unfiltered, "unfiltered files of "+message)
		if err != nil {
			return Attempt{}, err
		}
		parents = append(parents, id)
	}
	for _, layer := range [][2]string{{j.staged, "index of "}, {j.kept, "kept from "}, {j.work, attemptSubject}} {
		id, err := w.Record(layer[0], layer[1]+message, parents...)
		if err != nil {
			return Attempt{}, err
		}
		parents = []string{id}
	}
	var unique [4]byte // The same work can fail twice in a second.
	_, _ = rand.Read(unique[:])
	a := Attempt{time.Now().UTC().Format("20060102-150405-") + fmt.Sprintf("%x", unique)[:7], message}
	_, err := w.Git("update-ref", a.Ref(), parents[0], "")
	return a, err
}

// Attempts lists the clone's attempts, the newest first.
func (w *Worktree) Attempts() ([]Attempt, error) {
	out, err := w.Git("for-each-ref", "--sort=-refname", "--format=%(refname) %(subject)", attemptRefs)
	var all []Attempt
	for line := range strings.Lines(out) {
		ref, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		all = append(all, Attempt{strings.TrimPrefix(ref, attemptRefs), strings.TrimPrefix(subject, attemptSubject)})
	}
	return all, err
}

// FindAttempt returns the attempt with this id or ref.
func (w *Worktree) FindAttempt(name string) (Attempt, error) {
	all, err := w.Attempts()
	if err != nil {
		return Attempt{}, err
	}
	i := slices.IndexFunc(all, func(a Attempt) bool { return name == a.ID || name == a.Ref() })
	if i < 0 {
		return Attempt{}, fmt.Errorf("there is no attempt %q: guard attempts lists them", name)
	}
	return all[i], nil
}

// Taken returns what an attempt took out of the checkout.
func (w *Worktree) Taken(a Attempt) ([]change.File, error) { return w.Diff(a.Ref()+"~1", a.Ref()) }

// Delete removes an attempt for good.
func (w *Worktree) Delete(a Attempt) error {
	if err := os.RemoveAll(string(w.folderOf(a))); err != nil {
		return err
	}
	_, err := w.Git("update-ref", "-d", a.Ref())
	return err
}

// Lock waits until no other guard is changing this checkout. The lock ends with the process at the latest.
func (w *Worktree) Lock(ctx context.Context) (unlock func(), err error) {
	type outcome struct {
		unlock func()
		err    error
	}
	locked := make(chan outcome)
	go func() {
		unlock, err := lockedfile.MutexAt(filepath.Join(w.GitDir, "guard-checkout")).Lock()
		select {
		case locked <- outcome{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case o := <-locked:
		return o.unlock, o.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
