// Package review puts what the judge could not prove into words: it names the rule, gives the tier,
// folds the losses that have one cause, and quotes the lines that a reviewer needs.
//
// Every loss that it is given ends in a finding, so nothing here can let a change pass.
// A missing proof shows no loss, so a message says "may" unless the source plainly shows one.
// Even then it speaks of the check that is shown: the test's other checks may still pin the value.
package review

import (
	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/compare/account"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/production"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/textdiff"
	"go/ast"
)

// A Writer gathers the losses of one change.
type Writer struct {
	*pair.Change
	losses   []Loss
	evidence *production.Evidence
	quoted   map[finding.Rule]int // how many findings of each rule show a hunk

	// What many losses ask for is kept.
	edited       []*analyzer.Decl         // the head's test code whose text changed, other than tests
	supports     []*analyzer.Decl         // see editedSupports
	supportGains *bool                    // see mayHaveMoved
	spare        []*pair.Unit             // the head's cases that have no twin
	lines        map[*analyzer.File][]int // see Locate
	passages     map[passage]passageDiff
	diffs        map[string][]textdiff.Edit                  // by path
	names        map[analyzer.Source]map[int][]*ast.Ident    // see namesByLine
	cases        map[*pair.Unit]map[fileLine]analyzer.Source // see casesByLine
	renames      map[rename]string
	gained       map[beside][]*pair.Unit                          // see newBeside
	edits        map[*pair.Unit]*shownEdit                        // see ShowEdit
	versions     map[[2]*pair.Unit]bool                           // see isVersion
	keptAt       map[*pair.Unit]map[[2]analyzer.Source]*pair.Item // see editedCheck
}

// NewWriter returns a writer with no losses.
func NewWriter(c *pair.Change, evidence *production.Evidence) *Writer {
	return &Writer{
		Change: c, evidence: evidence, quoted: map[finding.Rule]int{}, lines: map[*analyzer.File][]int{},
		passages: map[passage]passageDiff{}, diffs: map[string][]textdiff.Edit{}, renames: map[rename]string{}, gained: map[beside][]*pair.Unit{},
		names: map[analyzer.Source]map[int][]*ast.Ident{},
		edits: map[*pair.Unit]*shownEdit{}, cases: map[*pair.Unit]map[fileLine]analyzer.Source{}, versions: map[[2]*pair.Unit]bool{}, keptAt: map[*pair.Unit]map[[2]analyzer.Source]*pair.Item{},
	}
}

// A Loss is one thing that the head checks less. Losses with the same rule and place have one cause.
type Loss struct {
	Rule finding.Rule
	Note bool
	Tier finding.Tier // if it is not the rule's
	Unit *pair.Unit   // of the base, if the loss belongs to one
	Test string       // otherwise the declaration that it is in, if any

	At   analyzer.Source // where to point, on either side
	Old  analyzer.Source // the cause in the base, if that is what identifies it
	Path string          // with Line, instead of At
	Line int

	Message       string
	Before, After string
	Suspected     bool             // see finding.Finding
	Content       string           // what else changed, for the fingerprint
	Condition     *check.Condition // that the head newly needs

	own         analyzer.Source    // what is lost, when At and Old show an edit elsewhere
	together    string             // the message for all the findings that have this one's cause, if others may
	covers      []analyzer.Source  // more source, on either side, whose edits this loss accounts for
	listed      bool               // the losses of one cause each add a line to Before
	wholeCase   bool               // a case within a test is gone
	was, is     *pair.Item         // the checks to quote
	differences []prove.Difference // likewise
}

// Lose records a loss.
func (w *Writer) Lose(l Loss) { w.losses = append(w.losses, l) }

// MarkLosses tells the account which edits have a finding already.
func (w *Writer) MarkLosses() {
	for _, l := range w.losses {
		role := account.Stopped
		if l.Note {
			role = account.Noted
		}
		for _, at := range append([]analyzer.Source{l.At, l.Old}, l.covers...) {
			w.Base.Marks.Add(at, role, string(l.Rule))
			w.Head.Marks.Add(at, role, string(l.Rule))
		}
	}
}
