package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/textdiff"
)

// This file decides when a case and its twin may be presented as one case that was edited.

// hasStranger reports whether a case's twin may well be another case. Any twin will do for a proof,
// but a reader takes the two for one case that was edited.
func (w *Writer) hasStranger(u *pair.Unit) bool {
	if u == nil || u.Twin == nil {
		return false
	}
	// Without a name, only its place makes a case the same one.
	isOfOtherTest := u.Parent != nil && u.Root().Heir() != nil && u.Twin.Root() != u.Root().Heir().Root() && !u.At.ReadsAs(u.Twin.At)
	return !w.isVersion(u, u.Twin) || ownName(u) == "" && (isOfOtherTest || w.hasStranger(u.Parent))
}

// isVersion reports whether a case of the head can be shown as the new version of one of the base:
// it has that name, or no other has and its text is nearly the same.
func (w *Writer) isVersion(u, h *pair.Unit) bool {
	key := [2]*pair.Unit{u, h}
	if _, known := w.versions[key]; !known {
		keepsName := ownName(u) == ownName(h) || h == u.Twin && (u.Label != "" && u.KeepsName() || startsAlike(u, h) || u.Row == nil && hasFormula(u))
		onlyCalls := u.Row == nil && !strings.Contains(u.At.Text(), "\n") // a helper, so that its own text says little
		w.versions[key] = keepsName || !onlyCalls && !isNamedBeside(u, h) && isNearlySame(withoutName(u), withoutName(h))
	}
	return w.versions[key]
}

// isNamedBeside reports whether a case beside h has u's name.
func isNamedBeside(u, h *pair.Unit) bool {
	return h.Parent != nil && ownName(u) != "" && slices.ContainsFunc(h.Parent.Children, func(other *pair.Unit) bool { return ownName(other) == ownName(u) })
}

// startsAlike reports whether two rows have the same first column, and no other row beside the first does.
func startsAlike(u, h *pair.Unit) bool {
	isAlike := func(other *pair.Unit) bool { return firstIn(other).ReadsAs(firstIn(u)) }
	return u.Row != nil && u.Parent != nil && isAlike(h) && len(sets.Where(u.Parent.Children, isAlike)) == 1
}

func withoutName(u *pair.Unit) string { return strings.Replace(u.At.Text(), ownName(u), "", 1) }

// isNearlySame reports whether an edit leaves three quarters of the words in two texts.
func isNearlySame(old, current string) bool {
	count := func(fields ...[]string) int { return len(sets.Where(slices.Concat(fields...), textdiff.IsWord)) }
	edited := 0
	for _, e := range textdiff.Words(old, current) {
		edited += count(e.Old, e.New)
	}
	return 4*edited <= count(textdiff.Fields(old), textdiff.Fields(current))
}

// withinReason takes back what a loss says or shows only because of the twin that its case was given.
func (w *Writer) withinReason(f *finding.Finding, l Loss) Loss {
	u := l.Unit
	if isInHook := l.was != nil && !u.At.Encloses(pair.InTest(l.was)); isInHook && u.Twin == nil && w.isDeletedTest(u) { // It leaves with the test.
		f.Message, l.was = Title(u)+goneOrRewritten, nil
		return w.asWholeCase(f, l)
	}
	if u == nil || u.Twin == nil {
		return l
	}
	hasOtherInputs := l.Rule == finding.CaseRemoved && cmp.Or(l.own, l.At) == u.Twin.At
	isOfStranger := l.was != nil && l.Rule != finding.TestDisabled && l.Rule != finding.TestRetired && f.Tier != finding.Routine && w.hasStranger(u)
	switch {
	case hasOtherInputs && u.At.ReadsAs(u.Twin.At):
		f.Message = fmt.Sprintf("%s may give the code other values in the %s %s", u.Parent.Name, nounOf(u), Describe(u))
	case hasOtherInputs && (w.hasStranger(u) || ownName(u) == "" && !isNearlySame(u.At.Text(), u.Twin.At.Text())):
		f.Message, l = w.lostCase(u), w.asWholeCase(f, l)
	case hasOtherInputs && ownName(u) != ownName(u.Twin) && textdiff.Squash(withoutName(u)) != textdiff.Squash(withoutName(u.Twin)):
		f.Message = w.lostCase(u) + shownAgainst(u, u.Twin)
	case hasOtherInputs:
		f.Message = strings.Replace(f.Message, " the case ", " the "+nounOf(u)+" ", 1)
	case isOfStranger && (w.isInHead(u.At, u) || isNamedBeside(u, u.Twin)):
		f.Message, l.is = fmt.Sprintf("%s %s %s", Title(u), checksLess, SubjectOf(l.was)), nil
	case isOfStranger && nounOf(u) == "element" && u.Parent != nil: // It is no row of its test's table.
		if f.Message, l.was = w.lostCase(u), nil; !l.Note {
			f.Tier = finding.Lost
		}
		l = w.asWholeCase(f, l)
	case isOfStranger:
		if f.Message = Title(u) + goneOrRewritten; u.At.Encloses(pair.InTest(l.was)) {
			f.Message += ", and may have lost a check of " + SubjectOf(l.was)
		} else { // Any of the checks that it shares with other cases would do as well.
			l.was = nil
		}
		if !l.Note {
			f.Tier = finding.Lost
		}
		l = w.asWholeCase(f, l)
	case l.Rule == finding.ExpectationChanged && !l.Note && l.was != nil && l.is != nil && w.Proves(l.was, l.is): // The doubt is in the row, and not in this check.
		f.Message = Title(u) + " has an edit to what it expects, and may feed that to the code too"
	case l.Rule == finding.TestDisabled && l.At == FileStart(u.Twin.Decl.File) && l.At.File.Path != u.Decl.File.Path:
		f.Message += fmt.Sprintf("; the lines below compare this file with %s, which had it", u.Decl.File.Path)
	}
	return l
}

// asWholeCase makes a finding point at its old case, and returns a loss that is quoted as that of the whole case.
func (w *Writer) asWholeCase(f *finding.Finding, l Loss) Loss {
	l.At, l.Old, l.Before, l.After = l.Unit.At, l.Unit.At, l.Unit.At.Text(), ""
	f.Before, f.After, f.Old = l.Before, "", finding.Place{Path: l.At.File.Path, Line: l.At.Line()}
	f.Path, f.Line = w.Locate(l)
	return l
}

// shownAgainst ends the message of a lost case that is shown as a diff, if that is with a case of another name.
func shownAgainst(u, h *pair.Unit) string {
	if u.Parent == nil || ownName(u) == ownName(h) {
		return ""
	}
	return "; the new one below is much like it, but may be another"
}
