package runner

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

const workflowFolder = ".github/workflows"

// editedFolders returns the folders whose Makefiles and scripts c may affect,
// or none if it leaves every command as it is.
func (w *comparison) editedFolders(c change.Change) ([]string, error) {
	folders := w.shadowedFolders()
	var workflows []change.File
	for _, f := range c.Files {
		switch {
		case !ci.MayRun(f.Path) && f.Path != settings.File:
		case ci.IsWorkflow(f.Path) && f.Base.Kind <= change.Regular && f.Head.Kind <= change.Regular:
			workflows = append(workflows, f)
		case ci.HasWord(path.Base(f.Path), "compose") && w.onlyBumps(f):
		default:
			folders = append(folders, ".", path.Dir(f.Path))
		}
	}
	if len(workflows) == 0 || len(folders) > 0 {
		return folders, nil
	}
	if kept, err := w.keepsCommands(c, workflows); kept || err != nil {
		return nil, err
	}
	if slices.ContainsFunc(workflows, func(f change.File) bool { return f.Base.Kind != f.Head.Kind }) {
		return []string{"."}, nil
	}
	return []string{workflowFolder}, nil
}

// shadowedFolders returns the folders whose Makefile may have a target that the change adds as a file or a folder.
func (w *comparison) shadowedFolders() (folders []string) {
	seen := map[string]bool{}
	for _, f := range w.files {
		for name := f.Path; !f.Base.Exists() && name != "." && !seen[name]; name = path.Dir(name) {
			if seen[name] = true; path.Ext(name) == ".go" {
				continue
			}
			if w.baseTests.Entry(name).Exists() {
				break
			}
			for _, dir := range slices.Compact([]string{path.Dir(name), "."}) {
				if w.headTests.mayHaveTarget(dir, strings.TrimPrefix(name, dir+"/")) {
					folders = append(folders, ".", dir)
				}
			}
		}
	}
	return folders
}

// mayHaveTarget reports whether the Makefile in dir names a target, or may have it from another file or a pattern.
func (v *inventory) mayHaveTarget(dir, target string) bool {
	text, ok := v.makefiles[dir]
	if !ok {
		v.read(only(v.List(dir), func(e change.Entry) bool { return ci.IsMakefile(e.Path) }), func(_ change.Entry, data []byte) {
			text += "\n" + string(data)
		})
		v.makefiles[dir] = text
	}
	has := func(part string) bool { return strings.Contains(text, part) }
	if strings.ContainsAny(target, "./") { // a target that runs tests mostly has a plain name, so this one must be written out
		return has(target+":") || has("\n"+target+" ")
	}
	// At the root, make -f may take it from any file.
	return dir == "." || slices.ContainsFunc([]string{target, "include ", "%"}, has)
}

// keepsCommands reports whether the changed workflows still have all their
// commands. If so, no other file need be read, unless one may call them.
func (w *comparison) keepsCommands(c change.Change, workflows []change.File) (bool, error) {
	var edited []string
	for _, f := range workflows {
		switch {
		case !f.Base.Exists() || w.onlyBumps(f):
		case strings.Contains(w.textsOf(f).before, "workflow_call"):
			return false, nil
		default:
			edited = append(edited, f.Path)
		}
	}
	base, baseErr := runners.ReadFiles(c.Base, edited...)
	if len(base.Commands) == 0 && baseErr == nil {
		return true, nil
	}
	head, headErr := runners.ReadFiles(c.Head, edited...)
	if err := cmp.Or(baseErr, headErr); err != nil && !errors.Is(err, ci.ErrTooComplex) {
		return false, err
	}
	kept := byID(head)
	return baseErr == nil && every(base.Commands, func(b *ci.Command) bool {
		return slices.ContainsFunc(kept[b.ID], func(h *ci.Command) bool { return ci.SameSteps(b, h) })
	}), nil
}

var actionVersion = ci.LazyRegexp(`^([ -]*(?:uses|image): [\w./-]+)[:@][\w.:@-]+( +#.*)?`)

// onlyBumps reports whether a file changes only in the versions of
// actions and images. That is the commonest edit by far, and needs no parsing.
func (w *comparison) onlyBumps(f change.File) bool {
	t := w.textsOf(f)
	return t.before != "" && slices.EqualFunc(strings.Split(t.before, "\n"), strings.Split(t.after, "\n"), func(a, b string) bool {
		return a == b || actionVersion().ReplaceAllString(a, "$1") == actionVersion().ReplaceAllString(b, "$1")
	})
}

// texts are the two versions of a changed file. One that is absent or cannot be read is empty.
type texts struct{ before, after string }

// textsOf returns those of a file that may run tests. It reads all such files at once.
func (w *comparison) textsOf(f change.File) texts {
	if w.texts == nil {
		w.texts = map[string]texts{}
		bases, heads := change.Sides(only(w.files, func(f change.File) bool { return ci.MayRun(f.Path) }))
		w.baseTests.read(bases, func(e change.Entry, data []byte) { w.texts[e.Path] = texts{before: string(data)} })
		w.headTests.read(heads, func(e change.Entry, data []byte) { w.texts[e.Path] = texts{w.texts[e.Path].before, string(data)} })
	}
	return w.texts[f.Path]
}
