package analyzer

import (
	"bytes"
	"go/ast"
	"go/token"
	"hash/maphash"
	"sort"
	"strings"
)

// A Source is a piece of syntax in its file.
type Source struct {
	File *File
	Node ast.Node
}

// Line returns where the source starts, ignoring //line comments.
func (s Source) Line() int {
	if s.File.countLines != nil {
		s.File.countLines()
	}
	return s.File.lines.PositionFor(s.Node.Pos(), false).Line
}

// Bytes returns the source exactly as written.
func (s Source) Bytes() []byte {
	return s.File.Src[s.File.lines.Offset(s.Node.Pos()):s.File.lines.Offset(s.Node.End())]
}

// Lines returns the whole lines that the source is on.
func (s Source) Lines() []byte {
	src, start, end := s.File.Src, s.File.lines.Offset(s.Node.Pos()), s.File.lines.Offset(s.Node.End())
	rest, _, _ := bytes.Cut(src[end:], []byte("\n"))
	return src[bytes.LastIndexByte(src[:start], '\n')+1 : end+len(rest)]
}

// Text returns the source for a reader: without carriage returns, and without
// the indentation of its first line. The zero Source has none.
func (s Source) Text() string {
	if s.Node == nil {
		return ""
	}
	before := s.File.Src[:s.File.lines.Offset(s.Node.Pos())]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	indent := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
	text := strings.ReplaceAll(string(s.Bytes()), "\r\n", "\n")
	return strings.ReplaceAll(text, "\n"+string(indent), "\n")
}

// Decl returns the declaration that the source is part of, or nil.
func (s Source) Decl() *Decl {
	if s.Node == nil {
		return nil
	}
	decls := s.File.Decls
	i := sort.Search(len(decls), func(i int) bool { return decls[i].Node.End() > s.Node.Pos() })
	if i < len(decls) && decls[i].Encloses(s) {
		return decls[i]
	}
	return nil
}

// Encloses reports whether inner is part of s.
func (s Source) Encloses(inner Source) bool {
	return s.Node != nil && s.File == inner.File && s.Node.Pos() <= inner.Node.Pos() && inner.Node.End() <= s.Node.End()
}

// NearestDecl is Decl, but gives the declaration above, or else the first, for source that is in none.
func (s Source) NearestDecl() *Decl {
	decls := s.File.Decls
	after := sort.Search(len(decls), func(i int) bool { return decls[i].Node.Pos() > s.Node.Pos() })
	return decls[max(after-1, 0)]
}

// Squashed returns the source without its spaces. The zero Source has none.
func (s Source) Squashed() []byte {
	if s.Node == nil {
		return nil
	}
	return AppendSquashed(make([]byte, 0, len(s.Bytes())), s.Bytes())
}

var seed = maphash.MakeSeed()

// TextHash hashes what Squashed returns. It holds for one process only.
func (s Source) TextHash() uint64 {
	if s.Node == nil {
		return maphash.Bytes(seed, nil)
	}
	const short = 512
	if len(s.Bytes()) <= short {
		return maphash.Bytes(seed, AppendSquashed(make([]byte, 0, short), s.Bytes()))
	}
	// A long piece, such as a whole test, is asked about for each of its cases.
	extent := [2]token.Pos{s.Node.Pos(), s.Node.End()}
	hash, known := s.File.hashes.Load(extent)
	if !known {
		hash = maphash.Bytes(seed, s.Squashed())
		s.File.hashes.Store(extent, hash)
	}
	return hash.(uint64)
}

// ReadsAs reports whether two pieces of source differ in nothing but their spaces.
func (s Source) ReadsAs(other Source) bool { return s.TextHash() == other.TextHash() }

// AppendSquashed appends text without its spaces.
func AppendSquashed(to, text []byte) []byte {
	for _, b := range text {
		if b > ' ' {
			to = append(to, b)
		}
	}
	return to
}
