package testdiff

import (
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
)

// squash returns source text without its spaces.
func squash(s analyzer.Source) []byte {
	if s.Node == nil {
		return nil
	}
	return appendSquashed(make([]byte, 0, len(s.Bytes())), s.Bytes())
}

func squashed(s analyzer.Source) uint64 {
	if s.Node == nil {
		return term.HashBytes(nil)
	}
	return term.HashBytes(appendSquashed(make([]byte, 0, 512), s.Bytes()))
}

func appendSquashed(to, text []byte) []byte {
	for _, b := range text {
		if b > ' ' {
			to = append(to, b)
		}
	}
	return to
}

const maxClipped = 70

// clip shortens source text to a part of one line.
func clip(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > maxClipped {
		return string(runes[:maxClipped/2]) + "…" + string(runes[len(runes)-maxClipped/2:])
	}
	return string(runes)
}
