package verify

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/internal/gotool"
)

// A complaint is one position in the compiler's output.
type complaint struct {
	path         string
	line, column int
	message      string
}

// complaints returns the errors of a failed build that lie in the test side.
func (v *verification) complaints(p *pkg) (found []complaint) {
	position := regexp.MustCompile(`^(\s*)(.+?\.go):(\d+):(?:(\d+):)? (.*)`)
	placed, message := false, ""
	for line := range strings.Lines(p.first.notBuilt) {
		m := position.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		// An indented line gives a second place for the same error, such as another declaration.
		if m[1] == "" {
			placed, message = false, strings.TrimSpace(strings.TrimSuffix(m[5], "; to add it:"))
		}
		name := filepath.Join(v.box.Path(v.box.Module(p.dirOn(mixed))), m[2])
		if filepath.IsAbs(m[2]) {
			name = m[2]
		}
		name, err := filepath.Rel(v.box.Root, name)
		if err != nil || placed || !filepath.IsLocal(name) {
			continue
		}
		if name = filepath.ToSlash(name); gotool.IsTest(name) || v.plan.Helpers(name) {
			c := complaint{path: name, message: message}
			c.line, _ = strconv.Atoi(m[3])
			c.column, _ = strconv.Atoi(m[4]) // 0 if there is none
			found, placed = append(found, c), true
		}
	}
	return found
}

// rootCause returns, for a name that is undefined only because it was left out, why that was.
func (v *verification) rootCause(c complaint) string {
	if missing, ok := strings.CutPrefix(c.message, "undefined: "); ok {
		_, member, qualified := strings.Cut(missing, ".")
		for _, name := range slices.Sorted(maps.Keys(v.pruned)) {
			for _, g := range v.pruned[name].gaps {
				wasBeside := path.Dir(name) == path.Dir(c.path) && slices.Contains(g.names, missing)
				if wasBeside || qualified && slices.Contains(g.names, member) {
					return g.why
				}
			}
		}
	}
	return c.path + ":" + strconv.Itoa(c.line) + ": " + c.message
}
