package finding

import "time"

// Context is what a reviewer would otherwise go and fetch. It has no part in a verdict or a fingerprint.
type Context struct {
	// Production holds the edits to production code that bear on the finding, the likeliest cause first.
	Production []Hunk `json:"production,omitempty"`
	// Nearest is the new test that is most like a removed one.
	Nearest *Test   `json:"nearest,omitempty"`
	AddedBy *Commit `json:"added_by,omitempty"` // the commit that added the lost check
	// Reasons are the author's, from the commits that touch the finding's file.
	Reasons []string `json:"reasons,omitempty"`
}

// A Place is a line of a file.
type Place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

// A Test is a test of the head.
type Test struct {
	Name string `json:"name"`
	Place
}

// A Hunk is one run of changed lines. Its place is in the head, or in the base when the file is gone.
type Hunk struct {
	Place
	Before string `json:"before"`
	After  string `json:"after"`
}

// A Commit is one of the base's history.
type Commit struct {
	ID      string    `json:"id"`
	Subject string    `json:"subject"`
	Date    time.Time `json:"date"`
}
