package background

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/textdiff"
)

// maxBlamed is how many files are traced back, from the top of the report.
const maxBlamed = 10

// addOrigins finds the commit that added each lost check.
func (c Change) addOrigins(ctx context.Context, stops []*finding.Finding) {
	var names []string
	byFile := map[string][]*finding.Finding{}
	for _, f := range stops {
		name := cmp.Or(f.Old.Path, f.Path)
		if f.Tier != finding.Lost || f.Before == "" || !slices.ContainsFunc(c.Files, func(file change.File) bool { return file.Path == name }) {
			continue
		}
		if byFile[name] == nil {
			names = append(names, name)
		}
		byFile[name] = append(byFile[name], f)
	}
	var group errgroup.Group
	group.SetLimit(4)
	for _, name := range names[:min(len(names), maxBlamed)] {
		group.Go(func() error {
			c.addOriginsIn(ctx, name, byFile[name])
			return nil
		})
	}
	_ = group.Wait()
}

func (c Change) addOriginsIn(ctx context.Context, name string, stops []*finding.Finding) {
	blob, _ := change.ReadFile(c.Base, name)
	text := textdiff.Split(string(blob.Data))
	for i, line := range text {
		text[i] = textdiff.Squash(line)
	}
	lines := make([]int, len(stops))
	for i, f := range stops {
		lines[i] = lostLine(f, text)
	}
	known := slices.DeleteFunc(slices.Clone(lines), func(line int) bool { return line == 0 })
	if len(known) == 0 {
		return
	}
	origins := c.Repo.Origins(ctx, c.From, name, known)
	for i, f := range stops {
		if commit := origins[lines[i]]; commit.Exists() {
			f.AddedBy = commitOf(commit)
		}
	}
}

// lostLine returns the line of the base's text, squashed, that holds the first thing which a finding loses, or 0.
func lostLine(f *finding.Finding, text []string) (line int) {
	if f.Rule == finding.TestRemoved && f.Old.Line > 0 { // Its checks may have been reworded since it came.
		return f.Old.Line
	}
	var lost string
	for _, e := range textdiff.Lines(f.Before, f.After) {
		for _, old := range e.Old {
			if slices.ContainsFunc(textdiff.Fields(old), textdiff.IsWord) {
				lost = cmp.Or(lost, textdiff.Squash(old))
			}
		}
	}
	for i := max(f.Old.Line, 1); i <= len(text) && lost != ""; i++ {
		switch {
		case !strings.Contains(text[i-1], lost):
		case f.Old.Line > 0:
			return i
		case line > 0: // There is no telling which.
			return 0
		default:
			line = i
		}
	}
	return line
}
