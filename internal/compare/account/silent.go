package account

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/compare/treediff"
	"github.com/testguard/testguard/internal/finding"
)

// discarded fits an edit to what no test depends on: a message, a name or a deadline that grows.
func (s *sheet) discarded(e edit) outcome {
	was, old := s.Base.discardOf(e.Old)
	is, current := s.Head.discardOf(e.New)
	isWording := func(p Piece, why check.Discard) bool {
		return p.Node == nil || why == check.DiscardMessage || why == check.DiscardName
	}
	switch {
	case isWording(e.Old, was) && isWording(e.New, is) && !mayAct(e.New.Source) && !mayAct(e.Old.Source):
		return silent("it only names a case or words a message")
	case s.Base.around(e.Old, Label) != nil && s.Head.around(e.New, Label) != nil && s.Base.around(e.Old, FedLabel) == nil:
		return silent("it only names a case")
	case was == check.DiscardDeadline && is == was:
		if term.Binary(token.GEQ, check.Evaluate(current, s.Objects.Head), check.Evaluate(old, s.Objects.Base)).Is(true) {
			return silent("a wait is longer")
		}
	case e.Moved && s.Base.at(e.Old.Source, Case) != nil:
		return silent("a case has another place")
	}
	return outcome{}
}

// printers only put a value into words.
var printers = []string{"Error", "String", "Name", "Diff", "Log", "Logf", "Helper", "By", "Commentf", "len", "string"}

// mayAct reports whether a message calls something that may do more than word it.
func mayAct(s analyzer.Source) bool {
	if s.Node == nil {
		return false
	}
	for n := range ast.Preorder(s.Node) {
		if call, ok := n.(*ast.CallExpr); ok {
			callee := refAt(s.File, call.Fun)
			if !slices.Contains(printers, callee.Name) && !slices.Contains([]string{"fmt", "strings", "strconv"}, callee.Pkg) {
				return true
			}
		}
	}
	return false
}

// added fits a new case or check, and code that only those reach.
func (s *sheet) added(e edit) outcome {
	if e.Old.Node != nil {
		return outcome{}
	}
	_, isStatement := e.New.Node.(ast.Stmt)
	switch {
	case s.Head.at(e.New.Source, Stopped) != nil:
	case s.Head.at(e.New.Source, Case) != nil, isContainer(e.New):
		return silent("a new case")
	case isStatement && s.Head.at(e.New.Source, Check, IdleCheck) != nil && isPlainCheck(e.New.Node):
		return silent("a new check")
	case isStatement && e.IsLast && s.endsCase(e.New) && !runsLater(e.New.Node):
		return silent("it comes after all the old checks")
	case s.onlyDeclares(e.New):
		return silent("it only declares something for new code")
	}
	return outcome{}
}

func isContainer(p Piece) bool {
	statement, ok := p.Node.(*ast.ExprStmt)
	return ok && p.File.GinkgoCall(statement.X).Role != 0
}

// isPlainCheck tells an assertion, or a branch that only fails, from a call that also sets something up.
func isPlainCheck(n ast.Node) bool {
	for part := range ast.Preorder(n) {
		if assign, ok := part.(*ast.AssignStmt); ok && assign.Tok != token.DEFINE {
			return false
		}
	}
	return true
}

// endsCase reports whether a statement stands directly in the body of a test, a subtest or a spec.
func (s *sheet) endsCase(p Piece) bool {
	if _, isLiteral := p.Ancestor(2).(*ast.FuncLit); isLiteral {
		call, isCall := p.Ancestor(3).(*ast.CallExpr)
		return isCall && (s.Head.at(p.At(call), Case) != nil || analyzer.TypeName(call.Fun) == "Run")
	}
	return p.Ancestor(2) == s.New.Node && s.New.Test != nil
}

// runsLater reports whether a statement can act on what stands before it, as one that defers or waits its turn does.
func runsLater(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.DeferStmt, *ast.BranchStmt:
		return true
	case *ast.ExprStmt:
		call, isCall := n.X.(*ast.CallExpr)
		return isCall && analyzer.TypeName(call.Fun) == "Parallel"
	}
	return false
}

// onlyDeclares reports whether a piece brings in a name that the base did not use, and runs nothing.
func (s *sheet) onlyDeclares(p Piece) bool {
	var names []*ast.Ident
	switch n := p.Node.(type) {
	case *ast.Field:
		return len(n.Names) > 0
	case *ast.Ident:
		_, isFieldName := p.Parent().(*ast.Field)
		return isFieldName && s.Old != nil && !s.uses(0, n.Name)
	case *ast.AssignStmt, *ast.DeclStmt, *ast.ValueSpec:
		names = declaredBy(n)
	}
	for n := range ast.Preorder(p.Node) {
		switch n.(type) {
		case *ast.CallExpr, *ast.UnaryExpr:
			return false
		}
	}
	return len(names) > 0 && !slices.ContainsFunc(names, func(id *ast.Ident) bool { return s.uses(0, id.Name) })
}

// judged fits an edit that has a finding already.
func (s *sheet) judged(e edit) outcome {
	for _, m := range []*mark{
		s.Base.around(e.Old, Stopped), s.Head.around(e.New, Stopped), s.Base.within(e.Old.Source, Stopped), s.Head.within(e.New.Source, Stopped),
		s.Base.around(e.Old, Noted), s.Head.around(e.New, Noted),
	} {
		if m != nil && m.role == Stopped {
			return outcome{Severity: finding.Stop, Reason: m.detail}
		} else if m != nil {
			return outcome{Severity: finding.Note, Reason: m.detail}
		}
	}
	return outcome{}
}

// forced fits an argument or a result that comes or goes with a signature.
func (s *sheet) forced(e edit) outcome {
	if e.Old.Node != nil && e.New.Node != nil {
		return outcome{}
	}
	switch around := e.Old.Parent().(type) {
	case *ast.CallExpr:
		if s.Objects.Resigned(refAt(e.Old.File, around.Fun)) {
			if s.standsOut(e.New) {
				return setUpChanged("a new parameter has another value here than in most old tests")
			}
			return silent("new-signature: the function's parameters changed, and the other arguments are kept")
		}
	case *ast.AssignStmt:
		if call, ok := around.Rhs[0].(*ast.CallExpr); ok && len(around.Rhs) == 1 && s.Objects.Retyped(refAt(e.Old.File, call.Fun)) {
			return silent("new-result: the function gained or lost a result")
		}
	case *ast.FieldList:
		if field, ok := e.Old.Node.(*ast.Field); ok && len(field.Names) > 0 {
			return silent("a field or parameter left, and each use of it is an edit of its own")
		}
	}
	return outcome{}
}

// implied fits an edit that a proof covers, or that spells a value or a check in another way.
func (s *sheet) implied(e edit) outcome {
	if e.Old.Node == nil || e.Moved {
		return outcome{}
	}
	if pair, isKeyed := e.New.Node.(*ast.KeyValueExpr); isKeyed && s.Base.around(e.Old, Case) != nil && len(treediff.Diff(e.Old.Source, e.New.At(pair.Value), nil)) == 0 {
		return silent("a row's value gained the name of its field")
	}
	if s.isEqualConstant(e) {
		return silent("equal-constant: the constant is declared with that very value")
	}
	if s.Base.around(e.Old, OtherSetUp) != nil || s.Base.within(e.Old.Source, OtherSetUp) != nil {
		return outcome{}
	}
	if m := s.Base.around(e.Old, Proved); m != nil {
		return silent(m.detail)
	}
	isCheck := s.Base.at(e.Old.Source, Check, NoErrorCheck) != nil || s.Base.around(e.Old, Check, NoErrorCheck) != nil
	_, isOperatorEdit := e.Old.Node.(*ast.BinaryExpr)
	if isCheck && !isOperatorEdit && s.keepsAtoms(e) {
		return silent("the same check is written in another way")
	}
	return outcome{}
}

func (s *sheet) isEqualConstant(e edit) bool {
	_, wasLiteral := e.Old.Node.(*ast.BasicLit)
	_, isLiteral := e.New.Node.(*ast.BasicLit)
	if e.New.Node == nil || !wasLiteral && !isLiteral {
		return false
	}
	old, current := check.Evaluate(e.Old.Source, s.Objects.Base), check.Evaluate(e.New.Source, s.Objects.Head)
	return max(old.Rank, current.Rank) <= term.Named && s.Prover.Same(old, current)
}

// keepsAtoms reports whether each name and literal of a rewritten check, other than
// the library's own, is in its new form or, if it moved, in the code that the change adds.
func (s *sheet) keepsAtoms(e edit) bool {
	had := atomsOf(e.Old, s.Base)
	has := atomsOf(e.New, s.Head)
	if _, isStatement := e.Old.Node.(ast.Stmt); isStatement && e.New.Node == nil {
		has = s.addedAtoms()
	} else if why, _ := s.Base.discardOf(e.Old); len(had) == 0 {
		now, _ := s.Head.discardOf(e.New)
		return why == check.DiscardSpelling && now == why
	}
	for atom := range had {
		if !has[atom] {
			return false
		}
	}
	return true
}

// addedAtoms returns the atoms of the head's changed declarations.
func (l *Ledger) addedAtoms() map[string]bool {
	if l.added == nil {
		l.added = map[string]bool{}
		for _, pair := range l.pairs {
			if pair.New != nil {
				for atom := range atomsOf(Piece{Source: pair.New.Source}, l.Head) {
					l.added[atom] = true
				}
			}
		}
	}
	return l.added
}

// atomsOf returns the identifiers and literals in a piece, other than those that the model discards.
func atomsOf(p Piece, marks *Marks) map[string]bool {
	atoms := map[string]bool{}
	if why, _ := marks.discardOf(p); p.Node == nil || why == check.DiscardSpelling {
		return atoms
	}
	ast.Inspect(p.Node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			atoms[n.Name] = n.Name != "nil" && marks.indexed[n] == 0 || atoms[n.Name]
		case *ast.BasicLit:
			atoms[n.Value] = marks.indexed[n] == 0 || atoms[n.Value]
		}
		return marks.indexed[n] == 0
	})
	for atom, counts := range atoms {
		if !counts {
			delete(atoms, atom)
		}
	}
	return atoms
}

// refAt returns the name that an identifier or a selector refers to.
func refAt(file *analyzer.File, n ast.Node) correspond.Ref {
	at := analyzer.Source{File: file, Node: n}
	switch n := n.(type) {
	case *ast.Ident:
		return correspond.Ref{Name: n.Name, At: at}
	case *ast.IndexExpr:
		return refAt(file, n.X)
	case *ast.SelectorExpr:
		if qualifier, ok := n.X.(*ast.Ident); ok && file.Imports[qualifier.Name] != "" {
			return correspond.Ref{Name: n.Sel.Name, Pkg: file.Imports[qualifier.Name], At: at}
		}
		return correspond.Ref{Name: n.Sel.Name, Member: true, At: at}
	}
	return correspond.Ref{}
}
