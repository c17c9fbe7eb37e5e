package analyzer

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"sync"
)

// Outline is Parse for a reader of only a few of a file's functions: their
// bodies stay empty until they are opened, and so do the errors in them.
// Lookup opens what it returns; whoever goes through Decls or Syntax must call
// Decl.Open or File.Open first.
func Outline(name string, src []byte) (*File, error) {
	// Specs and the output of examples are in bodies, and are part of the inventory.
	if bytes.Contains(src, []byte("ginkgo")) || bytes.Contains(src, []byte("func Example")) {
		return Parse(name, src)
	}
	if err := checkSize(src); err != nil {
		return nil, err
	}
	syntax, closed := parseAround(src, bodiesIn(src))
	if syntax == nil {
		return Parse(name, src)
	}
	fset := token.NewFileSet()
	lines := fset.AddFile(name, outlineBase, len(src))
	f, err := inventory(fset, syntax, src)
	if err != nil {
		return nil, err
	}
	f.countLines = sync.OnceFunc(func() { lines.SetLinesForContent(src) })
	for _, d := range f.Decls {
		if len(closed) > 0 && d.Node == closed[0] {
			d.body, closed = &body{}, closed[1:]
		}
	}
	return f, nil
}

// A body is the state of a function that Outline left closed.
type body struct {
	opened   sync.Once
	comments []*ast.CommentGroup
	err      error
}

// Open parses the body of a function that Outline left closed. It is safe for concurrent use.
func (d *Decl) Open() error {
	if d.body == nil {
		return nil
	}
	d.body.opened.Do(func() {
		block := d.Func().Body
		var piece *ast.File
		if piece, d.body.err = parsePiece("package p;func _()", Source{d.File, block}.Bytes(), block.Pos(), ""); d.body.err != nil {
			_, whole := parser.ParseFile(token.NewFileSet(), d.File.Path, d.File.Src, parseMode) // which knows the line
			d.body.err = cmp.Or(whole, d.body.err)
			return
		}
		block.List, d.body.comments = piece.Decls[0].(*ast.FuncDecl).Body.List, piece.Comments
	})
	return d.body.err
}

// Open opens every function, and makes Syntax what Parse gives.
func (f *File) Open() error {
	f.opened.Do(func() {
		for _, d := range f.Decls {
			if f.err = cmp.Or(f.err, d.Open()); d.body != nil {
				f.Syntax.Comments = append(f.Syntax.Comments, d.body.comments...)
			}
		}
		slices.SortFunc(f.Syntax.Comments, func(a, b *ast.CommentGroup) int { return int(a.Pos() - b.Pos()) })
	})
	return f.err
}

// outlineBase is the position of an outline's first byte. It leaves room for what parsePiece puts before a piece.
const outlineBase = 32

// parsePiece parses a piece of a file, made whole by a prefix and a suffix, with the positions that it has in the file.
func parsePiece(prefix string, text []byte, at token.Pos, suffix string) (*ast.File, error) {
	fset := token.NewFileSet()
	fset.AddFile("", int(at)-len(prefix)-1, 0)
	return parser.ParseFile(fset, "", slices.Concat([]byte(prefix), text, []byte(suffix)), parseMode)
}

// parseAround parses all but the inside of the bodies, and returns their functions too.
// It gives nil if the file has an error, or the braces are not those of functions.
func parseAround(src []byte, bodies []braces) (file *ast.File, closed []*ast.FuncDecl) {
	file, prefix, from := &ast.File{}, "", 0
	for _, b := range append(bodies, braces{open: -1}) {
		text, suffix := src[from:], ""
		if b.open >= 0 {
			text, suffix = src[from:b.open], "{}"
		}
		piece, err := parsePiece(prefix, text, token.Pos(outlineBase+from), suffix)
		switch {
		case err != nil || from > 0 && len(piece.Imports) > 0:
			return nil, nil
		case from == 0:
			file = piece
		default:
			file.Decls, file.Comments = append(file.Decls, piece.Decls...), append(file.Comments, piece.Comments...)
		}
		if b.open >= 0 {
			fn, ok := file.Decls[len(file.Decls)-1].(*ast.FuncDecl)
			if !ok || fn.Body == nil {
				return nil, nil
			}
			fn.Body.Rbrace, closed = token.Pos(outlineBase+b.close), append(closed, fn)
		}
		prefix, from = "package p;", b.close+1
	}
	file.FileEnd = token.Pos(outlineBase + len(src))
	return file, closed
}

// braces are the offsets of a pair.
type braces struct{ open, close int }

// A body shorter than this costs less to parse at once than on its own.
const shortBody = 120

// bodiesIn finds the bodies of the functions that start and end their lines, as gofmt writes them.
func bodiesIn(src []byte) (found []braces) {
	skipTo := func(from int, end string) int { // returns the offset of end's last byte
		if n := bytes.Index(src[from:], []byte(end)); n >= 0 {
			return from + n + len(end) - 1
		}
		return len(src)
	}
	depth, open, inFunc := 0, 0, false
	for i := 0; i < len(src); i++ {
		switch c := src[i]; c {
		case '/':
			if rest := src[i+1:]; bytes.HasPrefix(rest, []byte("/")) {
				i = skipTo(i, "\n") - 1
			} else if bytes.HasPrefix(rest, []byte("*")) {
				i = skipTo(i+2, "*/")
			}
		case '`':
			i = skipTo(i+1, "`")
		case '"', '\'':
			for i++; i < len(src) && src[i] != c; i++ {
				if src[i] == '\\' {
					i++
				}
			}
		case '{', '(':
			if depth++; depth == 1 {
				open = i
			}
		case '}', ')':
			if depth--; depth == 0 && inFunc && c == '}' && src[open] == '{' && i-open > shortBody && endsLine(src[i+1:]) {
				found = append(found, braces{open, i})
			}
		case '\n':
			if depth == 0 {
				inFunc = bytes.HasPrefix(src[i+1:], []byte("func "))
			}
		}
	}
	return found
}

func endsLine(rest []byte) bool { return len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r' }
