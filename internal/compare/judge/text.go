package judge

import (
	"fmt"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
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

func subjectOf(i *item) string {
	subject := i.Subject
	switch {
	case i.Relation == term.Called || i.Aspect == check.Calls:
		return "the calls to " + subject.Name
	case subject.Op == term.Unknown && subject.Name == "reached":
		return "that this line is not reached"
	}
	if subject.Var == "" && subject.Origin().IsComposite() && subject.Op == term.After && len(subject.Args) > 1 && subject.Args[1].At.Node != nil {
		return "what " + clip(subject.Args[1].At.Text()) + " leaves"
	}
	if subject.Op == term.Tuple {
		return "its output"
	}
	if subject.IsError && prove.CallOf(i.Subject) != nil {
		return "the error from " + clip(subject.Brief())
	}
	return clip(subject.Brief())
}

func describe(u *unit) string {
	if u.Label != "" {
		return fmt.Sprintf("%q", u.Label)
	}
	return clip(u.At.Text())
}

func heading(u *unit) string {
	first, _, _ := strings.Cut(u.At.Text(), "\n")
	return strings.TrimSuffix(first, " {")
}

// lineAt returns the line on which a piece of source starts.
func lineAt(s analyzer.Source) string {
	if s.Node == nil {
		return ""
	}
	return lineOf(s.File.Src, int(s.Node.Pos()-s.File.Syntax.FileStart))
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
