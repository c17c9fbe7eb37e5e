package review

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/load"
)

// LoseCase reports a case that is gone as a whole.
func (w *Writer) LoseCase(u *pair.Unit) {
	l := Loss{Unit: u, At: u.At, Old: u.At, Before: u.At.Text()}
	about := w.topicOfCase(u)
	switch {
	case u.Parent != nil:
		l.Rule, l.Message = finding.CaseRemoved, w.lostCase(u)
		if bypass := u.Parent.Twin.BypassOf(u.At); bypass != nil && u.Row == nil {
			l.Rule, l.At, l.After = finding.TestDisabled, bypass.Cause, bypass.Cause.Text()
			if l.Message = u.Name + " is no longer reached"; w.Base.Stands(bypass.Cause) {
				l.Message = u.Name + " may no longer be reached"
			}
		}
		if l.Rule == finding.CaseRemoved && w.isInHead(u.At, u) {
			if !w.newHunk(u, 0).isEdited(u.At) { // and not just left in a comment
				l.Message = checksLessIn(u)
			}
			w.ShowEdit(&l)
		}
	case w.isDeleted(u.Decl.File) && !about.isRetired():
		l.Rule, l.Old, l.At = finding.TestFileDeleted, FileStart(u.Decl.File), FileStart(u.Decl.File)
		l.Message = path.Base(u.Decl.File.Path) + " is " + w.fateOf(u.Decl.File)
		l.Before, l.Content, l.listed = Heading(u), u.At.Text(), true
	case u.Decl.Test != nil && w.Head.TestCode(u.Decl.File, u.Decl.Key()) != nil:
		l.Rule, l.Message = finding.TestRemoved, "the old body of "+u.Name+" is gone"
	default:
		l.Rule, l.Message = finding.TestRemoved, u.Name+" is gone"
	}
	l.wholeCase = u.Parent != nil && l.Old == u.At && l.After == ""
	switch {
	case about.isRetired():
		l.Rule = finding.TestRetired
		w.retire(&l, about.gone)
	case about.gone.Name != "" && !l.listed:
		rest := "may also check code that stays"
		if load.Mentions(u.At.Bytes(), about.stays) { // and not just a helper that it calls
			rest = "also uses " + about.stays + ", which stays"
		}
		l.Message += "; " + w.nameOf(about.gone) + " is gone from the code, but this " + rest
	}
	w.Lose(l)
}

// lostCase words the loss of a case within a test. That is a fact only if nothing could have taken its place.
func (w *Writer) lostCase(u *pair.Unit) string {
	verb := "may have lost"
	if w.isSurelyLost(u) {
		verb = "lost"
	}
	return fmt.Sprintf("%s %s %s", u.Parent.Name, verb, theCase(u))
}

// theCase names a case so that it cannot pass for another of its name, which may stay.
func theCase(u *pair.Unit) string {
	sharesName := func(other *pair.Unit) bool { return other != u && ownName(other) == ownName(u) }
	if ownName(u) != "" && !hasFormula(u) && slices.ContainsFunc(u.Parent.Children, sharesName) {
		return fmt.Sprintf("one of the %ss named %s", nounOf(u), Describe(u))
	}
	return fmt.Sprintf("the %s %s", nounOf(u), Describe(u))
}

// checksLessIn words the loss of a case whose text is still there.
func checksLessIn(u *pair.Unit) string {
	return fmt.Sprintf("%s may check less in %s", u.Parent.Name, theCase(u))
}

func (w *Writer) isSurelyLost(u *pair.Unit) bool {
	hasItsName := func(h *pair.Unit) bool { return u.Label != "" && h.Label == u.Label }
	hasNewPlace := len(w.newBeside(u))+len(w.newBeside(u.Root())) > 0 || slices.ContainsFunc(w.newCases(), hasItsName)
	return nounOf(u) == "case" && u.Twin == nil && !isStillNamed(u) && !hasNewPlace && (u.Row != nil || !w.mayHaveMoved(u))
}

// nounOf tells a subtest or a table's row from an element of any other list that a test loops over, which may be mere set-up.
func nounOf(u *pair.Unit) string {
	if u.Row == nil || u.Subtest || u.Kind == analyzer.Fuzz || pair.ValueOfRow(u).Op == term.Struct && bytes.HasSuffix(u.At.Bytes(), []byte("}")) {
		return "case"
	}
	return "element"
}

// isStillNamed reports whether the head's version of a case's test spells its label.
func isStillNamed(u *pair.Unit) bool {
	heir := u.Root().Heir()
	return u.Label != "" && heir != nil && bytes.Contains(heir.Decl.Bytes(), []byte(strconv.Quote(u.Label)))
}

// FileStart returns the name in a file's package clause, where a finding about the whole file points.
func FileStart(file *analyzer.File) analyzer.Source {
	return analyzer.Source{File: file, Node: file.Syntax.Name}
}

// isDeleted reports whether the head has no test file at that path, and none of its tests elsewhere.
func (w *Writer) isDeleted(file *analyzer.File) bool {
	if w.InHead(file) != nil {
		return false
	}
	roots := slices.DeleteFunc(slices.Clone(w.Base.Roots), func(u *pair.Unit) bool { return u.Decl.File != file || u.Kind == "" })
	moved := slices.ContainsFunc(roots, func(u *pair.Unit) bool { return u.Twin != nil && pair.ByLabel(u) == pair.ByLabel(u.Twin) })
	return !moved && !slices.ContainsFunc(file.Decls, func(d *analyzer.Decl) bool { return d.Test != nil && !slices.Contains(w.Base.Decls, d) })
}

func (w *Writer) fateOf(file *analyzer.File) string {
	old, _ := w.Changed(file.Path)
	for _, f := range w.Files() {
		if f.Head.ID == old.Base.ID && !f.Base.Exists() {
			return "now " + f.Path + ", which go test skips"
		}
	}
	code := strings.TrimSuffix(file.Path, "_test.go") + ".go"
	if f, _ := w.Changed(code); f.Base.Exists() && !f.Head.Exists() {
		return "deleted, and so is " + path.Base(code)
	}
	return "deleted"
}
