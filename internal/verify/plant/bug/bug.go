// Package bug finds small bugs to plant in a type-checked file, and rewrites the
// file so that it holds them all, each behind a run-time switch.
//
// Each bug is also an edit that a person could make: it compiles, and does what the switch does.
package bug

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Kind is a way to go wrong. The more telling ones come first.
type Kind uint8

// The kinds.
const (
	Condition Kind = iota // it is always true, or never
	Boundary              // < for <=, and the like
	Statement             // it is left out
	Call                  // its argument stands for it
	Loop                  // it stops after one round
	Value                 // a number is off by one, a text differs, or a value is nil
	Error                 // it is dropped, or not looked at
	Probe                 // no bug: it only shows that some lines ran
)

// A Bug is one edit to one file.
type Bug struct {
	ID       int // from 1, given by the caller before Rewrite
	Kind     Kind
	Path     string
	Function string // or the variable that it initialises
	// Before starts on Line, where it is the first such text.
	Line          int
	Before, After string
	Lines         []int // where a Probe's statements start
	// Incidental is set where a test has no duty to look: logging, metrics, a message's words, a delay, cleaning up.
	Incidental bool

	first, last int // the lines of the code that goes wrong
	wrap        wrap
}

// Touches reports whether the code that goes wrong is on any of lines.
func (b *Bug) Touches(lines map[int]bool) bool {
	for line := b.first; line <= b.last; line++ {
		if lines[line] {
			return true
		}
	}
	return false
}

// A wrap is the text that goes around some source. In it, § stands for the switch's package and # for the bug's number.
type wrap struct {
	start, end  int
	open, close string
	// If there is a middle, it replaces the operator at op.
	op, opEnd int
	middle    string
}

// Folder is where Switch must lie, at the top of each module with a rewritten file.
const Folder = "guardtoggle_"

// Switch is the source of the package that rewritten files import.
//
//go:embed toggle/toggle.go
var Switch []byte

// Rewrite returns the file with bugs, which must be in the order that Find gave. Every line keeps its number.
func (f *File) Rewrite(module string, bugs []*Bug) []byte {
	type splice struct {
		at, rank, skip int
		text           string
	}
	splices := []splice{{at: f.offset(f.Syntax.Name.End()), text: fmt.Sprintf("; import %s %q", Folder, module+"/"+Folder)}}
	for i, b := range bugs {
		w, fill := b.wrap, strings.NewReplacer("§", Folder, "#", strconv.Itoa(b.ID)).Replace
		// Find gives the outer before the inner, so at one place the later closes first, and the earlier opens first.
		splices = append(splices, splice{w.start, i + 1, 0, " " + fill(w.open)})
		if w.close != "" {
			splices = append(splices, splice{w.end, -i - 1, 0, fill(w.close)})
		}
		if w.middle != "" {
			splices = append(splices, splice{w.op, 0, w.opEnd - w.op, w.middle})
		}
	}
	slices.SortFunc(splices, func(a, b splice) int { return cmp.Or(a.at-b.at, a.rank-b.rank) })
	var out []byte
	done := 0
	for _, s := range splices {
		out = append(append(out, f.Source[done:s.at]...), s.text...)
		done = s.at + s.skip
	}
	return append(out, f.Source[done:]...)
}
