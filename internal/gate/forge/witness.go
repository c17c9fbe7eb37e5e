package forge

import (
	"context"
	"slices"
	"strings"
	"time"
)

// A Witness tells what a forge knows about a pull or merge request.
type Witness interface {
	// Retarget points job at the request's present target. A job that is run
	// again is told the target that it had the first time.
	Retarget(ctx context.Context, job *Job) error
	// Labels returns the labels that are on the request now and start with prefix.
	Labels(ctx context.Context, prefix string) ([]Mark, error)
	// Comments returns the comments that start with prefix, newest first.
	Comments(ctx context.Context, prefix string) ([]Mark, error)
	// Identify adds to an account what takes a call of its own to learn.
	Identify(ctx context.Context, account Account) (Account, error)
	// Reviewed returns the change as it stood when the label was added, or the
	// zero Version if that cannot be told for certain.
	Reviewed(ctx context.Context, label Mark) (Version, error)
	// History returns how the request came by its commits.
	History(ctx context.Context) (History, error)
}

// A Mark is a label or a comment on a request.
type Mark struct {
	Text    string // a label's name, or a comment's first line
	Comment bool
	By      *Account // nil when nothing can say
	// Mutable means that Text may not be what By put there: the comment was
	// edited, or the forge shows a renamed label under its new name.
	Mutable bool
	at      time.Time
}

// An Account is whoever put a mark on a request.
type Account struct {
	Name     string // empty if the account is deleted
	FullName string // as in a commit, if the forge gives it
	Bot      bool
	Opener   bool // of the request
	Standing Standing
	id       int64
}

// Standing says whether the forge takes an account for one of the project's own.
type Standing uint8

// The standings.
const (
	Unknown  Standing = iota // the forge would have let anybody do what the account did, or will not say
	Member                   // on GitHub, one with write access
	ReadOnly                 // on GitHub, triage too
)

// A Version is a change at one time. Base is empty unless the forge gives it.
type Version struct{ Base, Head string }

// A History is what the forge tells of the pushes to a request's branch.
type History struct {
	Head   string // the request's own, which a merge queue's entry is not
	Pushes []Push // newest first
	// Whole means that Pushes accounts for every commit of Head.
	Whole bool
}

// A Push moved a branch. Before is empty if it made the branch.
type Push struct {
	Before, After string
	By            string // an account's name
	at            time.Time
}

// maxPushes is how far back a log of pushes is read.
const maxPushes = 1000

// reachesHead is false while the forge's log lags.
func (h History) reachesHead() bool {
	return slices.ContainsFunc(h.Pushes, func(push Push) bool { return push.After == h.Head })
}

// Unwitnessed returns the labels that start with prefix, with nothing known of how they came.
func Unwitnessed(names []string, prefix string) (labels []Mark) {
	for _, name := range names {
		if strings.HasPrefix(name, prefix) {
			labels = append(labels, Mark{Text: name})
		}
	}
	return labels
}
