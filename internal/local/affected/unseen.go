package affected

import (
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
)

// Unseen returns the changed files that the tests are not likely to have read:
// no code embeds or names them, and each is a note or a stray new file. Any
// other may be read by a computed path or by a script.
func (p Project) Unseen(changes []change.File) ([]string, error) {
	isNew, sorts := map[string]bool{}, map[string]bool{} // the sorts of file that were there before
	for _, f := range changes {
		isNew[f.Path] = !f.Base.Exists()
		sorts[sortOf(f.Path)] = sorts[sortOf(f.Path)] || f.Base.Exists()
	}
	for _, f := range p.Files {
		sorts[sortOf(f.Path)] = sorts[sortOf(f.Path)] || !isNew[f.Path]
	}
	var candidates []string
	for _, f := range changes {
		// A new migration among the old ones is read with them.
		isStray := isNew[f.Path] && f.Head.Kind == change.Regular && (path.Ext(f.Path) == "" || !sorts[sortOf(f.Path)])
		isBuilt := IsSource(f.Path) || isModuleFile(f.Path) || IsTestData(f.Path)
		if !isBuilt && (isStray || isNote(f.Path)) {
			candidates = append(candidates, f.Path)
		}
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	c, err := p.code(nil)
	used := map[string]bool{}
	for _, u := range c.uses(p.throughLinks(candidates)) {
		used[u.file] = true
	}
	return slices.DeleteFunc(candidates, func(name string) bool {
		return slices.ContainsFunc(p.throughLinks([]string{name}), func(alias string) bool { return used[alias] || p.Declares(alias) || c.includes(alias) })
	}), err
}

// sortOf is the same for files that have one folder and one extension.
func sortOf(name string) string { return path.Join(path.Dir(name), "*"+path.Ext(name)) }

// isNote reports whether name is, by its path, meant for people or for their tools.
func isNote(name string) bool {
	inToolFolder := strings.HasPrefix(name, ".") && strings.Contains(name, "/")
	isNamedAsNote := inFolder(name, "notes") || slices.Contains([]string{"TODO", "NOTES"}, strings.ToUpper(path.Base(name)))
	return isDocument(name) || inToolFolder || isNamedAsNote || hasExt(name, ".txt .org")
}
