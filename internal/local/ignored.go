package local

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
)

// ignoredInUse sorts the ignored files that p's tests may have used. CI can be
// expected to make the lent ones: generated code, folders of built assets, and what
// the settings declare. The strays look like a part of the work that a pattern caught by accident.
func (p *plan) ignoredInUse() (lent, strays []string, err error) {
	outside, err := p.outside()
	if err != nil {
		return nil, nil, err
	}
	// Each candidate is a file, with the entry of git's list that holds it.
	entryOf, compiled := map[string]string{}, p.listing.GoFiles()
	for _, entry := range outside.Ignored {
		name, isFolder := strings.CutSuffix(entry, "/")
		switch base := path.Base(name); {
		case base == "go.work":
			lent = append(lent, name)
		case base[0] == '.' || base == "vendor" || base == "node_modules": // a machine's own settings and caches
		case isFolder:
			for _, file := range p.sample(name) {
				entryOf[file] = entry
			}
			for _, file := range compiled {
				if gotool.Within(file, name) {
					entryOf[file] = entry
				}
			}
		default:
			entryOf[name] = entry
		}
	}
	for _, entry := range outside.Folders {
		if isEmpty := len(p.sample(path.Clean(entry))) == 0; isEmpty && p.copy == nil {
			entryOf[entry] = entry
		}
	}
	for _, f := range p.project.Files { // Another commit may hold what is ignored in this checkout.
		delete(entryOf, f.Path)
	}
	var candidates []string
	for name := range entryOf {
		if path.Ext(name) != ".go" || affected.IsTestData(name) || slices.Contains(compiled, name) {
			candidates = append(candidates, name)
		}
	}
	_, used := p.project.Users(p.Selection, candidates)
	for _, name := range used {
		switch entry := entryOf[name]; {
		case p.project.Declares(name) || p.isGenerated(name):
			lent = append(lent, entry)
		case name == entry || affected.IsSource(name):
			strays = append(strays, name)
		case affected.IsTestData(name):
			strays = append(strays, entry)
		default:
			lent = append(lent, entry)
		}
	}
	slices.Sort(lent)
	slices.Sort(strays)
	return slices.Compact(lent), slices.Compact(strays), nil
}

// sample returns the first files below a folder of the bench, which is enough to tell whether code uses it.
func (b *bench) sample(folder string) (files []string) {
	const enough = 50
	_ = fs.WalkDir(os.DirFS(b.runner.Root), folder, func(name string, entry fs.DirEntry, err error) error { // It returns no error.
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		if len(files) == enough {
			return fs.SkipAll
		}
		return nil
	})
	return files
}

// isGenerated reports whether a tool made the file, by Go's standard comment or by its name.
func (b *bench) isGenerated(name string) bool {
	if regexp.MustCompile(`[._](gen|generated|pb)\.\w+$|\.(a|o|so|syso|dylib|lib)$`).MatchString(name) {
		return true
	}
	if path.Ext(name) != ".go" {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(b.runner.Root, filepath.FromSlash(name)), nil, parser.PackageClauseOnly|parser.ParseComments)
	return err == nil && ast.IsGenerated(file)
}
