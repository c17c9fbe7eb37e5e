package golden

import (
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
)

// sourceOf returns the file that a generated file's header gives as its source, as those of protoc, sqlc and mockgen do, or "".
func (s *side) sourceOf(name string, file content) string {
	header, _, _ := strings.Cut(file.text, "\n\n")
	if !strings.Contains(header, "Code generated ") {
		return ""
	}
	fields := strings.Fields(header)
	i := slices.IndexFunc(fields, func(field string) bool { return strings.EqualFold(field, "source:") })
	if i < 0 || i+1 == len(fields) {
		return ""
	}
	for dir := range upwards(path.Dir(name)) {
		if source := path.Join(dir, fields[i+1]); source != name && s.Entry(source).Kind == change.Regular {
			return source
		}
	}
	return ""
}

// isSource reports whether a file is the source of a generated one. It looks among
// those that are named after it, in its folder and directly below.
func (s *side) isSource(name string) bool {
	if is, isKnown := s.generates[name]; isKnown {
		return is
	}
	near := slices.Clone(s.List(path.Dir(name)))
	if folders := sets.Where(near, func(e change.Entry) bool { return e.Kind == change.Dir }); len(folders) <= maxCandidates {
		for _, folder := range folders {
			near = append(near, s.List(folder.Path)...)
		}
	}
	near = sets.Where(regular(near), func(e change.Entry) bool { return e.Path != name && stem(e.Path) == stem(name) })
	s.generates[name] = false
	for i, file := range s.read(near) {
		s.generates[name] = s.generates[name] || s.sourceOf(near[i].Path, file) == name
	}
	return s.generates[name]
}

// hasCompanion reports whether another file has the same name but for its extensions, as x.golden has x.md.
func (s *side) hasCompanion(name string) bool {
	list, prefix := s.List(path.Dir(name)), caseOf(name)
	i, _ := slices.BinarySearchFunc(list, prefix, func(e change.Entry, prefix string) int { return strings.Compare(e.Path, prefix) })
	return slices.ContainsFunc(list[i:min(i+2, len(list))], func(e change.Entry) bool {
		return e.Path != name && strings.HasPrefix(e.Path, prefix)
	})
}
