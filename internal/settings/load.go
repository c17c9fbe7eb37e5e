package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/testguard/testguard/internal/git/change"
)

const maxSize = 1 << 20

// An Error is a mistake in the settings file.
type Error struct {
	Line    int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", File, e.Line, e.Problem) }

// Load returns the settings in t, or the defaults if it has none. A mistake in
// the file is an *Error.
func Load(t change.Tree) (Settings, error) {
	entry, err := change.Find(t, File)
	if err != nil || !entry.Exists() {
		return Default(), err
	}
	if entry.Kind != change.Regular {
		return Default(), &Error{1, "must be a regular file, not a link or a folder"}
	}
	blobs, err := t.Read(entry)
	if err != nil {
		return Default(), err
	}
	if blobs[0].TooLarge || len(blobs[0].Data) > maxSize {
		return Default(), &Error{1, "is over the limit of 1 MiB"}
	}
	return Parse(blobs[0].Data)
}

// Parse reads the text of a settings file. With an *Error it returns the defaults.
func Parse(text []byte) (Settings, error) {
	s := Default()
	var doc, extra yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return s, nil
	} else if err != nil {
		return s, syntaxError(err)
	}
	if err := decoder.Decode(&extra); err == nil && extra.Content[0].Tag != "!!null" {
		return s, mistake(&extra, "holds a second document: remove the --- line")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return s, syntaxError(err)
	}
	if err := check(doc.Content[0], reflect.TypeFor[Settings](), "the file"); err != nil {
		return s, err
	}
	if err := doc.Decode(&s); err != nil {
		return Default(), syntaxError(err)
	}
	for i := range s.Regression {
		layout := &s.Regression[i]
		layout.Suites = path.Clean(layout.Suites)
		for j, folder := range layout.Goldens {
			layout.Goldens[j] = path.Clean(folder)
		}
	}
	return s, nil
}

// syntaxError takes the line out of the YAML library's message.
func syntaxError(err error) error {
	e := &Error{Line: 1, Problem: strings.TrimPrefix(err.Error(), "yaml: ")}
	mismatch, wellFormed := errors.AsType[*yaml.TypeError](err)
	if wellFormed {
		e.Problem = mismatch.Errors[0]
	}
	if _, err := fmt.Sscanf(e.Problem, "line %d:", &e.Line); err == nil {
		_, e.Problem, _ = strings.Cut(e.Problem, ": ")
	}
	if !wellFormed {
		e.Problem = "invalid YAML: " + e.Problem
	}
	return e
}
