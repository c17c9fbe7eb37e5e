package analyzer

import (
	"go/ast"
	"strings"
)

// EmbedPatterns returns the patterns of a go:embed comment, and nothing for any other.
func EmbedPatterns(comment *ast.Comment) (patterns []string) {
	if directive, ok := ast.ParseDirective(comment.Slash, comment.Text); ok && directive.Tool == "go" && directive.Name == "embed" {
		args, _ := directive.ParseArgs() // the compiler rejects what does not parse
		for _, arg := range args {
			patterns = append(patterns, strings.TrimPrefix(arg.Arg, "all:"))
		}
	}
	return patterns
}
