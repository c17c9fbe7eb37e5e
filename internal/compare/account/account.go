// Package account explains each edit to the source that the old tests reach.
//
// It finds the edits in the syntax alone, apart from the model, and gives each
// the first entry of a table that fits. An edit that none fits is a note. So
// where the source differs and the model sees no difference, the model may be
// wrong, and the edit is reported all the same.
package account

import (
	"bytes"
	"go/ast"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/compare/treediff"
	"github.com/testguard/testguard/internal/finding"
)

// The account is kept in the terms of package treediff.
type (
	edit = treediff.Edit
	// A Piece is one side of an edit.
	Piece = treediff.Piece
	// A Pair is a declaration in the base and in the head.
	Pair = treediff.Pair
)

// A Ledger holds what is known of a change when its edits are accounted for.
type Ledger struct {
	Objects    *correspond.Objects
	Prover     *prove.Prover
	Base, Head *Marks

	pairs  []Pair
	added  map[string]bool              // see addedAtoms
	passed map[parameter]map[string]int // see passedFor
}

// An Entry is one edit and its outcome.
type Entry struct {
	Old, New analyzer.Source // either is zero if the edit adds or removes the other
	In       string          // the declaration
	outcome
}

// An outcome with no Severity is silent. One with a Rule is a finding of its own.
type outcome struct {
	Severity finding.Severity
	Rule     finding.Rule
	Reason   string
}

func silent(reason string) outcome { return outcome{Reason: reason} }

func setUpChanged(what string) outcome { return outcome{finding.Note, finding.SetUpChanged, what} }

// A line of the table returns the zero outcome for an edit that it does not fit.
var table = []func(*sheet, edit) outcome{
	(*sheet).discarded,
	(*sheet).renamed,
	(*sheet).added,
	(*sheet).judged,
	(*sheet).forced,
	(*sheet).implied,
	(*sheet).unseenLoss,
}

// A sheet is the account of one declaration.
type sheet struct {
	*Ledger
	Pair
	edits []edit
	names [2]map[string]bool // the identifiers in each version, once needed
}

// Account returns an entry for each edit to the declarations.
func (l *Ledger) Account(pairs []Pair) (entries []Entry) {
	l.pairs, l.passed = pairs, map[parameter]map[string]int{}
	for _, pair := range pairs {
		s := &sheet{Ledger: l, Pair: pair}
		switch {
		case pair.Old == nil:
			if o := s.newDeclaration(); o.Severity != "" {
				entries = append(entries, Entry{New: pair.New.Source, In: nameOf(pair.New), outcome: o})
			}
		case pair.Old.Test != nil && pair.Old.Test.Kind == analyzer.Benchmark: // go test does not run it
		case pair.New == nil:
			entries = append(entries, Entry{Old: pair.Old.Source, In: nameOf(pair.Old), outcome: s.lostDeclaration()})
		default:
			s.edits = append(treediff.Diff(pair.Old.Source, pair.New.Source, nil), importEdits(pair)...)
			for _, e := range s.edits {
				entries = append(entries, Entry{e.Old.Source, e.New.Source, nameOf(pair.Old), s.explain(e)})
			}
		}
	}
	return entries
}

func (s *sheet) explain(e edit) outcome {
	for _, line := range table {
		if o := line(s, e); o.Reason != "" {
			return o
		}
	}
	switch {
	case e.Moved:
		return setUpChanged("the set-up is in another order")
	case e.Old.Node == nil:
		return setUpChanged("the set-up gained something")
	case e.New.Node == nil:
		return setUpChanged("the set-up lost something")
	}
	return setUpChanged("an input, a fixture or the set-up is another")
}

// nameOf returns a declaration's name, or for Ginkgo's specs the text of their container.
func nameOf(d *analyzer.Decl) string {
	if spec, ok := d.Node.(*ast.ValueSpec); ok && d.Key() == "_" && len(spec.Values) == 1 && d.File.GinkgoCall(spec.Values[0]).Role != 0 {
		return strings.Trim(analyzer.Source{File: d.File, Node: spec.Values[0].(*ast.CallExpr).Args[0]}.Text(), "\"`")
	}
	return d.Key()
}

// At returns where the edit is: in the head, unless it only removes.
func (e Entry) At() analyzer.Source {
	if e.New.Node != nil {
		return e.New
	}
	return e.Old
}

// Before returns the base's lines that hold the edit.
func (e Entry) Before() string { return linesOf(e.Old) }

// After returns the head's.
func (e Entry) After() string { return linesOf(e.New) }

// What stands on an edit's lines beside it is shown up to this many bytes on either side.
const maxContext = 200

func linesOf(s analyzer.Source) string {
	if s.Node == nil {
		return ""
	}
	src, from := s.File.Src, int(s.Node.Pos()-s.File.Syntax.FileStart)
	before, after := src[max(0, from-maxContext):from], src[from+len(s.Bytes()):]
	before = bytes.TrimLeft(before[bytes.LastIndexByte(before, '\n')+1:], " \t")
	after, _, _ = bytes.Cut(after[:min(len(after), maxContext)], []byte("\n"))
	return strings.ToValidUTF8(string(before)+s.Text()+strings.TrimRight(string(after), "\r"), "")
}
