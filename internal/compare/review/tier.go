package review

import (
	"go/scanner"
	"go/token"
	"slices"
	"strconv"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/textdiff"
)

// tierOf grades a check that is not proved. It is routine only if the rest of the change explains every difference.
func (w *Writer) tierOf(b, h *pair.Item, v prove.Verdict) finding.Tier {
	isSameCheck := b.Relation == h.Relation && b.Not == h.Not && b.Aspect == h.Aspect && v.Cause == nil && len(b.Options) == len(h.Options)
	differences := v.Differences
	if _, isText := b.Want.Text(); isText {
		differences = []prove.Difference{{Old: b.Want, New: h.Want}}
	}
	isUnexplained := func(d prove.Difference) bool { return !w.explains(b, d, v.Gap) }
	switch {
	case v.Gap == prove.OtherSubject:
		return finding.Lost
	case isSameCheck && len(differences) > 0 && !slices.ContainsFunc(differences, isUnexplained):
		return finding.Routine
	}
	return ""
}

func (w *Writer) explains(b *pair.Item, d prove.Difference, gap prove.Gap) bool {
	switch {
	case d.New == nil:
		return d.Old.Op == term.Field && w.Objects.IsGoneFromProduction(d.Old.Name) && !w.Objects.IsNewInProduction(d.Old.Name)
	case d.Old == nil:
		isEntry := d.New.Op != term.Field // A field that gets a value is another result.
		return isEntry && gap == prove.Changed && b.Relation == term.Equal && !b.Not && w.evidence.Adds(d.New.At.Text())
	}
	old, wasText := d.Old.Text()
	current, isText := d.New.Text()
	if wasText && isText && gap != prove.Changed { // A part that is looked for is shorter, as the message itself is.
		return !b.Not && w.evidence.Rewords(old, current)
	}
	if wasText && isText {
		return old != "" && w.evidence.ExplainsText(old, current, b.Aspect == check.Message || slices.ContainsFunc(prove.Spine(b.Subject), isError))
	}
	was, wasNumber := d.Old.Integer()
	is, isNumber := d.New.Integer()
	isCount := (b.Aspect == check.Length || textdiff.ContainsFold(b.Subject.Var, "count")) && b.Relation == term.Equal && !b.Not && wasNumber && isNumber
	return isCount && was > 0 && is > was && w.evidence.AddsEntries(is-was, w.foldersOf(b.Unit))
}

func isError(t *term.Term) bool { return t.IsError || t.Op == term.Select && t.Name == "Error" }

// foldersOf returns a case's folder, and those of the repository that its file imports.
func (w *Writer) foldersOf(u *pair.Unit) []string {
	dirs := []string{u.Dir}
	for _, importPath := range u.Decl.File.Imports {
		if dir, ok := w.Base.Folder(u.Decl.File, importPath); ok {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// ExplainsSource is explains for an edit to an expected value of which only the source is known. Only its strings may differ.
func (w *Writer) ExplainsSource(before, after string) bool {
	was, is := tokensOf(before), tokensOf(after)
	return before != after && slices.EqualFunc(was, is, func(a, b string) bool {
		old, oldErr := strconv.Unquote(a)
		current, err := strconv.Unquote(b)
		return a == b || oldErr == nil && err == nil && old != "" && w.evidence.ExplainsText(old, current, false)
	})
}

func tokensOf(source string) (tokens []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	for {
		_, kind, text := s.Scan()
		if kind == token.EOF {
			return tokens
		}
		if text == "" {
			text = kind.String()
		}
		tokens = append(tokens, text)
	}
}
