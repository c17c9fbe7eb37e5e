package affected

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/analyzer"
)

// A source is what the text of one Go, C or assembly file says about other files. A change to
// how it is made needs a new memoFormat.
type source struct {
	Embeds   []string // go:embed patterns
	Paths    string   // its strings as patterns, one on each line, which decodes faster than a list
	Testing  bool     // it imports package testing
	Roams    bool     // it lists folders or runs programs, so a path like ".." reaches all below it
	Reads    bool     // it opens files or builds paths, so even a plain word may be a part of one
	Hidden   []string // the imports that ./... passes over, as hiddenTail gives them
	Includes []string // the last parts of the paths that C or assembly includes
	Builds   bool     // it builds or loads Go code, which the import graph does not show
}

var include = regexp.MustCompile(`(?:#\s*(?:include|import|embed)|\.incbin|\.include)\s*\\?["<]([^">\\\n]+)`)

func parse(src []byte) source {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(src, []byte(word)) })
	}
	s := source{Testing: has(`"testing"`), Roams: has("os/exec", ".Walk", "ReadDir(", "Glob(", "DirFS(", "ParseDir(")}
	s.Reads = s.Roams || has(`"path/filepath"`, "path.Join(", "ReadFile(", "os.Open", "os.Stat(", "os.CopyFS(", "ParseFiles(", "ServeFile(", "http.Dir(")
	if has("#include", "# include", "#import", "#embed", ".incbin", ".include") {
		for _, match := range include.FindAllSubmatch(src, -1) {
			s.Includes = append(s.Includes, path.Base(string(match[1])))
		}
	}
	// What a broken file yields is enough, as its package is going to fail.
	file, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.ParseComments|parser.SkipObjectResolution)
	for _, group := range file.Comments {
		for _, comment := range group.List {
			s.Embeds = append(s.Embeds, analyzer.EmbedPatterns(comment)...)
		}
	}
	for _, spec := range file.Imports {
		if tail := hiddenTail(strings.Trim(spec.Path.Value, "\"`")); tail != "" {
			s.Hidden = append(s.Hidden, tail)
		}
	}
	paths := Paths(file, func(ast.Node) bool { return false })
	runsGo := slices.ContainsFunc(paths, func(text string) bool {
		return text == "go" || text == "make" || strings.HasSuffix(text, "bin/go") || containsAny(text, "go build", "go run", "go install")
	})
	s.Builds = runsGo && has(`"os/exec"`) || has(`x/tools/go/packages"`, `"go/build"`, "gexec.Build")
	slices.Sort(paths)
	s.Paths = strings.Join(slices.Compact(paths), "\n")
	return s
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// Paths returns the strings in a piece of code that may be paths, as patterns:
// a part that is computed is "*". It passes over the nodes for which skip holds.
func Paths(root ast.Node, skip func(ast.Node) bool) []string {
	var paths []string
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		if _, ok := n.(*ast.ImportSpec); ok {
			return false
		}
		expr, ok := n.(ast.Expr)
		if !ok || !isSpelled(expr) {
			return true
		}
		var computed []ast.Expr
		if text := pattern(expr, &computed); text != "" && len(text) < 256 && !strings.Contains(text, "\n") {
			paths = append(paths, text)
		}
		for _, part := range computed {
			ast.Inspect(part, visit)
		}
		return false
	}
	ast.Inspect(root, func(n ast.Node) bool { return !skip(n) && visit(n) })
	return paths
}

// isSpelled reports whether expr is a string literal, a concatenation or a Join.
func isSpelled(expr ast.Expr) bool {
	switch e := expr.(type) {
	case *ast.BasicLit:
		return e.Kind == token.STRING
	case *ast.BinaryExpr:
		return e.Op == token.ADD
	case *ast.CallExpr:
		callee, ok := e.Fun.(*ast.SelectorExpr)
		return ok && callee.Sel.Name == "Join"
	}
	return false
}

var verbs = regexp.MustCompile(`%[-+#0-9.\[\]]*[svdx]`)

// pattern spells out expr, and adds the parts that it cannot spell to computed.
func pattern(expr ast.Expr, computed *[]ast.Expr) string {
	if isSpelled(expr) {
		switch e := expr.(type) {
		case *ast.BasicLit:
			text, _ := strconv.Unquote(e.Value) // it fails only in a broken file
			if strings.Contains(text, "%") {
				text = verbs.ReplaceAllLiteralString(text, "*")
			}
			return strings.ReplaceAll(text, `\`, "/")
		case *ast.BinaryExpr:
			return pattern(e.X, computed) + pattern(e.Y, computed)
		case *ast.CallExpr:
			parts := make([]string, len(e.Args))
			for i, arg := range e.Args {
				parts[i] = pattern(arg, computed)
			}
			return strings.Join(parts, "/")
		}
	}
	*computed = append(*computed, expr)
	return "*"
}
