package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
)

// retireGoldens makes a deleted golden routine if its package loses tests, and only tests that leave with their code.
// A test that stays and reads it by name would fail. One that lists its folder has lost a case, which is another rule.
func retireGoldens(found []finding.Finding, c change.Change) {
	isDeleted := func(name string) bool {
		return slices.ContainsFunc(c.Files, func(f change.File) bool { return f.Path == name && !f.Head.Exists() })
	}
	onlyRetired := map[string]bool{} // by folder
	for _, f := range found {
		if dir := path.Dir(f.Path); f.Severity == finding.Stop && strings.HasSuffix(f.Path, "_test.go") {
			soFar, isKnown := onlyRetired[dir]
			onlyRetired[dir] = f.Rule == finding.TestRetired && (soFar || !isKnown)
		}
	}
	for i, f := range found {
		if f.Rule != finding.GoldenChanged || len(onlyRetired) == 0 {
			continue
		}
		if !slices.ContainsFunc(append([]string{f.Path}, f.Also...), func(name string) bool {
			dir, _, isTestData := strings.Cut("/"+name, "/testdata/")
			return !isTestData || !onlyRetired[path.Clean("."+dir)] || !isDeleted(name)
		}) {
			found[i].Tier = finding.Routine
		}
	}
}
