package analyzer

import (
	"errors"
	"go/scanner"
	"go/token"
)

// A syntax tree takes some fifty times the memory of its source.
const maxTokens = 2_000_000

// ErrTooLarge is the error for a file that is refused before it is parsed.
var ErrTooLarge = errors.New("it is over the limit of two million tokens")

func checkSize(src []byte) error {
	if len(src) <= maxTokens {
		return nil
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, scanner.ScanComments)
	for range maxTokens {
		if _, tok, _ := s.Scan(); tok == token.EOF {
			return nil
		}
	}
	return ErrTooLarge
}
