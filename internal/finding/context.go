package finding

import "time"

// Context is what a reviewer would otherwise go and fetch. It has no part in a verdict or a fingerprint.
type Context struct {
	// Diff is the lines of the change that bear on the finding, marked as in a unified diff. A line with no mark is a heading.
	Diff string `json:"diff,omitempty"`
	// Gained is a sentence on the tests or cases that the change adds where it removes one.
	Gained string `json:"gained,omitempty"`
	// Production holds the edits to production code that bear on the finding, the likeliest cause first.
	Production []Hunk `json:"production,omitempty"`
	// Nearest is the new test that is most like a removed one.
	Nearest *Test   `json:"nearest,omitempty"`
	AddedBy *Commit `json:"added_by,omitempty"` // the commit that git blame gives for the lost check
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
