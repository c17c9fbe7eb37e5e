package runner

import (
	"bytes"
	"cmp"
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
func newEmbeddings(c change.Change) (found []embedding, err error) {
	added, sources := map[string]bool{}, []change.Entry{}
	for _, f := range c.Files {
		switch isGo := path.Ext(f.Path) == ".go"; {
		case !isGo && !f.Base.Exists() && !strings.Contains(f.Path, "testdata/"):
			added[f.Path] = true
		case isGo && f.Base.Exists() && f.Head.Exists() && !isTestFile(f.Head):
			sources = append(sources, f.Head)
		}
	}
	if len(added) == 0 {
		return nil, nil
	}
	base, head := inventories(c)
	head.read(sources, func(e change.Entry, data []byte) {
		if !bytes.Contains(data, []byte("//go:embed")) {
			return
		}
		base.read([]change.Entry{base.Entry(e.Path)}, func(_ change.Entry, old []byte) {
			for i, line := range bytes.Split(data, []byte("\n")) {
				for _, name := range head.embedded(path.Dir(e.Path), line) {
					if line = bytes.TrimSpace(line); added[name] && !bytes.Contains(old, line) {
						found = append(found, embedding{e.Path, name, string(line), i + 1})
					}
				}
			}
		})
	})
	return found, cmp.Or(base.Err(), head.Err())
}

// judgeEmbeddings stops if code moves into a file that the filters of the jobs which tested it leave out.
func (w *comparison) judgeEmbeddings() {
	for _, e := range w.embeddings {
		dir := w.headTests.folder(path.Dir(e.source))
		testers := only(w.head.Commands, func(h *ci.Command) bool {
			testsChanges := h.Tool == ci.GoTest && h.Entry.Kind == ci.Job && h.When >= ci.Sometimes && givesVerdict(h)
			return testsChanges && dir.isIn(h) && h.Changes.Allows(e.source)
		})
		if len(testers) == 0 || !slices.ContainsFunc(w.headTests.walk(dir.path, false), isTestFile) || slices.ContainsFunc(testers, func(h *ci.Command) bool { return h.Changes.Allows(e.file) }) {
			continue
		}
		w.add("embed "+e.source, finding.Finding{
			Rule: finding.RunnerWeakened, Severity: finding.Stop, Path: e.source, Line: e.line, After: e.directive,
			Message: "the package's tests do not run for a change to " + e.file + ", which it now embeds" + within(testers[0].Entry),
		}, nil, e.source, e.file, testers[0].ID)
	}
}
