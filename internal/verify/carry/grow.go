package carry

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/treediff"
	"github.com/testguard/testguard/internal/sets"
)

// A fault is a problem that keeps a declaration from compiling.
type fault struct {
	problem
	decl *decl // nil outside any
	// isMismatch is set where the compiler is content: a changed type goes through any.
	isMismatch bool
}

func (f fault) String() string { return fmt.Sprintf("%s:%d: %s", f.decl.file.Path, f.line, f.message) }

// faults checks the package as its edits now stand.
func (p *Package) faults(only focus) (faults []fault) {
	c := p.build.check(p.dir, p.overlay(), only)
	for _, problem := range c.problems {
		if f := p.Port.files[problem.path]; f != nil && problem.mend == nil {
			faults = append(faults, fault{problem: problem, decl: f.declAt(problem.line)})
		}
	}
	c.untypedCalls(func(at fileLine, call untypedCall) {
		f := p.Port.files[at.path]
		if f.isGuest {
			return
		}
		onBase := p.watched[fileLine{f.Path, at.line}]
		if message := call.mismatch(onBase); message != "" {
			faults = append(faults, fault{problem{fileLine: at, message: message}, f.declAt(at.line), true})
			_, is := call.retyped(onBase)
			p.newTypes[is.typ] = is.typ != ""
		}
	})
	return faults
}

// grow makes edits, the nearest to each fault first, until there is none.
func (p *Package) grow(ctx context.Context) {
	remedies := []func(*decl, []fault) []*Edit{p.learnedNear, p.editsNear, p.namedBy, p.ownEdits, p.nearestUsed}
	for progress := true; progress && ctx.Err() == nil; {
		broken := map[*decl][]fault{}
		for _, f := range p.faults(everything) {
			broken[f.decl] = append(broken[f.decl], f)
		}
		var wanted []*Edit
		var hopeless []*decl
		for _, d := range p.decls {
			var edits []*Edit
			for i := 0; i < len(remedies) && len(edits) == 0 && len(broken[d]) > 0; i++ {
				edits = remedies[i](d, broken[d])
			}
			for _, e := range edits {
				e.why = p.rootCause(broken[d][0])
			}
			if wanted = append(wanted, edits...); len(edits) == 0 && len(broken[d]) > 0 && d.lost == "" {
				hopeless = append(hopeless, d)
			}
		}
		for _, e := range wanted {
			e.set(true)
		}
		// A declaration is given up only once the edits to the others cannot help it.
		if progress = len(wanted)+len(hopeless) > 0; len(wanted) == 0 {
			for _, d := range hopeless {
				p.giveUp(d, broken[d])
			}
		}
	}
}

func (p *Package) giveUp(d *decl, faults []fault) {
	real := slices.DeleteFunc(slices.Clone(faults), func(f fault) bool { return f.isMismatch })
	if len(real) == 0 && d.twin.Node != nil { // The head does the same, so that is allowed here.
		for _, f := range faults {
			delete(p.watched, fileLine{d.file.Path, f.line})
		}
		return
	}
	first := append(real, faults...)[0]
	if spec := d.specAt(first.line); spec.Node != nil {
		e := d.add(treediff.Edit{Old: spec, List: []ast.Node{spec.Node}})
		e.leavesOut, e.fixed, e.why = true, true, p.rootCause(first)
		e.set(true)
		return
	}
	for _, e := range d.edits {
		e.set(false)
	}
	d.lost, d.file.rendered = p.rootCause(first), nil
}

// specAt returns the innermost Ginkgo node on a line that has not been left out yet.
func (d *decl) specAt(line int) (found treediff.Piece) {
	ast.PreorderStack(d.Node, nil, func(n ast.Node, stack []ast.Node) bool {
		statement, ok := n.(*ast.ExprStmt)
		if !ok {
			return true
		}
		at := analyzer.Source{File: d.File, Node: n}
		if !Spans(at, line) || slices.ContainsFunc(d.edits, func(e *Edit) bool { return e.leavesOut && e.Old.Node == n }) {
			return false
		}
		if d.File.GinkgoCall(statement.X).Role != 0 {
			found = treediff.Piece{Source: at, Around: slices.Clone(stack)}
		}
		return true
	})
	return found
}

// rootCause returns, for a name that is undefined only because it was lost, why that was.
func (p *Package) rootCause(f fault) string {
	if name := undefinedName(f.message); name != "" {
		for _, d := range p.decls {
			if d.lost != "" && slices.Contains(d.names, name) {
				return d.lost
			}
		}
	}
	return f.String()
}

var undefined = regexp.MustCompile(`^undefined: (?:\w+\.)?(\w+)|\.(\w+) undefined |^unknown field (\w+)`)

func undefinedName(message string) string {
	if m := undefined.FindStringSubmatch(message); m != nil {
		return strings.Join(m[1:], "")
	}
	return ""
}

// unmade returns those of the change's own edits to d that could still be made. A removal is no remedy.
func (d *decl) unmade() []*Edit {
	return slices.DeleteFunc(slices.Clone(d.edits), func(e *Edit) bool {
		return !e.isOpen() || e.within != nil || e.isWhole() && !d.isNew
	})
}

func (e *Edit) isNear(faults []fault) bool {
	at := e.statement()
	return !e.addsStatement() && slices.ContainsFunc(faults, func(f fault) bool { return Spans(at, f.line) })
}

func (p *Package) learnedNear(d *decl, faults []fault) []*Edit {
	return slices.DeleteFunc(slices.Clone(d.edits), func(e *Edit) bool { return e.made || !e.learned || !e.isNear(faults) })
}

// editsNear returns the edits in the statements at fault. One that replaces an undefined name needs no
// further trial, unless the name may be a variable whose declaration another edit took away.
func (p *Package) editsNear(d *decl, faults []fault) []*Edit {
	near := slices.DeleteFunc(d.unmade(), func(e *Edit) bool { return !e.isNear(faults) })
	takenAway := map[string]bool{}
	for _, e := range d.edits {
		if _, isStatement := e.Old.Node.(ast.Stmt); isStatement && e.made {
			maps.Copy(takenAway, mentions(e.Old.Node))
		}
	}
	for _, e := range near {
		name, isName := e.Old.Node.(*ast.Ident)
		renames := isName && e.replaces() && !e.Moved
		e.fixed = renames && !takenAway[name.Name] && slices.ContainsFunc(faults, func(f fault) bool {
			return f.line == e.Old.Line() && undefinedName(f.message) == name.Name && !p.declares(name.Name)
		})
	}
	return near
}

// declares reports whether a name is one of the tests' own.
func (p *Package) declares(name string) bool {
	return slices.ContainsFunc(p.decls, func(d *decl) bool { return !d.isImport() && slices.Contains(d.names, name) })
}

func (p *Package) ownEdits(d *decl, _ []fault) []*Edit { return d.unmade() }

// namedBy returns the new declarations and imports that the faults miss.
func (p *Package) namedBy(d *decl, faults []fault) (edits []*Edit) {
	names := map[string]bool{}
	for _, f := range faults {
		_, method, _ := strings.Cut(f.message, "(missing method ")
		names[undefinedName(f.message)], names[strings.TrimSuffix(method, ")")] = true, true
	}
	for _, other := range p.visible(d, names) {
		if other.isNew {
			edits = append(edits, other.unmade()...)
		}
	}
	return edits
}

// nearestUsed returns the edits to what d uses, or failing those to what that uses, and so on.
func (p *Package) nearestUsed(d *decl, _ []fault) (edits []*Edit) {
	seen := map[*decl]bool{d: true}
	for level := []*decl{d}; len(level) > 0 && len(edits) == 0 && d.twin.Node != nil; {
		var next []*decl
		for _, user := range level {
			for _, used := range p.visible(user, mentions(user.twin.Node)) {
				if !seen[used] {
					seen[used], next, edits = true, append(next, used), append(edits, used.unmade()...)
				}
			}
		}
		level = next
	}
	return edits
}

// visible returns the declarations that d can mean by any of names.
func (p *Package) visible(d *decl, names map[string]bool) []*decl {
	return sets.Where(p.decls, func(other *decl) bool {
		isNamed := slices.ContainsFunc(other.names, func(name string) bool { return names[name] })
		return isNamed && (other.file == d.file || !other.isImport())
	})
}

// mentions returns the identifiers in n. Any of them may come from a dot import.
func mentions(n ast.Node) map[string]bool {
	names := map[string]bool{token.PERIOD.String(): true}
	if n != nil {
		for inner := range ast.Preorder(n) {
			if id, ok := inner.(*ast.Ident); ok && id.Name != "_" {
				names[id.Name] = true
			}
		}
	}
	return names
}
