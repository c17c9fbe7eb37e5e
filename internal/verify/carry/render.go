package carry

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/analyzer"
)

// A word is a token of a file. Edits are made on words, so that what one writes in takes up no line.
type word struct {
	kind   token.Token
	text   string
	offset int
	line   int  // 0 for a word that is written in
	spare  bool // a semicolon that goes if it separates nothing
}

func scan(src []byte) (words []word) {
	var s scanner.Scanner
	lines := token.NewFileSet().AddFile("", -1, len(src))
	s.Init(lines, src, nil, scanner.ScanComments)
	for {
		pos, kind, literal := s.Scan()
		switch kind {
		case token.EOF:
			return words
		case token.SEMICOLON:
			literal = ""
		}
		words = append(words, word{kind: kind, text: cmp.Or(literal, kind.String()), offset: lines.Offset(pos), line: lines.PositionFor(pos, false).Line})
	}
}

// foreign returns source as words for another place.
func foreign(src []byte) (words []word) {
	for _, w := range scan(src) {
		if raw, isRaw := strings.CutPrefix(w.text, "`"); isRaw && w.kind == token.STRING {
			w.text = strconv.Quote(strings.TrimSuffix(raw, "`"))
		}
		if w.line = 0; w.kind != token.COMMENT && w.offset < len(src) {
			words = append(words, w)
		}
	}
	return words
}

func offsetIn(f *analyzer.File, pos token.Pos) int { return int(pos - f.Syntax.FileStart) }

// A draft is a file's words, with some struck out and some written in.
type draft struct {
	*analyzer.File
	words  []word
	struck []bool
	before map[int][]word // by the index of the word that they precede
}

func (d *draft) index(pos token.Pos) int {
	i, _ := slices.BinarySearchFunc(d.words, offsetIn(d.File, pos), func(w word, offset int) int { return cmp.Compare(w.offset, offset) })
	return i
}

func (d *draft) write(pos token.Pos, words ...word) {
	i := d.index(pos)
	d.before[i] = append(d.before[i], words...)
}

func (d *draft) strike(from, to token.Pos) {
	for i, end := d.index(from), d.index(to); i < end; i++ {
		d.struck[i] = true
	}
}

// remove strikes out an element of a list.
func (d *draft) remove(from, to token.Pos) {
	d.strike(from, to)
	for i := d.index(to); i < len(d.words); i++ {
		if d.words[i].kind != token.COMMENT {
			d.words[i].spare = true
			return
		}
	}
}

// text returns the file as its edits now stand.
func (f *file) text() []byte {
	if f.rendered != nil {
		return f.rendered
	}
	if f.rendered = f.Src; !f.isEdited() {
		return f.rendered
	}
	d := &draft{File: f.File, words: scan(f.Src), before: map[int][]word{}}
	d.struck = make([]bool, len(d.words))
	d.words[d.index(f.Syntax.Name.Pos())].text = f.pkg
	for _, offered := range f.offered {
		if offered.isPresent() {
			d.write(f.Syntax.Name.End(), foreign(append([]byte("; import "), offered.Bytes()...))...)
		}
	}
	for _, declared := range f.decls {
		if !declared.isPresent() {
			d.remove(f.extent(declared.Node))
			continue
		}
		if declared.isNew && len(declared.edits) > 1 { // It holds an old value.
			d.strike(declared.Node.Pos(), declared.Node.End())
			d.write(declared.Node.Pos(), declared.edits[0].newWords()...)
		}
		for _, e := range declared.showing() {
			d.apply(e)
		}
	}
	f.rendered = layOut(withoutStraySeparators(d.result()))
	return f.rendered
}

// extent returns what goes with a declaration: its comment, and its keyword unless that opens a group.
func (f *file) extent(n ast.Node) (from, to token.Pos) {
	for _, top := range f.Syntax.Decls {
		if group, ok := top.(*ast.GenDecl); ok && !group.Lparen.IsValid() && group.Specs[0] == n {
			n = group
		}
	}
	return StartWithDoc(n), n.End()
}

// StartWithDoc returns where n starts, its doc comment included.
func StartWithDoc(n ast.Node) token.Pos {
	for child := range ast.Preorder(n) {
		if child.Pos() < n.Pos() {
			return child.Pos()
		} else if child != n {
			break
		}
	}
	return n.Pos()
}

// showing returns the edits that are made and that no other covers, in the order of the head's text.
func (d *decl) showing() (edits []*Edit) {
	covered := map[ast.Node]bool{}
	for _, e := range d.edits {
		if dropsOldText := e.Old.Node != nil && e.wraps == nil && e.within == nil; dropsOldText && e.made && !e.learned {
			covered[e.Old.Node] = true
		}
	}
	for _, e := range d.edits {
		isCovered := e.learned && covered[e.Old.Node] || slices.ContainsFunc(e.Old.Around, func(n ast.Node) bool { return covered[n] })
		if e.made && e.within == nil && !e.isWhole() && !isCovered {
			edits = append(edits, e)
		}
	}
	// A move and an edit of the very thing that moves: the move brings the new text.
	edits = slices.DeleteFunc(edits, func(e *Edit) bool {
		return e.List == nil && slices.ContainsFunc(d.edits, func(move *Edit) bool { return move.Moved && move.made && move.Old.Node == e.Old.Node })
	})
	start := func(e *Edit) int {
		if e.New.Node == nil {
			return 0
		}
		return offsetIn(e.New.File, e.New.Node.Pos())
	}
	slices.SortStableFunc(edits, func(a, b *Edit) int { return cmp.Compare(start(a), start(b)) })
	return edits
}

func (d *draft) apply(e *Edit) {
	if e.wraps != nil {
		text, end := e.New.Bytes(), d.index(e.Old.Node.End())
		d.write(e.Old.Node.Pos(), foreign(text[:e.wraps.Pos()-e.New.Node.Pos()])...)
		d.before[end] = append(foreign(text[e.wraps.End()-e.New.Node.Pos():]), d.before[end]...)
		return
	}
	if e.List == nil {
		d.strike(e.Old.Node.Pos(), e.Old.Node.End())
		d.write(e.Old.Node.Pos(), e.newWords()...)
		return
	}
	if e.Old.Node != nil {
		d.remove(e.Old.Node.Pos(), e.Old.Node.End())
	}
	switch separator := e.separator(); {
	case e.New.Node == nil:
	case e.Index > 0:
		d.write(e.List[e.Index-1].End(), append([]word{separator}, e.newWords()...)...)
	case len(e.List) > 0:
		d.write(e.List[0].Pos(), append(e.newWords(), separator)...)
	default: // The parent ends with the bracket of its empty list.
		d.write(e.Old.Parent().End()-1, append(e.newWords(), separator)...)
	}
}

func (e *Edit) separator() word {
	semicolon := word{kind: token.SEMICOLON, text: ";", spare: true}
	switch e.New.Node.(type) {
	case ast.Stmt, ast.Spec:
		return semicolon
	case *ast.Field:
		switch e.Old.Ancestor(2).(type) {
		case *ast.StructType, *ast.InterfaceType:
			return semicolon
		}
	}
	return word{kind: token.COMMA, text: ","}
}

// newWords returns what the edit writes, with the old values that were put back into it.
func (e *Edit) newWords() []word {
	var mends []mend
	for _, part := range e.decl.edits {
		if part.within == e && !part.made {
			from := int(part.New.Node.Pos() - e.New.Node.Pos())
			mends = append(mends, mend{from, from + len(part.New.Bytes()), string(part.Old.Bytes())})
		}
	}
	return foreign(mended(e.New.Bytes(), mends))
}

func (d *draft) result() (words []word) {
	for i, w := range d.words {
		if words = append(words, d.before[i]...); !d.struck[i] {
			words = append(words, w)
		}
	}
	return words
}

// withoutStraySeparators drops the commas and spare semicolons that edits have left with nothing on one side.
func withoutStraySeparators(words []word) (kept []word) {
	opening := []token.Token{token.LPAREN, token.LBRACE, token.LBRACK, token.COMMA, token.SEMICOLON, token.COLON, token.RETURN, token.CASE, token.ASSIGN, token.DEFINE}
	closing := []token.Token{token.RBRACE, token.SEMICOLON, token.COLON, token.ASSIGN, token.DEFINE}
	previous := token.SEMICOLON
	for i, w := range words {
		if w.kind == token.COMMA || w.kind == token.SEMICOLON && w.spare {
			next := token.EOF
			if at := slices.IndexFunc(words[i+1:], func(w word) bool { return w.kind != token.COMMENT && w.kind != token.COMMA }); at >= 0 {
				next = words[i+1+at].kind
			}
			isTrailing := slices.Contains(closing, next) && (w.kind == token.COMMA || next == token.SEMICOLON)
			if isLeading := slices.Contains(opening, previous); isLeading || isTrailing {
				continue
			}
		}
		if kept = append(kept, w); w.kind != token.COMMENT {
			previous = w.kind
		}
	}
	return kept
}

// layOut puts each word on its own old line, or before it where a line break would end a statement.
func layOut(words []word) []byte {
	ending := []token.Token{token.BREAK, token.CONTINUE, token.FALLTHROUGH, token.RETURN, token.INC, token.DEC, token.RPAREN, token.RBRACK, token.RBRACE}
	var out bytes.Buffer
	line, canBreak := 1, true
	for _, w := range words {
		if canBreak && line < w.line {
			out.WriteString(strings.Repeat("\n", w.line-line))
			line = w.line
		}
		switch {
		case w.kind != token.COMMENT:
			canBreak = !w.kind.IsLiteral() && !slices.Contains(ending, w.kind)
			w.text += " "
		case !canBreak: // Directives and an example's output stand where a line can end.
			continue
		case strings.HasPrefix(w.text, "//"):
			w.text += "\n"
		}
		out.WriteString(w.text)
		line += strings.Count(w.text, "\n")
	}
	return append(out.Bytes(), '\n')
}

// A mend replaces a range of bytes.
type mend struct {
	from, to int
	text     string
}

func mended(src []byte, mends []mend) []byte {
	slices.SortFunc(mends, func(a, b mend) int { return cmp.Compare(b.from, a.from) })
	src = slices.Clone(src)
	for _, m := range mends {
		src = slices.Replace(src, m.from, m.to, []byte(m.text)...)
	}
	return src
}
