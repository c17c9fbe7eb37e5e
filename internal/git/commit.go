package git

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	gitobject "github.com/go-git/go-git/v5/plumbing/object"
)

// EmptyTree is the id of the tree with no files, which git always knows.
const EmptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// A Commit is a decoded commit. The zero Commit stands before the first one, and has no files.
type Commit struct {
	ID            string
	Parents       []string // as recorded, even where a shallow clone lacks them
	Subject       string
	Time          time.Time // of committing
	tree, message string
}

// Exists reports whether c is a real commit.
func (c Commit) Exists() bool { return c.ID != "" }

// TreeID returns the id of c's tree.
func (c Commit) TreeID() string { return cmp.Or(c.tree, EmptyTree) }

// Lookup returns the commit that rev names in this clone, or the zero Commit.
func (r *Repo) Lookup(rev string) (Commit, error) {
	if rev == "" || strings.ContainsAny(rev, "\r\n\x00") {
		return Commit{}, nil
	}
	if strings.HasPrefix(rev, ":/") { // A suffix would become part of the text to search for.
		rev, _ = r.Git("rev-parse", "--quiet", "--verify", rev)
	}
	answers, err := r.objects.read(rev + "^{commit}")
	if err != nil || answers[0].id == "" {
		return Commit{}, err
	}
	var decoded gitobject.Commit
	if err := decoded.Decode(encoded{object: answers[0]}); err != nil {
		return Commit{}, fmt.Errorf("commit %s: %w", answers[0].id, err)
	}
	subject, _, _ := strings.Cut(decoded.Message, "\n")
	c := Commit{ID: answers[0].id, Subject: subject, Time: decoded.Committer.When, tree: decoded.TreeHash.String(), message: decoded.Message}
	for _, parent := range decoded.ParentHashes {
		c.Parents = append(c.Parents, parent.String())
	}
	return c, nil
}

// Resolve returns the commit that rev names, fetching it if the clone lacks it.
func (r *Repo) Resolve(rev string) (Commit, error) {
	c, err := r.Lookup(rev)
	if err == nil && !c.Exists() {
		c, err = r.fetchRevision(rev)
	}
	if err == nil && !c.Exists() {
		err = fmt.Errorf("%w %q: name a branch, tag or commit, and git fetch it if it is new", errUnknown, rev)
	}
	return c, err
}

// Parent returns c's first parent, or the zero Commit if c is a root.
func (r *Repo) Parent(c Commit) (Commit, error) {
	if len(c.Parents) == 0 {
		return Commit{}, nil
	}
	return r.Resolve(c.Parents[0])
}

// ErrUnrelated means that two commits share no history.
var ErrUnrelated = errors.New("no merge base")

// MergeBase returns the commit at which head's own work leaves target, deepening
// a shallow clone until that is certain. Several heads stand for their merge.
func (r *Repo) MergeBase(target Commit, heads ...Commit) (Commit, error) {
	ids := []string{target.ID}
	for _, head := range heads {
		if head.ID == target.ID || slices.Contains(head.Parents, target.ID) {
			return target, nil
		}
		ids = append(ids, head.ID)
	}
	shallow := background(r.shallow)
	for depth := 32; ; depth *= 8 {
		id, err := r.Git(append([]string{"merge-base"}, ids...)...)
		if err != nil && !exited(err, 1) {
			return Commit{}, err
		}
		base, err := r.Lookup(id)
		if err != nil || base.ID == target.ID {
			return base, err
		}
		var cut []string
		if isShallow, err := shallow(); err != nil {
			return Commit{}, err
		} else if isShallow {
			if cut, err = r.cutsAbove(base, ids); err != nil {
				return Commit{}, err
			}
		}
		switch {
		case len(cut) == 0 && base.Exists():
			return base, nil
		case len(cut) == 0:
			return Commit{}, fmt.Errorf("%w: %.12s and %.12s share no history; name the right target with --base REV", ErrUnrelated, ids[0], ids[1])
		case depth > 1<<24:
			return Commit{}, fmt.Errorf("%w the history of %.12s: the remote is shallow too", ErrFetch, cut[0])
		}
		if err := r.fetchCommits(depth, cut...); err != nil {
			return Commit{}, err
		}
	}
}

// cutsAbove lists the places where a shallow clone's history of tips stops short
// of base. A better merge base than the one found may hide behind each.
func (r *Repo) cutsAbove(base Commit, tips []string) ([]string, error) {
	args := append([]string{"rev-list", "--max-parents=0"}, tips...)
	if base.Exists() {
		args = append(args, "--max-age="+strconv.FormatInt(base.Time.Unix(), 10), "^"+base.ID)
	}
	out, err := r.Git(append(args, "--")...)
	if err != nil {
		return nil, err
	}
	var cut []string
	for id := range strings.FieldsSeq(out) {
		c, err := r.Lookup(id)
		if err != nil {
			return nil, err
		}
		if len(c.Parents) > 0 {
			cut = append(cut, id)
		}
	}
	return cut, nil
}

// background starts f, and returns a function that waits for its result.
func background[T any](f func() (T, error)) func() (T, error) {
	wait := sync.OnceValues(f)
	go wait() //nolint:errcheck // The caller gets the error from wait.
	return wait
}
