package setup

import (
	"fmt"
	"strings"
)

// A fence marks guard's part of a file that the user writes in too.
type fence struct{ begin, end string }

// cut returns the text before, between and after the marks.
func (f fence) cut(text string) (before, inside, after string, err error) {
	before, rest, found := strings.Cut(text, f.begin+"\n")
	inside, after, closed := strings.Cut(rest, f.end)
	if found && !closed {
		err = fmt.Errorf("the line %q is missing: put it back after guard's part", f.end)
	}
	return before, inside, strings.TrimPrefix(after, "\n"), err
}

// set puts inside between the marks, at the end if they are new. With nothing inside, the marks go too.
func (f fence) set(text, inside string) (string, error) {
	before, old, after, err := f.cut(text)
	switch {
	case inside == "" && old != "" && strings.HasSuffix(before, "\n\n"):
		return before[:len(before)-1] + after, err
	case inside == "":
		return before + after, err
	case old == "" && before != "":
		before = strings.TrimSuffix(before, "\n") + "\n\n"
	}
	return before + f.begin + "\n" + inside + f.end + "\n" + after, err
}
