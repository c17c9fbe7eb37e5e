package qualitypass

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/load/folder"
)

// CacheKey serves a driver that caches the findings of a package and of its
// external tests apart. It names, below the current folder, the tests in one
// that only the other runs, so it changes when such a runner comes or goes.
func CacheKey(rules []*quality.Rule) string {
	if !slices.Contains(rules, quality.NeverRuns) {
		return ""
	}
	// What cannot be read is the driver's to report.
	dir, _ := os.Getwd()
	folders, _ := folder.Match(dir, []string{"./..."})
	dependent, _ := folder.Collect(folders, func(f folder.Folder) ([]string, error) {
		if !f.HasBothKindsOfTests() {
			return nil, nil
		}
		return runByTheOther(f.Load()), nil
	})
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(dependent, "\x00"))))
}

func runByTheOther(code *folder.Code) (tests []string) {
	whole := quality.FolderOf(check.Run(code))
	byPackage := map[string][]*analyzer.Decl{}
	for _, file := range code.Tests() {
		byPackage[file.Package] = append(byPackage[file.Package], file.Decls...)
	}
	for pkg, decls := range byPackage {
		for _, alone := range quality.Check(onePackage{whole, pkg}, decls, []*quality.Rule{quality.NeverRuns}) {
			if len(quality.Check(whole, []*analyzer.Decl{alone.Decl}, []*quality.Rule{quality.NeverRuns})) == 0 {
				tests = append(tests, filepath.Dir(alone.At.File.Path)+" "+pkg+"."+alone.Decl.Key())
			}
		}
	}
	slices.Sort(tests)
	return slices.Compact(tests) // specs are all named _, so adding some keeps the key
}

// onePackage hides a folder's other package.
type onePackage struct {
	quality.Folder
	name string
}

func (p onePackage) Mentioning(word string) []*analyzer.File {
	return slices.DeleteFunc(p.Folder.Mentioning(word), func(file *analyzer.File) bool { return file.Package != p.name })
}
