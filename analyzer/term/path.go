package term

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Paths spells t as the path of a file, in each way that its branches allow.
// A part that is not constant is "*", and is among computed. It returns nothing
// for a term that does not build a string.
func (t *Term) Paths() (patterns []string, computed []*Term) {
	if t.Op != Literal && t.Op != Operator && t.Op != Call {
		return nil, nil
	}
	var s speller
	if patterns = s.spell(t); len(s.computed) == 1 && s.computed[0] == t {
		return nil, nil
	}
	return patterns, s.computed
}

// A few lines can double a string again and again, so spelling stops at these sizes.
const (
	maxParts     = 256
	maxSpellings = 16
)

type speller struct {
	computed []*Term
	parts    int
}

var formatVerb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[-+#\d.]*[a-z]`) })

func (s *speller) spell(t *Term) []string {
	if text, ok := t.Text(); ok {
		return []string{text}
	}
	pkg, name := t.Callee()
	isPath := pkg == "path" || pkg == "path/filepath"
	switch s.parts++; {
	case s.parts > maxParts:
	case t.Op == Choice:
		return append(s.spell(t.Args[0]), s.spell(t.Args[1])...)
	case t.Op == Operator && t.Name == "+":
		return s.join(t.Args, "")
	case isPath && len(t.Args) > 1 && slices.Contains([]string{"Join", "Abs", "Clean", "EvalSymlinks", "FromSlash", "ToSlash"}, name):
		return s.join(t.Args[1:], "/")
	case pkg == "fmt" && name == "Sprintf" && len(t.Args) > 1:
		if layout, ok := t.Args[1].Text(); ok {
			s.computed = append(s.computed, t.Args[2:]...)
			return []string{formatVerb().ReplaceAllString(layout, "*")}
		}
	case pkg == "strings" && strings.HasPrefix(name, "Replace") && len(t.Args) > 3:
		if extension, _ := t.Args[3].Text(); strings.HasPrefix(extension, ".") { // a.in becomes a.out
			s.computed = append(s.computed, t.Args[1])
			return []string{"*" + extension + "*"}
		}
	}
	s.computed = append(s.computed, t)
	return []string{"*"}
}

func (s *speller) join(parts []*Term, separator string) []string {
	starts := s.spell(parts[0])
	for _, part := range parts[1:] {
		ends := s.spell(part)
		if len(ends) > 1 && len(starts)*len(ends) > maxSpellings {
			ends, s.computed = []string{"*"}, append(s.computed, part)
		}
		var joined []string
		for _, start := range starts {
			for _, end := range ends {
				joined = append(joined, start+separator+end)
			}
		}
		starts = joined
	}
	return starts
}
