package review

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/lazy"
)

type cause struct {
	rule   finding.Rule
	note   bool
	file   *analyzer.File
	offset [2]int
	path   string
}

func (l Loss) cause() cause {
	place := l.Old
	if place.Node == nil {
		place = l.At
	}
	key := cause{rule: l.Rule, note: l.Note, file: place.File, path: l.Path}
	if place.Node != nil {
		key.offset = [2]int{int(place.Node.Pos()), int(place.Node.End())}
	}
	return key
}

// Report gives one finding for each cause.
func (w *Writer) Report() (findings []finding.Finding) {
	w.listLostCases()
	var order []cause
	byCause := map[cause][]Loss{}
	for _, l := range w.losses {
		if byCause[l.cause()] == nil {
			order = append(order, l.cause())
		}
		byCause[l.cause()] = append(byCause[l.cause()], l)
	}
	for _, key := range order {
		// One half of a condition that is lost is a part of loosening the condition.
		loosened := key
		if loosened.rule = finding.AssertionWeakened; key.rule == finding.AssertionRemoved && byCause[loosened] != nil {
			byCause[loosened], byCause[key] = append(byCause[loosened], byCause[key]...), nil
		}
	}
	for _, key := range order {
		if byCause[key] == nil {
			continue
		}
		findings = append(findings, w.fold(byCause[key]))
	}
	return findings
}

// With more lost cases than this in one place, a list is quicker to read than a finding for each.
const maxSingleCases = 5

func (w *Writer) listLostCases() {
	type place struct {
		rule   finding.Rule
		parent *pair.Unit
	}
	lost := map[place][]*Loss{}
	for i, l := range w.losses {
		if l.wholeCase {
			at := place{l.Rule, l.Unit.Parent}
			lost[at] = append(lost[at], &w.losses[i])
		}
	}
	for at, losses := range lost {
		if len(losses) <= maxSingleCases {
			continue
		}
		verb, noun := "lost", "cases"
		if slices.ContainsFunc(losses, func(l *Loss) bool { return !w.isSurelyLost(l.Unit) }) {
			verb = "may have lost"
		}
		if slices.ContainsFunc(losses, func(l *Loss) bool { return nounOf(l.Unit) != "case" }) {
			noun = "cases or elements of lists"
		}
		for _, l := range losses {
			l.together = ""
			l.Content, l.Before, l.Old, l.listed = l.Before, strings.TrimSpace(LineAt(nameAt(l.Unit))), losses[0].Unit.At, true
			l.Message = fmt.Sprintf("%s %s these %d %s", at.parent.Name, verb, len(losses), noun)
			if at.rule == finding.TestRetired {
				l.Message += ", along with the code that they checked"
			}
		}
	}
}

// A text longer than this goes into a fingerprint once, however many losses show it.
const longText = 8 << 10

func (w *Writer) fold(losses []Loss) finding.Finding {
	first := losses[0]
	f := finding.Finding{Rule: first.Rule, Severity: finding.Stop, Path: first.Path, Line: first.Line, Test: first.Test, Cause: first.together, Suspected: first.Suspected}
	if first.Old.Node != nil {
		f.Old = finding.Place{Path: first.Old.File.Path, Line: first.Old.Line()}
	}
	if first.Note {
		f.Severity = finding.Note
	}
	if first.At.Node != nil {
		f.Path, f.Line = w.Locate(first)
	}
	var parts, lines []string
	for i, l := range losses {
		if repeats := i > 0 && len(l.Before) > longText && l.Before == first.Before && l.After == first.After; repeats {
			l.Before, l.After = "", ""
		}
		where := f.Path
		if l.Unit != nil {
			where = l.Unit.Dir + " " + l.Unit.Decl.File.Package + " " + l.Unit.Name
		}
		parts = append(parts, strings.Join([]string{where, l.Before, l.After, l.Content}, "\x00"))
		lines = append(lines, l.Before)
		if tier := cmp.Or(l.Tier, l.Rule.Tier()); !first.Note && tier.Rank() < f.Tier.Rank() {
			f.Tier = tier
		}
	}
	slices.Sort(parts)
	f.Fingerprint = finding.Fingerprint(f.Rule, slices.Compact(parts)...)
	// A case that the head still has shows the cause best.
	shown := losses[max(slices.IndexFunc(losses, func(l Loss) bool { return first.Unit == nil || l.listed || l.Unit != nil && !w.hasStranger(l.Unit) }), 0)]
	w.quote(&f, shown)
	helper := sharedHelper(losses)
	rest, isAboutCase := "", false
	if helper != nil {
		rest, isAboutCase = strings.CutPrefix(f.Message, Title(shown.Unit)+" ")
	}
	if isAboutCase { // The edit may bear on only some of them.
		f.Message = fmt.Sprintf("a test that uses %s %s", helper.Key(), strings.TrimSuffix(rest, ", in "+helper.Key()))
	}
	f.Message = joined.Replace(shown.withoutModelNames(w.withNewName(f.Message, shown)))
	if first.Unit != nil {
		f.Test = first.Unit.Name
	}
	switch {
	case first.listed && first.wholeCase:
		f.Test, f.Before = first.Unit.Parent.Name, strings.Join(lines, "\n")
	case first.listed:
		f.Test, f.Before = "", strings.Join(lines, "\n")
	case !isAboutCase && slices.ContainsFunc(losses, shown.isOfOtherCase): // Only the cases in sight could be counted.
		f.Message += " (the edit reaches more than one case)"
	}
	if first.listed {
		w.quoteList(&f, losses)
	}
	return f
}

// isOfOtherCase reports whether two losses are in different cases, of which neither is a part of the other.
func (l Loss) isOfOtherCase(other Loss) bool {
	return l.Unit != nil && other.Unit != nil && !isWithin(l.Unit, other.Unit) && !isWithin(other.Unit, l.Unit)
}

// isWithin reports whether u is outer or a part of it. It goes by the source, since a test may come to one case several times.
func isWithin(u, outer *pair.Unit) bool {
	return u != nil && u.Root() == outer.Root() && (u.At == outer.At || isWithin(u.Parent, outer))
}

// sharedHelper returns the function in which several tests have a loss of one cause, or nil.
func sharedHelper(losses []Loss) *analyzer.Decl {
	first := losses[0]
	if slices.ContainsFunc(losses, func(l Loss) bool { return l.Unit == nil || l.listed }) {
		return nil
	}
	isShared := slices.ContainsFunc(losses, func(l Loss) bool { return l.Unit.Root() != first.Unit.Root() })
	if d := first.At.Decl(); isShared && d != nil && d.Func() != nil && !check.IsRoot(d) {
		return d
	}
	return nil
}

// withNewName gives both names in a message that starts with a case which the head calls otherwise.
func (w *Writer) withNewName(message string, l Loss) string {
	u := l.Unit
	if u != nil && (l.isWholeCase() || l.listed || !strings.HasPrefix(message, u.Name+" ")) {
		u = u.Parent
	}
	if u == nil || u.Label == "" || u.Heir() == nil || u.Heir().Name == u.Name || !w.isVersion(u, u.Heir()) || u.At.ReadsAs(u.Heir().At) {
		return message
	}
	rest, isNamed := strings.CutPrefix(message, Title(u)+" ")
	if !isNamed || strings.HasPrefix(rest, "(") { // It is a row's title.
		return message
	}
	if u.Heir().Root() != u.Root().Heir().Root() { // A look-alike in another test has lost nothing.
		return fmt.Sprintf("%s, compared with the new %s, %s", Title(u), Title(u.Heir()), rest)
	}
	old := Title(u)
	if u.Parent != nil && u.Heir().Parent != nil && u.Parent.Name == u.Heir().Parent.Name && u.Label != "" {
		old = Describe(u)
	}
	return fmt.Sprintf("%s, compared with the old %s, %s", Title(u.Heir()), old, rest)
}

// withoutModelNames leaves out of a message the names of subtests that only a run can tell, for which the model has a formula.
func (l Loss) withoutModelNames(message string) string {
	if l.Unit == nil {
		return message
	}
	for _, u := range []*pair.Unit{l.Unit, l.Unit.Heir()} {
		for ; u != nil && u.Parent != nil; u = u.Parent {
			if hasFormula(u) {
				message = strings.NewReplacer("/"+u.Label, "/…", strconv.Quote(u.Label), below).Replace(message)
			}
		}
	}
	if test := l.Unit.Root(); test.Kind == analyzer.Spec {
		message = withSpecsQuoted(message, test, cmp.Or(test.Heir(), test).Root())
	}
	return strings.Replace(message, ", compared with the old "+below+",", "", 1)
}

// withSpecsQuoted quotes the names of two specs where a message starts with one or compares with one, as their words would run into the sentence.
func withSpecsQuoted(message string, a, b *pair.Unit) string {
	if len(a.Name) < len(b.Name) { // One may start with the other.
		a, b = b, a
	}
	var pairs []string
	for _, spec := range []*pair.Unit{a, b} {
		quoted := `"` + writtenName(spec) + `"`
		for _, lead := range []string{"\n", "with the old ", "with the new "} {
			for _, end := range []string{" ", ","} {
				pairs = append(pairs, lead+spec.Name+end, lead+quoted+end)
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace("\n" + message)[1:]
}

// writtenName returns a spec's name as the source has it, where the model has a formula.
func writtenName(spec *pair.Unit) string {
	if !formula().MatchString(spec.Name) {
		return spec.Name
	}
	for _, test := range spec.At.File.Tests {
		if test.Source == spec.At {
			return test.Name
		}
	}
	return spec.Name
}

func hasFormula(u *pair.Unit) bool {
	if u.Parent == nil {
		return false
	}
	isWritten := func(text string) bool { return bytes.Contains(u.At.File.Src, []byte(text)) }
	// A number that the model worked out may be printed otherwise, as a duration is.
	hasOwnNumber := slices.ContainsFunc(longNumber().FindAllString(u.Label, -1), func(number string) bool { return !isWritten(number) })
	return u.Label == "_" || hasOwnNumber || formula().MatchString(u.Label) && !isWritten(strconv.Quote(u.Label))
}

var longNumber = lazy.Regexp(`\d{4,}`)

var formula = lazy.Regexp(`\b_\b|\w[(\[].*[)\]]|" ?\+|\+ ?"`)

// Plural counts a noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
