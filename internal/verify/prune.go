package verify

import (
	"bytes"
	"go/ast"
	"go/token"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/verify/carry"
	"github.com/testguard/testguard/internal/verify/plan"
)

// A prunedFile is an old test or helper file, less what does not compile.
// Every line keeps its number, so that failures point into the base.
type prunedFile struct {
	text  []byte
	gaps  []gap
	edits int
}

// A gap is a range of lines that was left out, and the compiler's reason.
type gap struct {
	from, to int
	names    []string // what it declared
	why      string
}

// edits counts what has been done to make the old tests build.
func (v *verification) edits() int {
	n := 0
	for _, p := range v.packages {
		if p.restored {
			n++
		}
		if p.carried {
			n++
		}
	}
	for _, f := range v.pruned {
		n += f.edits
	}
	return n
}

// prune leaves out what the compiler objects to in p's last build, and reports
// whether there is any. What needed that is named by the next build.
func (v *verification) prune(p *pkg) bool {
	if strings.Contains(p.first.notBuilt, "too many errors") {
		p.flags = []string{"-gcflags=-e"}
	}
	byFile := map[string][]complaint{}
	for _, c := range v.complaints(p) {
		if c.message != "too many errors" {
			byFile[c.path] = append(byFile[c.path], c)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		text, err := os.ReadFile(v.box.Path(name))
		if err != nil {
			return false
		}
		file, err := analyzer.Parse(name, text)
		if err != nil {
			return false
		}
		if v.pruned[name] == nil {
			v.pruned[name] = &prunedFile{text: text}
		}
		// Another package may have met the same errors in a helper that they share.
		if f := v.pruned[name]; bytes.Equal(f.text, text) {
			v.edit(f, file, byFile[name])
		}
	}
	for _, t := range p.tried() {
		if why := v.leftOut(p, t); why != "" {
			p.notRun[t] = uncompiled + why
		}
	}
	return len(byFile) > 0
}

// leftOut returns why a test, or all that could run it, is gone.
func (v *verification) leftOut(p *pkg, t *plan.Test) (why string) {
	gone := 0
	for _, name := range slices.Sorted(maps.Keys(v.pruned)) {
		for _, g := range v.pruned[name].gaps {
			if name == t.File.Path && g.from <= t.Line() && t.Line() <= g.to {
				return g.why
			}
			if path.Dir(name) == p.Dir && len(g.names) == 1 && t.Style != plan.Plain && slices.Contains(t.Runners, g.names[0]) {
				gone, why = gone+1, g.why
			}
		}
	}
	if gone < len(t.Runners) {
		return ""
	}
	return why
}

// edit blanks what each complaint is about, or mends it if it is only a name that is no longer used.
func (v *verification) edit(f *prunedFile, file *analyzer.File, complaints []complaint) {
	text, start := slices.Clone(file.Src), file.Syntax.FileStart
	lineOf := func(pos token.Pos) int { return 1 + bytes.Count(file.Src[:pos-start], []byte("\n")) }
	inserts := map[int]string{}
	blank := func(from, to token.Pos) {
		for i := from - start; i < to-start; i++ {
			if text[i] != '\n' {
				text[i] = ' '
			}
		}
	}
	lines := slices.Collect(bytes.Lines(file.Src))
	for _, c := range complaints {
		if c.line < 1 || c.line > len(lines) {
			continue
		}
		line := lines[c.line-1]
		if c.column < 1 || c.column > len(line) {
			c.column = 1 + len(line) - len(bytes.TrimLeft(line, " \t"))
		}
		pos := start + token.Pos(len(bytes.Join(lines[:c.line-1], nil))+c.column-1)
		around, _ := astutil.PathEnclosingInterval(file.Syntax, pos, pos+1)
		spec, isImport := innermost[*ast.ImportSpec](around)
		statement, inStatement := innermost[ast.Stmt](around)
		variable, unused := strings.CutPrefix(c.message, "declared and not used: ")
		switch node := culprit(file, around, pos); {
		case isImport && strings.Contains(c.message, "not used"): // Its init may still matter.
			blank(spec.Pos(), spec.Path.Pos())
			inserts[int(spec.Path.Pos()-start)] = "_ "
		case unused && inStatement && len(f.gaps) > 0:
			inserts[int(statement.End()-start)] += "; _ = " + variable
		case node != nil:
			blank(carry.StartWithDoc(node), node.End())
			f.gaps = append(f.gaps, gap{lineOf(node.Pos()), lineOf(node.End()), declared(file, node), v.rootCause(c)})
		}
	}
	var edited []byte
	for i, b := range text {
		edited = append(append(edited, inserts[i]...), b)
	}
	if _, err := analyzer.Parse(file.Path, edited); err == nil && !bytes.Equal(edited, file.Src) {
		f.text, f.edits = edited, f.edits+1
	}
}

func innermost[T ast.Node](around []ast.Node) (found T, ok bool) {
	for _, n := range around {
		if found, ok = n.(T); ok {
			break
		}
	}
	return found, ok
}

// culprit returns the least that can be left out around a position: a Ginkgo
// spec or container, one line of a group of declarations, or a declaration.
func culprit(file *analyzer.File, around []ast.Node, pos token.Pos) ast.Node {
	for i, n := range around {
		switch n := n.(type) {
		case *ast.ExprStmt:
			if file.GinkgoCall(n.X).Role != 0 {
				return n
			}
		case ast.Spec:
			// The constants of a group are tied by iota.
			if group, ok := around[i+1].(*ast.GenDecl); ok && i == len(around)-3 && group.Lparen.IsValid() && group.Tok != token.CONST {
				return n
			}
		}
	}
	if len(around) > 1 {
		if decl, ok := around[len(around)-2].(ast.Decl); ok {
			return decl
		}
	}
	// A directive such as go:embed lies before its declaration.
	for _, decl := range file.Syntax.Decls {
		if carry.StartWithDoc(decl) <= pos && pos < decl.Pos() {
			return decl
		}
	}
	return nil
}

// declared returns the names that n declares or imports.
func declared(file *analyzer.File, n ast.Node) (names []string) {
	for _, d := range file.Decls {
		if (analyzer.Source{File: file, Node: n}).Encloses(d.Source) {
			names = append(names, d.Keys()...)
		}
	}
	for name, imported := range file.Imports {
		if slices.ContainsFunc(file.Syntax.Imports, func(spec *ast.ImportSpec) bool {
			return n.Pos() <= spec.Pos() && spec.End() <= n.End() && strings.Trim(spec.Path.Value, "\"`") == imported
		}) {
			names = append(names, name)
		}
	}
	return names
}
