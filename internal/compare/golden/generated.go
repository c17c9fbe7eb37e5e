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
	near := sets.Where(s.byStem(path.Dir(name))[stem(name)], func(e change.Entry) bool { return e.Path != name })
	s.generates[name] = false
	for i, file := range s.read(near) {
		s.generates[name] = s.generates[name] || s.sourceOf(near[i].Path, file) == name
	}
	return s.generates[name]
}

// byStem indexes the files in a folder and, unless there are many, those in the folders that it holds.
func (s *side) byStem(dir string) map[string][]change.Entry {
	if s.stems[dir] != nil {
		return s.stems[dir]
	}
	near := slices.Clone(s.List(dir))
	if folders := sets.Where(near, func(e change.Entry) bool { return e.Kind == change.Dir }); len(folders) <= maxCandidates {
		for _, folder := range folders {
			near = append(near, s.List(folder.Path)...)
		}
	}
	index := map[string][]change.Entry{}
	for _, e := range regular(near) {
		index[stem(e.Path)] = append(index[stem(e.Path)], e)
	}
	s.stems[dir] = index
	return index
}

// hasCompanion reports whether another file has the same name but for its extensions, as x.golden has x.md.
func (s *side) hasCompanion(name string) bool {
	return slices.ContainsFunc(s.byStem(path.Dir(name))[stem(name)], func(e change.Entry) bool {
		return e.Path != name && caseOf(e.Path) == caseOf(name)
	})
}
