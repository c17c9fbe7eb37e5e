package analyzer

import (
	"go/ast"
	"slices"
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

// Embeds returns the patterns of the files that go:embed puts into a variable.
func (d *Decl) Embeds() (patterns []string) {
	spec, ok := d.Node.(*ast.ValueSpec)
	if !ok || spec.Values != nil {
		return nil
	}
	from := d.File.Syntax.Package
	if i := slices.Index(d.File.Decls, d); i > 0 {
		from = d.File.Decls[i-1].Node.End()
	}
	for _, group := range d.File.Comments() {
		if group.Pos() < from || group.Pos() > spec.Pos() {
			continue
		}
		for _, comment := range group.List {
			patterns = append(patterns, EmbedPatterns(comment)...)
		}
	}
	return patterns
}
