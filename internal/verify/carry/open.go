package carry

import (
	"cmp"
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/compare/treediff"
	"github.com/testguard/testguard/internal/gotool"
)

// A file is one of the base's files, or a guest: one of the head's, with only those new declarations that are needed.
type file struct {
	*analyzer.File
	path     string // in the tree that is built
	pkg      string // its package's name there
	isGuest  bool
	decls    []*decl // in the order of the source
	offered  []*decl // the imports that only the head has
	rendered []byte  // see text
}

func (f *file) moved() bool { return !f.isGuest && f.path != f.Path }

func (f *file) isEdited() bool {
	if f.isGuest {
		return slices.ContainsFunc(f.decls, func(d *decl) bool { return d.isNew && d.isPresent() })
	}
	return f.moved() || slices.ContainsFunc(slices.Concat(f.decls, f.offered), func(d *decl) bool {
		return d.lost != "" || slices.ContainsFunc(d.edits, func(e *Edit) bool { return e.made })
	})
}

// declAt returns the last declaration that starts on a line or before it.
func (f *file) declAt(line int) *decl {
	after, _ := slices.BinarySearchFunc(f.decls, line+1, func(d *decl, line int) int { return cmp.Compare(d.Line(), line) })
	if after == 0 {
		return nil
	}
	return f.decls[after-1]
}

// open finds the package's files, and the edits to those that no other package has opened.
func (p *Package) open() {
	var now []*analyzer.File
	asInHead := map[string][]byte{}
	old, serves := p.studied[p.dir], p.build.serving(p.dir, p.testImports(p.dir))
	for _, f := range old {
		if p.base[f.Path] != nil {
			asInHead[f.Path] = nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.head)) {
		if f := p.head[name]; serves(name) && (p.build.has(name) || f.Constraint.Allows(p.build.platform)) {
			now, asInHead[name] = append(now, f), f.Src
		}
	}
	p.roles.note(p.build.check(p.dir, asInHead, everything), now)
	for _, f := range old {
		p.use(f.Path, func() *file { return p.openOld(f, f.Path) })
	}
	for _, from := range p.moves[p.dir] {
		for _, f := range p.studied[from] {
			name := f.Path // A helper stays where it is.
			if gotool.IsTest(name) {
				name = p.freeName(f)
			}
			p.use(name, func() *file { return p.openOld(f, name) })
		}
	}
	for _, f := range now {
		dir, name := path.Split(f.Path)
		p.use(dir+"carried_"+name, func() *file { return p.openGuest(f) })
	}
}

// freeName returns the path that a test file gets in its new folder.
func (p *Package) freeName(f *analyzer.File) string {
	for name := path.Base(f.Path); ; name = "moved_" + name {
		full := path.Join(p.dir, name)
		taken := p.Port.files[full]
		isOwn := taken != nil && taken.File == f
		if isFree := taken == nil && !p.build.has(full); isOwn || isFree {
			return full
		}
	}
}

func (p *Package) use(name string, open func() *file) {
	if p.Port.files[name] == nil {
		p.Port.files[name] = open()
		p.Port.files[name].path = name
	}
	if f := p.Port.files[name]; !slices.Contains(p.files, f) {
		p.files, p.decls = append(p.files, f), slices.Concat(p.decls, f.offered, f.decls)
	}
}

func (p *Package) openOld(old *analyzer.File, name string) *file {
	f := &file{File: old, path: name, pkg: old.Package}
	f.addImports(func(*ast.ImportSpec) bool { return true })
	var homes []*analyzer.File // of its declarations, in the head
	for _, was := range old.Decls {
		d := &decl{Source: was.Source, file: f, key: was.Key(), names: namesOf(was), twin: was.Source, isTest: was.Test != nil}
		f.decls = append(f.decls, d)
		runsUnasked := d.isTest || slices.Contains([]string{"_", "init", "TestMain"}, d.key)
		switch twin, changed := p.twins[was]; {
		case f.moved() && runsUnasked && p.Home(old.Path, d.Line()) != p.dir:
			d.isNew = true // and with no edit to add it, it stays behind
		case twin != nil:
			d.twin, d.names = twin.Source, append(d.names, namesOf(twin)...)
			p.compare(d, treediff.Piece{Source: d.Source}, treediff.Piece{Source: d.twin})
			if !slices.Contains(homes, twin.File) {
				homes = append(homes, twin.File)
			}
		case changed:
			d.twin = analyzer.Source{}
			d.add(treediff.Edit{Old: treediff.Piece{Source: was.Source}})
		}
	}
	if same := p.head[old.Path]; same != nil {
		homes = append(homes, same)
	}
	for _, home := range homes {
		f.offerAllOf(home, p.build)
	}
	if f.moved() {
		f.pkg = p.packageName(f, homes)
	}
	return f
}

// packageName returns the package that a file belongs to in its new folder.
func (p *Package) packageName(f *file, homes []*analyzer.File) string {
	for _, home := range homes {
		if path.Dir(home.Path) == p.dir {
			return home.Package
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.head)) {
		if path.Dir(name) == p.dir {
			_, suffix, _ := strings.Cut(f.Package, strings.TrimSuffix(f.Package, "_test"))
			return strings.TrimSuffix(p.head[name].Package, "_test") + suffix
		}
	}
	return f.Package
}

func (p *Package) openGuest(now *analyzer.File) *file {
	f := &file{File: now, pkg: now.Package, isGuest: true}
	// What the head imports for its effects alone is an edit to the old files.
	f.addImports(func(spec *ast.ImportSpec) bool { return spec.Name.String() != "_" || importPath(spec) == "embed" })
	for _, is := range now.Decls {
		d := &decl{Source: is.Source, file: f, key: is.Key(), names: namesOf(is), twin: is.Source, isNew: true}
		if f.decls = append(f.decls, d); p.added[is] && is.Test == nil {
			d.add(treediff.Edit{New: treediff.Piece{Source: is.Source}})
		}
	}
	return f
}

// namesOf takes a method to be needed wherever its type is.
func namesOf(d *analyzer.Decl) []string {
	if d.Recv != "" {
		return append([]string{d.Recv}, d.Names...)
	}
	return slices.DeleteFunc(slices.Clone(d.Names), func(name string) bool { return name == "_" })
}

func (f *file) addImports(keep func(*ast.ImportSpec) bool) {
	for _, spec := range f.Syntax.Imports {
		at := analyzer.Source{File: f.File, Node: spec}
		f.decls = append(f.decls, &decl{Source: at, file: f, names: importNames(at), twin: at, isNew: !keep(spec)})
	}
}

// importNames returns the names by which a file may refer to an import.
func importNames(at analyzer.Source) (names []string) {
	spec := at.Node.(*ast.ImportSpec)
	if spec.Name != nil {
		return []string{spec.Name.Name}
	}
	for name, imported := range at.File.Imports {
		if imported == importPath(spec) {
			names = append(names, name)
		}
	}
	return names
}

func (f *file) offerAllOf(head *analyzer.File, b *Build) {
	for _, spec := range head.Syntax.Imports {
		if b.packages[importPath(spec)] != nil {
			f.offer(analyzer.Source{File: head, Node: spec})
		}
	}
}

// offer makes one of the head's imports an edit: it replaces the old one of its name, or is added.
func (f *file) offer(at analyzer.Source) {
	spec, names := at.Node.(*ast.ImportSpec), importNames(at)
	isNameless := spec.Name.String() == "." || spec.Name.String() == "_"
	for _, d := range slices.Concat(f.decls, f.offered) {
		if !d.isImport() || !slices.ContainsFunc(d.names, func(name string) bool { return slices.Contains(names, name) }) {
			continue
		}
		switch {
		case importPath(d.Node.(*ast.ImportSpec)) == importPath(spec):
			return
		case isNameless:
			continue
		case len(d.edits) == 0:
			d.twin = at
			d.add(treediff.Edit{Old: treediff.Piece{Source: d.Source}, New: treediff.Piece{Source: at}})
		}
		return
	}
	d := &decl{Source: at, file: f, names: names, twin: at, isNew: true}
	d.add(treediff.Edit{New: treediff.Piece{Source: at}})
	f.offered = append(f.offered, d)
}

// overlay returns the text of each file as the edits now stand.
func (p *Package) overlay() map[string][]byte {
	texts := map[string][]byte{}
	for _, f := range p.files {
		if !f.isGuest || f.isEdited() {
			texts[f.path] = f.text()
		}
	}
	return texts
}
