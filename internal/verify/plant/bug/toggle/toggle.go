// Package toggle is the run-time switch of the planted bugs. Its source is compiled into
// the project under test, so it uses nothing that the oldest Go module may not.
//
// It is a package of its own so that it is ready before any variable of the project.
// It starts no goroutine, since tests look for leaked ones.
package toggle

import (
	"os"
	"strconv"
	"sync"
)

// The variables that steer a test program.
const (
	BugVariable   = "GUARD_BUG"   // the number of the one bug that is on
	ReachVariable = "GUARD_REACH" // a file, to which the number of each bug that would have had an effect is added
)

var (
	active, _ = strconv.Atoi(os.Getenv(BugVariable))
	// Each number is written at once, so that a crash loses none. Child processes add theirs.
	reach, _ = os.OpenFile(os.Getenv(ReachVariable), os.O_WRONLY|os.O_APPEND, 0)
	mu       sync.Mutex
	written  []bool
)

func record(id int) {
	mu.Lock()
	defer mu.Unlock()
	for len(written) <= id {
		written = append(written, false)
	}
	if !written[id] {
		written[id] = true
		_, _ = reach.WriteString(strconv.Itoa(id) + "\n") // A lost number only costs a bug its trial.
	}
}

// On reports whether a bug is on.
func On(id int) bool { return id == active }

// Hit is On for a place where the bug would have an effect.
//
//go:noinline
func Hit(id int) bool {
	if reach != nil {
		record(id)
	}
	return id == active
}

// Unlike returns the value of a condition that the bug would force.
//
//go:noinline
func Unlike(id int, forced, value bool) bool {
	if value != forced {
		Hit(id)
	}
	return value
}

// Order compares a with b, and gives tie for equal ones if the bug is on.
//
//go:noinline
func Order(id, tie int, a, b int64) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	case Hit(id):
		return tie
	}
	return 0
}

// One returns what the bug adds to a number.
//
//go:noinline
func One(id int) int {
	if Hit(id) {
		return 1
	}
	return 0
}

// Tail returns what the bug adds to a text.
//
//go:noinline
func Tail(id int) string {
	if Hit(id) {
		return "x"
	}
	return ""
}

// Blank returns a text that the bug would empty.
//
//go:noinline
func Blank(id int, text string) string {
	if Hit(id) {
		return ""
	}
	return text
}
