package golden

import (
	"go/ast"
	"go/token"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/testguard/testguard/analyzer"
)

// readers are one package's test files, indexed by the paths that they mention.
type readers struct {
	dir     string
	root    inspector.Cursor
	funcs   map[string]inspector.Cursor // functions, methods and named closures
	imports map[string]string           // path by name
	strings map[string][]inspector.Cursor
	roles   map[inspector.Cursor]role // what trace found
	// patterns are the paths with a part that is computed, written "*", or matched by a glob.
	patterns []pattern
}

type pattern struct {
	text string
	at   inspector.Cursor
	glob bool // given to Glob, so that each matching file is a case
}

func newReaders(dir string, files []*analyzer.File) *readers {
	r := &readers{dir: dir, funcs: map[string]inspector.Cursor{}, imports: map[string]string{}, strings: map[string][]inspector.Cursor{}, roles: map[inspector.Cursor]role{}}
	var syntax []*ast.File
	for _, file := range files {
		maps.Copy(r.imports, file.Imports)
		syntax = append(syntax, file.Syntax)
	}
	r.root = inspector.New(syntax).Root()
	r.root.Inspect(nil, r.index)
	return r
}

func (r *readers) index(c inspector.Cursor) bool {
	switch n := c.Node().(type) {
	case *ast.ImportSpec:
		return false
	case *ast.FuncDecl:
		r.funcs[n.Name.Name] = c
	case *ast.FuncLit:
		if assign, ok := c.Parent().Node().(*ast.AssignStmt); ok && len(assign.Lhs) == 1 {
			r.funcs[lastName(assign.Lhs[0])] = c
		}
	case *ast.Comment:
		for _, pattern := range analyzer.EmbedPatterns(n) {
			for variable := range c.Parent().Parent().Preorder((*ast.Ident)(nil)) {
				r.mention(pattern, variable)
				break
			}
		}
	case *ast.BasicLit, *ast.BinaryExpr, *ast.CallExpr:
		if text := pathText(n.(ast.Expr)); strings.Trim(text, "*/") != "" {
			r.mention(text, c)
			return false
		}
	}
	return true
}

// mention records a string, and each path inside it, as in a command line.
func (r *readers) mention(text string, at inspector.Cursor) {
	parts := []string{text}
	if strings.ContainsAny(text, " =") {
		parts = append(parts, slices.DeleteFunc(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ='\"\n", r) }),
			func(part string) bool { return !strings.Contains(part, "/") })...)
	}
	for _, part := range parts {
		if part = path.Clean(part); !strings.Contains(part, "*") {
			r.strings[part] = append(r.strings[part], at)
			continue
		}
		call, isCall := at.Parent().Node().(*ast.CallExpr)
		_, isLiteral := at.Node().(*ast.BasicLit)
		glob := isCall && lastName(call.Fun) == "Glob" || isLiteral && strings.Contains(part, "/") && doublestar.ValidatePattern(part)
		r.patterns = append(r.patterns, pattern{part, at, glob})
	}
}

var formatVerb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[-+#\d.]*[a-z]`) })

// pathText evaluates an expression that builds a path, with "*" for what is not constant.
func pathText(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING {
			return text
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return strings.ReplaceAll(pathText(e.X)+pathText(e.Y), "**", "*")
		}
	case *ast.CallExpr:
		switch name := lastName(e.Fun); {
		case name == "Sprintf" && len(e.Args) > 0 && !slices.ContainsFunc(e.Args[1:], func(arg ast.Expr) bool { return pathText(arg) != "*" }):
			return formatVerb().ReplaceAllString(pathText(e.Args[0]), "*")
		case name == "Join" && strings.HasSuffix(qualifier(e.Fun), "path"):
			var parts []string
			for _, arg := range e.Args {
				parts = append(parts, pathText(arg))
			}
			return path.Join(parts...)
		}
	}
	return "*"
}

func (r *readers) declares(function string) bool { _, ok := r.funcs[function]; return ok }

// spells reports whether a test holds the whole path of a file.
func (r *readers) spells(name string) bool { return len(r.strings[relative(r.dir, name)]) > 0 }

// names reports whether a test holds the end of a file's path, with or without its extension.
func (r *readers) names(name string) bool {
	return len(r.namings(name)) > 0 || len(r.strings[stem(name)]) > 0
}

// namings returns the strings that end like a file's path.
func (r *readers) namings(name string) []inspector.Cursor {
	var found []inspector.Cursor
	for rest, more := relative(r.dir, name), true; more; _, rest, more = strings.Cut(rest, "/") {
		found = append(found, r.strings[rest]...)
		for _, p := range r.patterns {
			if strings.TrimLeft(p.text, "*/") == rest {
				found = append(found, p.at)
			}
		}
	}
	return found
}

// lists reports whether the tests find a file by listing a folder.
func (r *readers) lists(name string) bool { _, ok := r.listing(name); return ok }

// listing also returns the rest of the file's path, when what the tests list is a folder for each case.
func (r *readers) listing(name string) (rest string, ok bool) {
	rel := relative(r.dir, name)
	for entry := rel; entry != "." && path.Base(entry) != ".."; entry = path.Dir(entry) {
		if slices.ContainsFunc(r.patterns, func(p pattern) bool { return p.glob && r.matches(p.text, entry) }) {
			return rel[len(entry):], true
		}
		switch role := r.traceAll(r.strings[path.Dir(entry)]); {
		case role&walked != 0:
			return "", true
		case role&listed != 0:
			return rel[len(entry):], true
		}
	}
	return "", false
}

// matches lets a computed start of a pattern stand for any folder that the tests name.
func (r *readers) matches(pattern, rel string) bool {
	if rest, computed := strings.CutPrefix(pattern, "*/"); computed {
		for dir := path.Dir(rel); dir != "."; dir = path.Dir(dir) {
			if len(r.strings[dir]) > 0 && doublestar.MatchUnvalidated(rest, rel[len(dir)+1:]) {
				return true
			}
		}
	}
	return doublestar.MatchUnvalidated(pattern, rel)
}

// relative returns name as a test in dir would write it.
func relative(dir, name string) string {
	rel, _ := filepath.Rel(filepath.FromSlash(dir), filepath.FromSlash(name)) // both start at the root
	return filepath.ToSlash(rel)
}

// lastName returns x for both x and pkg.x.
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.IndexExpr:
		return lastName(e.X)
	}
	return ""
}

// qualifier returns pkg for pkg.x.
func qualifier(e ast.Expr) string {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return lastName(selector.X)
	}
	return ""
}
