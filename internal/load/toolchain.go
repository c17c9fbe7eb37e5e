package load

import (
	"go/version"
	"path"
	"regexp"
	"runtime"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
)

// OutdatedFor explains that guard was built with an older Go than the module around a file
// is written for, or is empty. Guard's parser is that of the Go that built it.
func OutdatedFor(tree change.Tree, name string) string {
	own, _, _ := strings.Cut(runtime.Version(), " ")
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		mod, err := change.ReadFile(tree, path.Join(dir, "go.mod"))
		if err == nil && mod.Data == nil && dir != "." {
			continue
		}
		// A later Go may have lines that no go.mod parser of today takes.
		m := regexp.MustCompile(`(?m)^\s*go\s+(1\.\d+)`).FindSubmatch(mod.Data)
		if m == nil || !version.IsValid(own) || version.Compare("go"+string(m[1]), version.Lang(own)) <= 0 {
			return ""
		}
		return "its module is for Go " + string(m[1]) + ", and this guard was built with " + own + ", which knows no newer syntax: build guard with Go " + string(m[1]) + " or later"
	}
}
