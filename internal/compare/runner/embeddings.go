package runner

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
)

// An embedding is a file that a change adds, and embeds in a Go file that was there before.
type embedding struct {
	source, file string
	directive    string // the go:embed line
	line         int
}

// newEmbeddings runs on most changes, so it reads Go files only if others are added.
func (w *comparison) newEmbeddings() (found []embedding) {
	added, sources := map[string]bool{}, []change.Entry{}
	for _, f := range w.files {
		switch isGo, isEdited := path.Ext(f.Path) == ".go", f.Base.Exists() && f.Head.Exists(); {
		case !isGo && !f.Base.Exists() && !strings.Contains(f.Path, "testdata/"):
			added[f.Path] = true
		case isGo && isEdited && !isTestFile(f.Head):
			sources = append(sources, f.Head)
		}
	}
	if len(added) == 0 {
		return nil
	}
	for _, f := range w.headTests.Read(only(sources, isRegular)...) {
		if !bytes.Contains(f.Data, []byte("//go:embed")) {
			continue
		}
		old := w.baseTests.Read(w.baseTests.Entry(f.Path))[0].Data
		for i, line := range bytes.Split(f.Data, []byte("\n")) {
			for _, name := range w.headTests.embedded(path.Dir(f.Path), line) {
				if line = bytes.TrimSpace(line); added[name] && !bytes.Contains(old, line) {
					found = append(found, embedding{f.Path, name, string(line), i + 1})
				}
			}
		}
	}
	return found
}

// testsChanges reports whether c is a job's test command that can fail a change before its merge.
func testsChanges(c *ci.Command) bool {
	isBeforeMerge := c.Entry.Kind == ci.Job && c.When >= ci.Sometimes
	return c.Tool == ci.GoTest && isBeforeMerge && givesVerdict(c)
}

// judgeEmbeddings stops if code moves into a file that the filters of the jobs which tested it leave out.
func (w *comparison) judgeEmbeddings() {
	for _, e := range w.embeddings {
		dir := w.headTests.folder(path.Dir(e.source))
		testers := only(w.head.Commands, func(h *ci.Command) bool {
			return testsChanges(h) && dir.isIn(h) && h.Changes.Allows(e.source)
		})
		isWatched := slices.ContainsFunc(testers, func(h *ci.Command) bool { return h.Changes.Allows(e.file) })
		if len(testers) == 0 || isWatched || len(w.headTests.TestFiles(dir.path)) == 0 {
			continue
		}
		w.add("embed "+e.source, finding.Finding{
			Rule: finding.RunnerWeakened, Severity: finding.Stop, Path: e.source, Line: e.line, After: e.directive,
			Message: "the package's tests do not run for a change to " + e.file + ", which it now embeds" + within(testers[0].Entry),
		}, nil, e.source, e.file, testers[0].ID)
	}
}
