package correspond

import (
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

// CodeFiles returns the Go files that the change adds, edits or deletes, and that are not there for tests. It reads none of them.
func (o *Objects) CodeFiles() []change.File {
	return slices.DeleteFunc(slices.Clone(o.change.Files), func(f change.File) bool { return !o.isCode(f) })
}

// Growth returns how many more tokens such files have in the head, and whether they differ in more than comments and layout.
func (o *Objects) Growth(files []change.File) (tokens int, differ bool) {
	for _, f := range files {
		had, has := tokensOf(o.Base, f.Base), tokensOf(o.Head, f.Head)
		tokens, differ = tokens+len(has)-len(had), differ || !slices.Equal(had, has)
	}
	return tokens, differ
}

func (o *Objects) isCode(f change.File) bool {
	isForTests := strings.HasSuffix(f.Path, "_test.go") || check.IsSupportPackage(path.Dir(f.Path))
	return path.Ext(f.Path) == ".go" && !isForTests && o.Base.IsBuilt(f.Path)
}

func tokensOf(side *load.Side, file change.Entry) (tokens []string) {
	if file.Kind != change.Regular {
		return nil
	}
	source := side.Read(file)[0].Data
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for {
		switch _, kind, text := s.Scan(); kind {
		case token.EOF:
			return tokens
		case token.SEMICOLON:
		default:
			tokens = append(tokens, kind.String()+text)
		}
	}
}
