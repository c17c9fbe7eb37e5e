package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/suggest"
)

const maxSize = 1 << 20

// An Error is a mistake in the settings file.
type Error struct {
	Line    int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", File, e.Line, e.Problem) }

func mistake(n *yaml.Node, format string, args ...any) error {
	return &Error{n.Line, fmt.Sprintf(format, args...)}
}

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

// check compares the value n of key with the Go type that will hold it, so that
// a new field needs no code here.
func check(n *yaml.Node, t reflect.Type, key string) error {
	if n.Alias != nil {
		n = n.Alias
	}
	if n.Tag == "!!null" && t.Kind() != reflect.String {
		return nil
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return checkMapping(n, t, key)
	case reflect.Slice:
		if n.Kind != yaml.SequenceNode {
			return mistake(n, "%s must be a list, as in [a, b]", key)
		}
		for _, item := range n.Content {
			if err := check(item, t.Elem(), key); err != nil {
				return err
			}
		}
		return nil
	case reflect.Bool:
		if n.Decode(new(bool)) != nil {
			return mistake(n, "%s must be true or false", key)
		}
	}
	if n.Kind != yaml.ScalarNode || n.Value == "" || n.Tag == "!!null" {
		return mistake(n, "%s needs a single value here", key)
	}
	return checkValue(n, t, key)
}

func checkMapping(n *yaml.Node, t reflect.Type, key string) error {
	if n.Kind != yaml.MappingNode {
		return mistake(n, "%s must hold keys and values, as in {key: value}", key)
	}
	what, names, types := keysOf(t)
	for i := 0; i < len(n.Content); i += 2 {
		name := n.Content[i]
		j := slices.Index(names, name.Value)
		if j < 0 {
			return mistake(name, "unknown %s %.60q: did you mean %q?", what, name.Value, suggest.Nearest(name.Value, names))
		}
		if err := check(n.Content[i+1], types[j], name.Value); err != nil {
			return err
		}
	}
	var layout Regression
	if t == reflect.TypeOf(layout) && n.Decode(&layout) == nil && layout.Suites == "" {
		return mistake(n, "a regression layout needs suites, the folder of its suite files")
	}
	return nil
}

// keysOf lists the keys that a value of type t may have. The only map is that of the rules.
func keysOf(t reflect.Type) (what string, names []string, types []reflect.Type) {
	if t.Kind() == reflect.Map {
		for _, rule := range finding.Rules {
			names, types = append(names, string(rule)), append(types, t.Elem())
		}
		return "rule", names, types
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		names, types = append(names, name), append(types, field.Type)
	}
	return "key", names, types
}

func checkValue(n *yaml.Node, t reflect.Type, key string) error {
	severities := []finding.Severity{finding.Stop, finding.Note, finding.Off}
	isPath := slices.Contains([]string{"exclude", "goldens", "scripts", "suites", "packages", "files", "dir"}, key)
	switch {
	case t == reflect.TypeFor[finding.Severity]() && !slices.Contains(severities, finding.Severity(n.Value)):
		return mistake(n, "%s must be stop, note or off, not %.60q", key, n.Value)
	case isPath && !doublestar.ValidatePattern(n.Value):
		return mistake(n, "%q is not a valid pattern: close its [ or {", n.Value)
	case isPath && (path.IsAbs(n.Value) || strings.HasPrefix(n.Value, "./") || strings.HasPrefix(n.Value, "../")):
		return mistake(n, "%q can match nothing: start it at the repository's root, as in %q", n.Value, strings.TrimLeft(n.Value, "./"))
	case key == "label" && (strings.Contains(n.Value, ",") || strings.TrimSpace(n.Value) != n.Value):
		return mistake(n, "a label cannot hold a comma, or start or end with a space")
	}
	return nil
}
