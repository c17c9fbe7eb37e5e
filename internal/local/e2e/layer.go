package e2e

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/settings"
)

// A Layer says how much of a system a test takes in.
type Layer int

// The layers.
const (
	Unit Layer = iota
	Integration
	EndToEnd
)

func (l Layer) String() string { return [...]string{"unit", "integration", "E2E"}[l] }

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// LayerOf tells a file's layer from its path and, unless file is nil, its build tags and stories.
func LayerOf(s settings.E2E, name string, file *analyzer.File) Layer {
	text := strings.ToLower(name)
	if file != nil {
		text += " " + strings.Join(file.Constraint.Tags(), " ")
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(words(text), func(word string) bool { return slices.Contains(names, word) })
	}
	switch {
	case s.Dir != "" && gotool.Within(name, path.Clean(s.Dir)), file != nil && len(marked(file)) > 0,
		has("e2e", "e2etest", "e2etests", "endtoend", "end2end", "acceptance"), strings.Contains(text, "end-to-end"):
		return EndToEnd
	case has("integration", "itest"):
		return Integration
	}
	return Unit
}
