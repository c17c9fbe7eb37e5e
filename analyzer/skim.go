package analyzer

import (
	"bytes"
	"go/parser"
	"go/token"
	"slices"
)

// ParseHeader runs Analyzer on a file down to its imports, so without declarations
// or tests. It costs next to nothing, however long the file is.
func ParseHeader(name string, src []byte) (*File, error) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, name, src, parser.ImportsOnly|parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	return inventory(fset, syntax, src)
}

// TestNames returns, sorted, the functions that a file seems to declare as tests,
// fuzz targets and examples. It goes by lines, to tell whether the file is worth parsing.
func TestNames(src []byte) []string {
	var names []string
	for rest := src; ; {
		before, after, found := bytes.Cut(rest, []byte("func"))
		if !found {
			break
		}
		startsLine := bytes.HasSuffix(bytes.TrimRight(before, " \t"), []byte("\n"))
		if rest = after; !startsLine {
			continue
		}
		after, _, _ = bytes.Cut(after, []byte("("))
		if name := string(bytes.TrimSpace(after)); HasTestPrefix(name, "Test") || HasTestPrefix(name, "Fuzz") || HasTestPrefix(name, "Example") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
