package affected

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/gotest"
)

// A source is what one Go file says about other files.
type source struct {
	name     string
	embeds   []string // go:embed patterns
	paths    []string // its strings, as patterns: a part that is computed is "*"
	testSide bool     // a test, or a helper for tests
	roams    bool     // it lists folders or runs programs, so a path like ".." reaches all below it
	builds   bool     // it builds or loads Go code, which the import graph does not show
}

// uses finds the Go files that embed or name the changed files. It reads
// patterns, not the files that they match now, so a deletion counts too.
func (p Project) uses(changed []string) ([]use, error) {
	exists := map[string]bool{}
	for _, f := range p.Files {
		for name := f.Path; !exists[name]; name = path.Dir(name) {
			exists[name] = true
		}
	}
	worthParsing := sieve(changed)
	found := make([][]use, len(p.Files))
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(p.Files); i += workers {
				f := p.Files[i]
				if path.Ext(f.Path) != ".go" || f.Kind != change.Regular || gotest.Skips(path.Dir(f.Path)) {
					continue
				}
				src, err := p.Read(f)
				if err != nil {
					return err
				}
				if worthParsing(f.Path, src) {
					found[i] = parse(f.Path, src).uses(changed, exists)
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return slices.Concat(found...), err
}

func parse(name string, src []byte) source {
	s := source{name: name, testSide: isTestSide(name, src), roams: roams(src)}
	// What a broken file yields is enough, as its package is going to fail.
	file, _ := parser.ParseFile(token.NewFileSet(), name, src, parser.ParseComments|parser.SkipObjectResolution)
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if directive, ok := ast.ParseDirective(comment.Slash, comment.Text); ok && directive.Tool == "go" && directive.Name == "embed" {
				args, _ := directive.ParseArgs()
				for _, arg := range args {
					s.embeds = append(s.embeds, strings.TrimPrefix(arg.Arg, "all:"))
				}
			}
		}
	}
	ast.Inspect(file, s.visit)
	runsGo := slices.ContainsFunc(s.paths, func(text string) bool {
		return text == "go" || text == "make" || strings.HasSuffix(text, "bin/go") || containsAny([]byte(text), "go build", "go run", "go install")
	})
	s.builds = runsGo && containsAny(src, `"os/exec"`) || containsAny(src, `x/tools/go/packages"`, `"go/build"`, "gexec.Build")
	slices.Sort(s.paths)
	s.paths = slices.Compact(s.paths)
	return s
}

func (s *source) visit(n ast.Node) bool {
	if _, ok := n.(*ast.ImportSpec); ok {
		return false
	}
	expr, ok := n.(ast.Expr)
	if !ok {
		return true
	}
	var computed []ast.Expr
	text := pattern(expr, &computed)
	if len(computed) == 1 && computed[0] == expr {
		return true
	}
	if text != "" && len(text) < 256 && !strings.Contains(text, "\n") {
		s.paths = append(s.paths, text)
	}
	for _, part := range computed {
		ast.Inspect(part, s.visit)
	}
	return false
}

var verbs = strings.NewReplacer("%s", "*", "%v", "*", "%d", "*", `\`, "/")

// pattern spells out a literal, a concatenation or a Join, and adds the parts that are none of these to computed.
func pattern(expr ast.Expr, computed *[]ast.Expr) string {
	switch e := expr.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING {
			return verbs.Replace(text)
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return pattern(e.X, computed) + pattern(e.Y, computed)
		}
	case *ast.CallExpr:
		if callee, ok := e.Fun.(*ast.SelectorExpr); ok && callee.Sel.Name == "Join" {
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

func (s source) uses(changed []string, exists map[string]bool) []use {
	dir := path.Dir(s.name)
	var uses []use
	for _, name := range changed {
		u := use{dir: dir, file: name, spreads: !isTest(s.name)}
		code := path.Ext(name) == ".go" && !inFolder(name, "testdata")
		switch {
		case slices.ContainsFunc(s.embeds, func(pattern string) bool { return covers(path.Join(dir, pattern), name) }):
			u.why, u.compiled = "embeds "+name, true
		case code && (!s.testSide || path.Dir(name) == dir):
			continue
		case code && s.builds && !isTest(name):
			u.why = s.name + " builds Go code"
		case slices.ContainsFunc(s.paths, func(text string) bool { return s.names(text, name, code, exists) }):
			u.why = s.name + " names " + name
		default:
			continue
		}
		uses = append(uses, u)
	}
	return uses
}

// names reports whether the string text can be a path to the file name, or to a folder above it.
func (s source) names(text, name string, code bool, exists map[string]bool) bool {
	// The tail is what remains of a path without the way to its start.
	parts := strings.Split(text, "/")
	for len(parts) > 0 && strings.Trim(parts[0], ".*") == "" {
		parts = parts[1:]
	}
	tail, fixed := strings.Join(parts, "/"), 0
	for _, part := range parts {
		if part != "" && !strings.ContainsAny(part, "*?[{") {
			fixed++
		}
	}
	local := path.Join(path.Dir(s.name), text)
	byExtension := path.Ext(name) != "" && strings.HasSuffix(tail, path.Ext(name))
	switch {
	case fixed == 0 && !byExtension:
		return s.testSide && s.roams && (text == "." || strings.HasPrefix(text, "..")) && covers(local, name)
	case code && !byExtension && !s.roams:
		return false
	case covers(local, name) && (s.testSide || fixed > 0):
		return true
	case code && !byExtension, exists[local] && !strings.HasPrefix(text, ".."):
		return false
	case !strings.ContainsAny(text, "/.") && text != path.Base(name) && !s.roams:
		return false // a plain word names a folder only for code that lists one
	}
	// Its start is computed, or it is relative to another folder. In production code, a lone word is seldom a path.
	return (s.testSide || fixed > 1 || fixed > 0 && strings.Contains(text, "../")) && covers("**/"+tail, name)
}
