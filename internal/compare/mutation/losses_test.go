package mutation

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var losses = []mutator{
	{"delete-test", deleteTest},
	{"delete-row", deleteRow},
	{"delete-check", deleteCheck},
	{"insert-skip", insertSkip},
	{"edit-expected", editExpected},
	{"edit-expected-cell", editExpectedCell},
}

// deleteTest spares a gocheck runner that has a twin: each runs every suite.
func deleteTest(f *file) (sites []mutant) {
	runners := 0
	for _, other := range f.folder.tests {
		runners += strings.Count(other.src, "TestingT(t)")
	}
	for _, t := range f.tests() {
		if runners > 1 && strings.Contains(f.text(t.body), "TestingT(t)") {
			continue
		}
		if _, top := t.node.(*ast.FuncDecl); top || len(checksIn(t.body)) > 0 {
			sites = append(sites, mutant{f.replace(t.node, "")})
		}
	}
	return sites
}

func deleteRow(f *file) (sites []mutant) {
	for _, t := range f.tables() {
		for _, row := range f.distinctRows(t) {
			sites = append(sites, mutant{f.deleteElement(row)})
		}
	}
	for _, call := range find[*ast.CallExpr](f.File) {
		if callee(call) == "Entry" && len(call.Args) > 1 && strings.Count(f.src, f.src[call.Args[1].Pos()-1:call.End()-1]) == 1 {
			sites = append(sites, mutant{f.deleteElement(call)})
		}
	}
	return sites
}

func (f *file) deleteElement(e ast.Expr) edit {
	deletion := f.replace(e, "")
	if f.src[e.End()-1] == ',' {
		deletion.to++
	}
	return deletion
}

// deleteCheck keeps the calls of a no-error check, which would be free to leave with them.
// It spares a check that there is an error, where the next one looks into that error.
func deleteCheck(f *file) (sites []mutant) {
	stmts := f.running()
	for i, s := range stmts {
		if !isCheck(s) || anyError.MatchString(f.text(s)) && slices.ContainsFunc(stmts[i+1:min(i+3, len(stmts))], func(next ast.Stmt) bool {
			return isCheck(next) && whichError.MatchString(f.text(next))
		}) {
			continue
		}
		kept := ""
		if f.isNoError(s) {
			kept = f.subjectCall(s)
		}
		sites = append(sites, mutant{f.replace(s, kept)})
	}
	return sites
}

var (
	anyError   = regexp.MustCompile(`^(\w+\.Errorf?\(t, err\b|Expect\(err\)\.To\(HaveOccurred|c\.\w+\(err, NotNil|if err == nil \{)`)
	whichError = regexp.MustCompile(`(ErrorAs|ErrorIs|ErrorContains|EqualError)f?\((t, )?err\b|errors\.(As|Is)\(err\b|\berr\.Error\(\)|Expect\(err\)\.To\(MatchError`)
)

var assertionPart = regexp.MustCompile(`^(assert|require|s|suite)(\.(T|Require|Assert))?(\.(NoErrorf?|Nilf?))?$|^(c\.(Assert|Check)|Commentf|(g\.)?Expect(\.\w+)?)$`)

func (f *file) subjectCall(check ast.Stmt) string {
	var root ast.Node = check
	if s, ok := check.(*ast.IfStmt); ok {
		if root = s.Cond; s.Init != nil {
			root = s.Init
		}
	}
	for _, call := range find[*ast.CallExpr](root) {
		if name := callee(call); !assertionPart.MatchString(name) && !slices.Contains([]string{"Succeed", "HaveOccurred", "BeNil"}, name) {
			return f.text(call)
		}
	}
	return ""
}

// insertSkip skips a whole test, or what is left of it before a check.
func insertSkip(f *file) (sites []mutant) {
	for _, t := range f.tests() {
		if t.skip == "" {
			continue
		}
		skip := t.skip + `("flaky")` + "\n"
		for i, s := range t.body.List {
			if i > 0 && !isCheck(s) {
				continue
			}
			sites = append(sites, mutant{f.insert(s.Pos(), skip)})
			if strings.Contains(f.src, `"testing"`) && !strings.Contains(f.src, "Short()") {
				sites = append(sites, mutant{f.insert(s.Pos(), "if testing.Short() {\n"+skip+"}\n")})
			}
		}
	}
	return sites
}

var (
	equality  = regexp.MustCompile(`(^|\.)(Equal|Equalf|EqualValues|EqualError|Exactly|Len|HaveLen|DeepEqual|Diff|Assert|Check)$`)
	wantName  = regexp.MustCompile(`(?i)^(want|exp(ect|$)|out(put)?$|result$)`)
	errorName = regexp.MustCompile(`(?i)err|fail|invalid|skip|panic`)
	zero      = regexp.MustCompile(`^(""|0|false|nil)$`)
)

// operands lists what a check compares for equality.
func operands(check ast.Stmt) []ast.Expr {
	var root ast.Node = check
	var found []ast.Expr
	if s, ok := check.(*ast.IfStmt); ok {
		root = s.Cond
		for _, e := range find[*ast.BinaryExpr](root) {
			// A row's value against a literal chooses among rows, and expects nothing.
			_, literal := e.Y.(*ast.BasicLit)
			if rows, _ := cellOf(e.X); e.Op == token.NEQ && (rows == nil || !literal) {
				found = append(found, e.X, e.Y)
			}
		}
	}
	for _, call := range find[*ast.CallExpr](root) {
		name, args := callee(call), call.Args
		if !equality.MatchString(name) || len(args) == 0 {
			continue
		}
		if strings.HasPrefix(name, "assert.") || strings.HasPrefix(name, "require.") {
			args = args[1:]
		} else if strings.HasPrefix(name, "c.") {
			args = slices.Delete(slices.Clone(args), 1, min(2, len(args))) // the checker
		}
		found = append(found, args[:min(2, len(args))]...)
	}
	return found
}

// editExpected edits a literal in a check, or in a variable that only checks read.
func editExpected(f *file) (sites []mutant) {
	for _, check := range f.running() {
		if !isCheck(check) {
			continue
		}
		for _, e := range operands(check) {
			if id, ok := e.(*ast.Ident); ok && wantName.MatchString(id.Name) && id.Obj != nil {
				mentions := slices.DeleteFunc(uses(f.File, id, ""), func(use ast.Expr) bool { return use.Pos() == id.Obj.Pos() })
				if len(mentions) == 0 || onlyCompared(f.File, mentions) {
					e = valueOf(e)
				}
			}
			sites = append(sites, f.editLiterals(e)...)
		}
	}
	return sites
}

// onlyCompared reports whether each mention in root is a side of a check, or part of a failure message.
func onlyCompared(root ast.Node, mentions []ast.Expr) bool {
	var sides []ast.Expr
	for _, check := range checksIn(root) {
		sides = append(sides, operands(check)...)
	}
	failures := slices.DeleteFunc(find[*ast.ExprStmt](root), func(s *ast.ExprStmt) bool { return !failCall.MatchString(callee(s)) })
	return !slices.ContainsFunc(mentions, func(use ast.Expr) bool { return !slices.Contains(sides, use) && !withinAny(use, failures) })
}

// editExpectedCell spares the results of a row that expects an error: the test seldom reads them.
func editExpectedCell(f *file) (sites []mutant) {
	for _, t := range f.tables() {
		wanted := slices.DeleteFunc(slices.Clone(t.fields), func(field string) bool { return !f.isExpected(t, field) })
		for _, row := range f.distinctRows(t) {
			cells := t.cells(row)
			for _, c := range cells {
				if slices.Contains(wanted, c.field) && !slices.ContainsFunc(cells, func(other cell) bool {
					return other != c && errorName.MatchString(other.field) && !zero.MatchString(f.text(other.value))
				}) {
					sites = append(sites, f.editLiterals(c.value)...)
				}
			}
		}
	}
	return sites
}

// isExpected reports whether a field is compared, and is an input in no loop over its table.
func (f *file) isExpected(t table, field string) bool {
	compared := slices.ContainsFunc(checksIn(t.loop.Body), func(check ast.Stmt) bool {
		return slices.ContainsFunc(operands(check), func(side ast.Expr) bool { return slices.Contains(uses(check, t.loop.Value, field), side) })
	})
	return wantName.MatchString(field) && compared && !slices.ContainsFunc(find[*ast.RangeStmt](f.File), func(loop *ast.RangeStmt) bool {
		return valueOf(loop.X) == valueOf(t.loop.X) && !onlyCompared(loop.Body, uses(loop.Body, loop.Value, field))
	})
}

var letterOrDigit = regexp.MustCompile(`[\pL\pN]`)

// editLiterals changes each literal of a value by a little. What a call is given is an input, and stays.
func (f *file) editLiterals(e ast.Expr) (sites []mutant) {
	text := ""
	switch e := e.(type) {
	case *ast.CompositeLit:
		for _, element := range e.Elts {
			sites = append(sites, f.editLiterals(element)...)
		}
	case *ast.KeyValueExpr:
		return f.editLiterals(e.Value)
	case *ast.UnaryExpr:
		return f.editLiterals(e.X)
	case *ast.Ident:
		text = map[string]string{"true": "false", "false": "true"}[e.Name]
	case *ast.BasicLit:
		if n, err := strconv.ParseInt(e.Value, 0, 63); err == nil {
			text = strconv.FormatInt(n+1, 10)
		} else if s, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING {
			old := letterOrDigit.FindString(s)
			text = strconv.Quote(strings.Replace(s, old, map[bool]string{false: "q", true: "z"}[old == "q"], 1))
		}
	}
	if text != "" {
		sites = append(sites, mutant{f.replace(e, text)})
	}
	return sites
}
