package settings

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/suggest"
)

func mistake(n *yaml.Node, format string, args ...any) error {
	return &Error{n.Line, fmt.Sprintf(format, args...)}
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
	case reflect.Pointer:
		return check(n, t.Elem(), key)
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
	var override Override
	isOverride := t == reflect.TypeOf(override) && n.Decode(&override) == nil
	if isOverride && (len(override.Paths) == 0 || len(override.Rules) == 0) {
		return mistake(n, `an override needs paths and rules, as in {paths: ["examples/**"], rules: {golden-changed: note}}`)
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
	isPath := slices.Contains([]string{"exclude", "paths", "goldens", "scripts", "suites", "packages", "files", "dir"}, key)
	startsElsewhere := path.IsAbs(n.Value) || strings.HasPrefix(n.Value, "./") || strings.HasPrefix(n.Value, "../")
	switch {
	case key == "routine" && n.Value != string(finding.Stop) && n.Value != string(finding.Note):
		return mistake(n, "routine must be stop or note, not %.60q", n.Value)
	case t == reflect.TypeFor[finding.Severity]() && !slices.Contains(severities, finding.Severity(n.Value)):
		return mistake(n, "%s must be stop, note or off, not %.60q", key, n.Value)
	case isPath && !doublestar.ValidatePattern(n.Value):
		return mistake(n, "%q is not a valid pattern: close its [ or {", n.Value)
	case isPath && startsElsewhere:
		return mistake(n, "%q can match nothing: start it at the repository's root, as in %q", n.Value, strings.TrimLeft(n.Value, "./"))
	case key == "label" && (strings.Contains(n.Value, ",") || strings.TrimSpace(n.Value) != n.Value):
		return mistake(n, "a label cannot hold a comma, or start or end with a space")
	}
	return nil
}
