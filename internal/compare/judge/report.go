package judge

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
)

// A loss is one thing that the head checks less. Losses with the same rule and place have one cause.
type loss struct {
	rule finding.Rule
	note bool
	tier finding.Tier // if it is not the rule's
	unit *unit        // of the base, if the loss belongs to one
	test string       // otherwise the declaration that it is in, if any

	at   analyzer.Source // where to point, on either side
	old  analyzer.Source // the cause in the base, if that is what identifies it
	own  analyzer.Source // what is lost, when at and old show an edit elsewhere
	path string          // with line, instead of at
	line int

	message       string
	together      string // the message for all the findings that have this one's cause, if others may
	before, after string
	content       string            // what else changed, for the fingerprint
	covers        []analyzer.Source // more source, on either side, whose edits this loss accounts for
	listed        bool              // the losses of one cause each add a line to before
	wholeCase     bool              // a case within a test is gone

	// What quote shows, beside at and old.
	was, is     *item
	differences []prove.Difference
	condition   *check.Condition // that the head newly needs
}

func (c *comparison) lose(l loss) { c.losses = append(c.losses, l) }

type cause struct {
	rule   finding.Rule
	note   bool
	file   *analyzer.File
	offset [2]int
	path   string
}

func (l loss) cause() cause {
	place := l.old
	if place.Node == nil {
		place = l.at
	}
	key := cause{rule: l.rule, note: l.note, file: place.File, path: l.path}
	if place.Node != nil {
		key.offset = [2]int{int(place.Node.Pos()), int(place.Node.End())}
	}
	return key
}

// report gives one finding for each cause.
func (c *comparison) report() (findings []finding.Finding) {
	c.listLostCases()
	var order []cause
	byCause := map[cause][]loss{}
	for _, l := range c.losses {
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
		findings = append(findings, c.fold(byCause[key]))
	}
	return findings
}

// With more lost cases than this in one place, a list is quicker to read than a finding for each.
const maxSingleCases = 5

func (c *comparison) listLostCases() {
	type place struct {
		rule   finding.Rule
		parent *unit
	}
	lost := map[place][]*loss{}
	for i, l := range c.losses {
		if l.wholeCase {
			at := place{l.rule, l.unit.parent}
			lost[at] = append(lost[at], &c.losses[i])
		}
	}
	for at, losses := range lost {
		for _, l := range losses {
			if len(losses) > maxSingleCases {
				l.together = ""
				l.content, l.before, l.old, l.listed = l.before, strings.TrimSpace(lineAt(l.unit.nameAt())), losses[0].unit.At, true
				l.message = fmt.Sprintf("%s lost %s", at.parent.Name, plural(len(losses), "case"))
				if at.rule == finding.TestRetired {
					l.message += ", along with the code that they checked"
				}
			}
		}
	}
}

// A text longer than this goes into a fingerprint once, however many losses show it.
const longText = 8 << 10

func (c *comparison) fold(losses []loss) finding.Finding {
	first := losses[0]
	f := finding.Finding{Rule: first.rule, Severity: finding.Stop, Path: first.path, Line: first.line, Test: first.test, Message: first.withoutModelNames(first.withNewName()), Cause: first.together}
	if first.old.Node != nil {
		f.Old = finding.Place{Path: first.old.File.Path, Line: first.old.Line()}
	}
	if first.note {
		f.Severity = finding.Note
	}
	if first.at.Node != nil {
		f.Path, f.Line = c.locate(first)
	}
	var parts, lines []string
	units := map[*unit]bool{}
	for i, l := range losses {
		if repeats := i > 0 && len(l.before) > longText && l.before == first.before && l.after == first.after; repeats {
			l.before, l.after = "", ""
		}
		where := f.Path
		if l.unit != nil {
			where, units[l.unit] = l.unit.dir+" "+l.unit.Decl.File.Package+" "+l.unit.Name, true
		}
		parts = append(parts, strings.Join([]string{where, l.before, l.after, l.content}, "\x00"))
		lines = append(lines, l.before)
		if tier := cmp.Or(l.tier, l.rule.Tier()); !first.note && tier.Rank() < f.Tier.Rank() {
			f.Tier = tier
		}
	}
	slices.Sort(parts)
	f.Fingerprint = finding.Fingerprint(f.Rule, slices.Compact(parts)...)
	c.quote(&f, first)
	if first.unit != nil {
		f.Test = first.unit.Name
	}
	switch {
	case first.listed && first.wholeCase:
		f.Test, f.Before = first.unit.parent.Name, strings.Join(lines, "\n")
	case first.listed:
		f.Test, f.Before, f.Message = "", strings.Join(lines, "\n"), fmt.Sprintf("%s, with %s", f.Message, plural(len(units), "test"))
		if len(units) < len(first.at.File.Tests) {
			f.Message += "; its others have moved, are reported apart or check nothing"
		}
	case len(units) > 1:
		f.Message += fmt.Sprintf(" (and %s)", plural(len(units)-1, "more case"))
	}
	if first.listed {
		c.quoteList(&f, losses)
	}
	return f
}

// withNewName returns the message. If that starts with a case which the head calls otherwise, it gives both names.
func (l loss) withNewName() string {
	u := l.unit
	if u != nil && (l.isWholeCase() || l.listed || !strings.HasPrefix(l.message, u.Name+" ")) {
		u = u.parent
	}
	if u == nil || u.heir() == nil || u.heir().Name == u.Name {
		return l.message
	}
	rest, isNamed := strings.CutPrefix(l.message, u.Name+" ")
	if !isNamed {
		return l.message
	}
	old := u.Name
	if u.parent != nil && u.heir().parent != nil && u.parent.Name == u.heir().parent.Name && u.Label != "" {
		old = describe(u)
	}
	return fmt.Sprintf("%s, compared with the old %s, %s", u.heir().Name, old, rest)
}

// withoutModelNames leaves out of a message the names of subtests that only a run can tell, for which the model has a formula.
func (l loss) withoutModelNames(message string) string {
	if l.unit == nil {
		return message
	}
	for _, u := range []*unit{l.unit, l.unit.heir()} {
		for ; u != nil && u.parent != nil; u = u.parent {
			if u.Label == "_" || formula().MatchString(u.Label) && !bytes.Contains(u.At.File.Src, []byte(u.Label)) {
				message = strings.NewReplacer("/"+u.Label, "/…", strconv.Quote(u.Label), "below").Replace(message)
			}
		}
	}
	return strings.Replace(message, ", compared with the old below,", "", 1)
}

var formula = pattern(`\b_\b|\w\(.*\)$`)

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
