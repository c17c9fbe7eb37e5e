package review

import (
	"cmp"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/correspond"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
	"github.com/testguard/testguard/internal/textdiff"
)

// A topic is the production code that checks are about. What only sets them up is no part of it.
type topic struct {
	gone  correspond.Ref // something that the head no longer has, under any name
	stays string         // something that it does have
}

// isRetired reports whether the checks were about something that is gone, and about nothing that stays.
func (t topic) isRetired() bool { return t.gone.Name != "" && t.stays == "" }

// topicOfCase joins the topics of a lost case's checks.
func (w *Writer) topicOfCase(u *pair.Unit) (all topic) {
	add := func(t topic) {
		if all.gone.Name == "" || textdiff.ContainsFold(u.Name, t.gone.Name) && !textdiff.ContainsFold(u.Name, all.gone.Name) && t.gone.Name != "" {
			all.gone = t.gone
		}
		if all.stays == "" {
			all.stays = t.stays
		}
	}
	for part := range u.All() {
		lost := slices.DeleteFunc(slices.Clone(part.Items), func(b *pair.Item) bool { return !b.IsProtected() || b.Match != nil && w.ProvesClaim(b, b.Match) })
		for i, b := range lost {
			t := w.topicOf(b)
			// That a call gives no error is part of the set-up, unless the case ends with it.
			isLast := i == len(lost)-1 && len(part.Children) == 0 && !slices.ContainsFunc(lost, func(b *pair.Item) bool { return !b.IsNoError() })
			if b.IsNoError() && !isLast {
				t.stays = ""
			}
			add(t)
		}
		if len(part.Items)+len(part.Children) == 0 { // It checks only that nothing panics.
			for _, step := range part.Steps {
				add(topic{gone: w.goneAt(step)})
			}
		}
	}
	return all
}

// topicOf follows a check's subject inwards to the first production code that it comes from.
func (w *Writer) topicOf(b *pair.Item) topic {
	spine := prove.Spine(b.Subject)
	for i, t := range spine {
		if t.Op == term.After && len(t.Args) > 1 { // what last changed the value
			t = t.Args[1]
		}
		if gone := w.goneAt(t); gone.Name != "" {
			return topic{gone: gone}
		}
		if name := w.staysAt(t); name != "" {
			if gone := cmp.Or(w.observedBy(t, b, spine[i+1:]), w.goneMaker(t, spine[i+1:])); gone.Name != "" {
				return topic{gone: gone}
			}
			return topic{stays: name}
		}
	}
	// The subject is a library's, so what went into it decides.
	var found topic
	b.Subject.Find(func(t *term.Term) bool {
		found = topic{gone: w.goneAt(t), stays: w.staysAt(t)}
		return found != topic{}
	})
	return found
}

// goneMaker returns the constructor of a method's receiver, if both it and the type are gone.
// Then a method of that name in a new type is other code.
func (w *Writer) goneMaker(call *term.Term, inner []*term.Term) correspond.Ref {
	method := correspond.Member(w.Objects.Base, prove.RefOf(call))
	i := slices.IndexFunc(inner, func(t *term.Term) bool { return t.Op == term.Call })
	if method == nil || i < 0 || w.Head.Find(method.Dir, "", method.Owner) != nil {
		return correspond.Ref{}
	}
	return w.goneAt(inner[i])
}

// observedBy returns the function that is gone, if a call that stays only serves to see its effect. Either the
// test is named for that function, and this one follows it on the same variable; or this one is a getter, asked right after it.
func (w *Writer) observedBy(call *term.Term, b *pair.Item, inner []*term.Term) correspond.Ref {
	name := prove.RefOf(call).Name
	if call.Op != term.Call || textdiff.ContainsFold(b.Unit.Name, name) && len(call.Args) > 1 {
		return correspond.Ref{}
	}
	var steps []*term.Term
	for u := b.Unit; u != nil; u = u.Parent {
		steps = slices.Concat(u.Steps, steps)
	}
	for i, step := range steps {
		gone := w.goneAt(step)
		follows := func(later *term.Term) bool { return prove.RefOf(later).Name == name }
		if gone.Name != "" && textdiff.ContainsFold(b.Unit.Root().Name, gone.Name) && sharesVariable(step, call) && slices.ContainsFunc(steps[i+1:], follows) {
			return gone
		}
	}
	isGetter := len(call.Args) == 1 && !textdiff.ContainsFold(b.Unit.Name, name)
	if i := slices.IndexFunc(inner, func(t *term.Term) bool { return t.Op != term.Select }); isGetter && i >= 0 && inner[i].Op == term.After && len(inner[i].Args) > 1 {
		return w.goneAt(inner[i].Args[1])
	}
	return correspond.Ref{}
}

func sharesVariable(a, b *term.Term) bool {
	return a.Op == term.Call && slices.ContainsFunc(prove.Operands(a), func(x *term.Term) bool {
		name := prove.VariableOf(x)
		return name != "" && name != "ctx" && x.Op != term.Handle && slices.ContainsFunc(prove.Operands(b), func(y *term.Term) bool { return prove.VariableOf(y) == name })
	})
}

// goneAt returns the production code that t names, if the head has it under no name.
func (w *Writer) goneAt(t *term.Term) correspond.Ref {
	if r := prove.RefOf(t); w.hasLeft(r) && w.successorOf(r) == "" {
		return r
	}
	return correspond.Ref{}
}

// hasLeft reports whether r is sure to name production code that the head lacks. Where types cannot tell
// whose member it is, the name may be another type's, such as String, so its folder must have no more use for it.
func (w *Writer) hasLeft(r correspond.Ref) bool {
	if !w.Objects.Left(r) || !w.Objects.IsGoneFromProduction(r.Name) {
		return false
	}
	if !r.Member || correspond.Member(w.Objects.Base, r) != nil {
		return true
	}
	if r.At.File == nil {
		return false
	}
	entries := slices.DeleteFunc(slices.Clone(w.Head.List(r.At.File.Dir())), func(e change.Entry) bool { return e.Kind != change.Regular || path.Ext(e.Path) != ".go" })
	return !slices.ContainsFunc(w.Head.Read(entries...), func(f *load.File) bool { return load.Mentions(f.Data, r.Name) })
}

// staysAt names the production function, variable or constant that t uses, if the head has it under any name.
func (w *Writer) staysAt(t *term.Term) string {
	r := prove.RefOf(t)
	switch {
	case w.hasLeft(r):
		return w.successorOf(r)
	case t.Op != term.Call && t.Op != term.Name:
		return ""
	case r.Member:
		if found := correspond.Member(w.Objects.Base, r); found != nil && !found.Decl.File.IsTest() {
			return r.Name
		}
	default:
		if d := correspond.Declaration(w.Objects.Base, r); d != nil && !d.File.IsTest() {
			if _, isType := d.Node.(*ast.TypeSpec); !isType { // a conversion
				return r.Name
			}
		}
	}
	return ""
}

// declOf returns the base's production declaration that r names or is a member of, or nil.
func (w *Writer) declOf(r correspond.Ref) *analyzer.Decl {
	if found := correspond.Member(w.Objects.Base, r); found != nil {
		return found.Decl
	}
	return correspond.Declaration(w.Objects.Base, r)
}

// successorOf returns the new name of something that left, if it was only renamed: its folder gains a declaration that reads the same.
func (w *Writer) successorOf(r correspond.Ref) string {
	old := w.declOf(r)
	if old == nil || old.Open() != nil {
		return ""
	}
	key := rename{old, r.Name}
	if _, known := w.renames[key]; !known {
		w.renames[key] = w.findSuccessor(old, r.Name)
	}
	return w.renames[key]
}

// A rename is a question that successorOf has answered.
type rename struct {
	in   *analyzer.Decl
	name string
}

func (w *Writer) findSuccessor(old *analyzer.Decl, name string) string {
	dir := path.Dir(old.File.Path)
	for _, f := range w.Head.Production {
		file, err := f.Outline()
		if err != nil || path.Dir(f.Path) != dir {
			continue
		}
		for _, d := range file.Decls {
			isCandidate := len(d.Names) > 0 && (d.Func() == nil) == (old.Func() == nil) && (d.Func() == nil || w.Base.Find(dir, d.Recv, d.Names[0]) == nil)
			if !isCandidate || d.Open() != nil || d.Func() == nil && d.Key() != old.Key() && w.Base.Find(dir, "", d.Names[0]) != nil {
				continue
			}
			if successor := renamedIn(old.Text(), d.Text(), name); successor != "" {
				return successor
			}
		}
	}
	return ""
}

// renamedIn returns the word that takes name's place in another text, if the two differ in little but their names.
func renamedIn(old, current, name string) (successor string) {
	if 2*len(old) < len(current) || 2*len(current) < len(old) {
		return ""
	}
	renamed, other := 0, 0
	for _, e := range textdiff.Words(old, current) {
		if len(e.Old) != 1 || len(e.New) != 1 {
			other += len(e.Old) + len(e.New)
			continue
		}
		if renamed++; e.Old[0] == name && successor == "" {
			successor = e.New[0]
		}
	}
	if size := len(textdiff.Fields(old)); 10*other > size || 5*renamed > size+5 {
		return ""
	}
	return successor
}

// nameOf names production code, with the type that it is a member of.
func (w *Writer) nameOf(r correspond.Ref) string {
	switch found := correspond.Member(w.Objects.Base, r); {
	case found != nil && found.Owner != "":
		return found.Owner + "." + r.Name
	case r.Member: // Types cannot tell whose.
		return "a member named " + r.Name
	}
	return r.Name
}

// isReplacedFor reports whether a lost row's loop called the code that is gone, and goes on with other rows.
// Then what it calls now took that code's place, and is checked less.
func isReplacedFor(u *pair.Unit, gone correspond.Ref) bool {
	if u.Row == nil || u.Parent == nil || load.Mentions(u.At.Bytes(), gone.Name) {
		return false
	}
	return u.Parent.Twin != nil && slices.ContainsFunc(u.Parent.Children, (*pair.Unit).HasOwnTwin)
}

// retire words a loss whose code is gone. The cases that leave with one file or one function have one cause.
func (w *Writer) retire(l *Loss, gone correspond.Ref) {
	fate := "gone, along with "
	isNewFile := func(f change.File) bool { return !f.Base.Exists() && strings.HasSuffix(f.Path, "_test.go") }
	mayHaveMoved := w.InHead(l.Unit.Decl.File) == nil && slices.ContainsFunc(w.Files(), isNewFile)
	mayBeRewritten := l.Unit.Parent != nil && w.gainsLines(l.Unit.Parent, l.Unit.Parent.At)
	if mayHaveMoved || mayBeRewritten || len(w.newBeside(l.Unit)) > 0 { // Code that is renamed and edited looks gone, and so does its test.
		fate = "gone or renamed, along with "
	}
	if isReplacedFor(l.Unit, gone) {
		l.Tier = finding.Lost
	}
	all := "tests are " + fate
	if l.Unit.Parent != nil {
		all = "cases are " + fate
	}
	l.Message, l.together = Title(l.Unit)+" is "+fate+w.nameOf(gone), all+w.nameOf(gone)
	if d := w.declOf(gone); d != nil && !w.Head.Entry(d.File.Path).Exists() {
		l.together = all + "what they checked in " + d.File.Path
	}
}
