package mutation

import (
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
)

var tokenEdits = []mutator{
	{"literal", (*file).editEachLiteral},
	{"identifier", (*file).editIdentifiers},
	{"operator", (*file).editOperators},
}

// Editing one token of test code, outside the discards, gives a stop or a note.
// The one exception is an edit that makes a check stricter, which shows when undoing it stops.
func TestNoTokenEditIsSilent(t *testing.T) {
	var files []*file
	for _, dir := range corpus(t) {
		files = append(files, dir.tests...)
	}
	for _, m := range tokenEdits {
		t.Run(m.name, func(t *testing.T) {
			chosen, seen := choose(m, files), 0
			for i, mu := range chosen {
				dir := mu[0].file.folder
				head, err := mu.apply()
				must(t, err)
				found, err := run(change.Between(dir.tree, head))
				if err == nil && (len(found) > 0 || stops(t, change.Between(head, dir.tree))) {
					seen++
					continue
				}
				record(t, fmt.Sprintf("token-%s-%03d.diff", m.name, i), describe(dir, head, found, err))
			}
			t.Logf("%d/%d seen", seen, len(chosen))
			if seen == 0 || seen < len(chosen) {
				t.Fail()
			}
		})
	}
}

func stops(t *testing.T, c change.Change) bool {
	found, err := run(c)
	must(t, err)
	return len(finding.Stops(found)) > 0
}

func (f *file) editEachLiteral() (mutants []mutant) {
	for _, literal := range reached[*ast.BasicLit](f) {
		other := `"something else"`
		if n, err := strconv.Atoi(literal.Value); err == nil {
			other = strconv.Itoa(n + 1)
		}
		mutants = append(mutants, mutant{f.replace(literal, other)})
	}
	return mutants
}

// editIdentifiers leaves out the names of fields, parameters, types and constants where they are declared, since a new name is a discard.
func (f *file) editIdentifiers() (mutants []mutant) {
	declared := map[*ast.Ident]bool{}
	for n := range ast.Preorder(f.File) {
		var names []*ast.Ident
		switch n := n.(type) {
		case *ast.Field:
			names = n.Names
		case *ast.ValueSpec:
			names = n.Names
		case *ast.TypeSpec:
			names = []*ast.Ident{n.Name}
		}
		for _, name := range names {
			declared[name] = true
		}
	}
	for _, id := range reached[*ast.Ident](f) {
		if !declared[id] && id.Name != "_" {
			mutants = append(mutants, mutant{f.replace(id, "other"+id.Name)})
		}
	}
	return mutants
}

var otherOperator = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL, token.LSS: token.LEQ, token.GTR: token.GEQ, token.LEQ: token.LSS, token.GEQ: token.GTR,
	token.LAND: token.LOR, token.LOR: token.LAND, token.ADD: token.SUB, token.SUB: token.ADD, token.MUL: token.QUO,
}

func (f *file) editOperators() (mutants []mutant) {
	for _, x := range reached[*ast.BinaryExpr](f) {
		if other, ok := otherOperator[x.Op]; ok {
			mutants = append(mutants, mutant{{f, x.OpPos, x.OpPos + token.Pos(len(x.Op.String())), other.String()}})
		}
	}
	return mutants
}

// reached lists a file's nodes of one type, but for those in its imports, its benchmarks and the discards.
func reached[N ast.Node](f *file) (found []N) {
	for _, decl := range f.Decls {
		if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.IMPORT {
			continue
		}
		var discards []ast.Node
		if fn, ok := decl.(*ast.FuncDecl); ok {
			if strings.HasPrefix(fn.Name.Name, "Benchmark") {
				continue
			}
			discards = append(discards, fn.Name)
		}
		for n := range ast.Preorder(decl) {
			discards = append(discards, discardsOf(n)...)
		}
		found = append(found, slices.DeleteFunc(find[N](decl), func(n N) bool { return withinAny(n, discards) })...)
	}
	return found
}

var (
	reportCall = regexp.MustCompile(`\.((Error|Fatal|Log|Skip|Comment)f?|Fail(Now|f)?|Helper)$|^(By|Fail|Skip|Commentf)$`)
	namingCall = regexp.MustCompile(`\.Run$|^[FPX]?(Describe\w*|Context|When|It|Specify|Entry)$`)
	waitCall   = regexp.MustCompile(`Eventually\w*$|\.(WithTimeout|WithPolling|After)$`)
	unaryCheck = regexp.MustCompile(`\.((Not?)?(Error|Nil|Empty|Zero|Panics|FileExists|DirExists)|True|False|Positive|To|ToNot|NotTo|Should|ShouldNot)f?$`)
	nameColumn = regexp.MustCompile(`(?i)name|desc|title|scenario|label`)
)

// discardsOf gives the written list of discards, as syntax shows them: what words a message, names a case or bounds a wait.
func discardsOf(n ast.Node) (discards []ast.Node) {
	from := func(list []ast.Expr, i int) {
		for _, x := range list[min(i, len(list)):] {
			discards = append(discards, x)
		}
	}
	switch n := n.(type) {
	case *ast.CallExpr:
		name, handles := callee(n), 0
		if strings.HasPrefix(name, "assert.") || strings.HasPrefix(name, "require.") {
			handles = 1
		}
		switch {
		case waitCall.MatchString(name):
			from(n.Args, 0)
		case unaryCheck.MatchString(name) && (handles == 1 || !reportCall.MatchString(name)):
			from(n.Args, handles+1)
		case reportCall.MatchString(name):
			from(n.Args, 0)
		case assertion.MatchString(name) && !strings.HasPrefix(name, "c."):
			from(n.Args, handles+2)
		case name == "RunSpecs":
			from(n.Args, 1)
		case namingCall.MatchString(name) && len(n.Args) > 1:
			from(n.Args[:1], 0)
		}
	case *ast.KeyValueExpr:
		if _, isRow := n.Value.(*ast.CompositeLit); isRow || nameColumn.MatchString(callee(n.Key)) {
			from(slices.DeleteFunc([]ast.Expr{n.Key, n.Value}, func(x ast.Expr) bool { return !isText(x) }), 0)
		}
	case *ast.CompositeLit:
		if n.Type == nil && len(n.Elts) > 1 && isText(n.Elts[0]) {
			from(n.Elts[:1], 0)
		}
	}
	return discards
}

func isText(x ast.Expr) bool {
	literal, ok := x.(*ast.BasicLit)
	return ok && literal.Kind == token.STRING
}
