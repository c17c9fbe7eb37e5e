package forge

import (
	"context"
	"time"
)

// A Witness can say how a change came by its labels.
type Witness interface {
	// Labels returns the labels that are on the change now and start with prefix.
	Labels(ctx context.Context, prefix string) ([]Label, error)
	// Reviewed returns the change as it stood when the label was added, or the
	// zero Version if that cannot be told for certain.
	Reviewed(ctx context.Context, label Label) (Version, error)
}

// A Label is a label on a change.
type Label struct {
	Name string
	By   *Account // nil when nothing can say
	at   time.Time
}

// An Account is whoever added a label.
type Account struct {
	Name   string // empty if the account is deleted
	Bot    bool
	Author bool // of the change
}

// A Version is a change at one time. Base is empty unless the forge gives it.
type Version struct{ Base, Head string }
