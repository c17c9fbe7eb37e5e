package runner

import (
	"bytes"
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
func editedFolders(c change.Change) ([]string, error) {
	folders, err := shadowedFolders(c)
	if err != nil {
		return nil, err
	}
	var workflows []change.File
	for _, f := range c.Files {
		switch {
		case !ci.MayRun(f.Path) && f.Path != settings.File:
		case ci.IsWorkflow(f.Path) && f.Base.Kind <= change.Regular && f.Head.Kind <= change.Regular:
			workflows = append(workflows, f)
		case ci.HasWord(path.Base(f.Path), "compose") && bumpsImages(c, f):
		default:
			folders = append(folders, ".", path.Dir(f.Path))
		}
	}
	if len(workflows) == 0 || len(folders) > 0 {
		return folders, nil
	}
	if kept, err := keepsCommands(c, workflows); kept || err != nil {
		return nil, err
	}
	if slices.ContainsFunc(workflows, func(f change.File) bool { return f.Base.Kind != f.Head.Kind }) {
		return []string{"."}, nil
	}
	return []string{workflowFolder}, nil
}

// shadowedFolders returns the folders whose Makefile may have a target that c adds as a file or a folder.
func shadowedFolders(c change.Change) (folders []string, err error) {
	base, head := inventories(c)
	seen := map[string]bool{}
	for _, f := range c.Files {
		for name := f.Path; !f.Base.Exists() && name != "." && !seen[name]; name = path.Dir(name) {
			if seen[name] = true; path.Ext(name) == ".go" {
				continue
			}
			if base.Entry(name).Exists() {
				break
			}
			for _, dir := range slices.Compact([]string{path.Dir(name), "."}) {
				if head.mayHaveTarget(dir, strings.TrimPrefix(name, dir+"/")) {
					folders = append(folders, ".", dir)
				}
			}
		}
	}
	return folders, cmp.Or(base.Err(), head.Err())
}

// mayHaveTarget reports whether the Makefile in dir names a target, or may have it from another file or a pattern.
func (v *inventory) mayHaveTarget(dir, target string) bool {
	text, ok := v.makefiles[dir]
	if !ok {
		v.read(slices.DeleteFunc(slices.Clone(v.List(dir)), func(e change.Entry) bool { return !ci.IsMakefile(e.Path) }), func(_ change.Entry, data []byte) {
			text += "\n" + string(data)
		})
		v.makefiles[dir] = text
	}
	// A target that runs tests has a plain name. At the root, make -f may take it from any file.
	isPlain := !strings.ContainsAny(target, "./")
	return strings.Contains(text, target+":") || strings.Contains(text, "\n"+target+" ") ||
		isPlain && (dir == "." || strings.Contains(text, target) || strings.Contains(text, "include ") || strings.Contains(text, "%"))
}

// keepsCommands reports whether the changed workflows still have all their
// commands. If so, no other file need be read, unless one may call them.
func keepsCommands(c change.Change, workflows []change.File) (bool, error) {
	workflows = slices.DeleteFunc(slices.Clone(workflows), func(f change.File) bool { return !f.Base.Exists() })
	bases, heads := change.Sides(workflows)
	before, baseErr := c.Base.Read(bases...)
	after, headErr := c.Head.Read(heads...)
	if err := cmp.Or(baseErr, headErr); err != nil {
		return false, err
	}
	var edited []string
	for i, f := range workflows {
		switch {
		case onlyBumps(before[i].Data, after[i].Data):
		case bytes.Contains(before[i].Data, []byte("workflow_call")):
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
	return baseErr == nil && !slices.ContainsFunc(base.Commands, func(b *ci.Command) bool {
		return !slices.ContainsFunc(kept[b.ID], func(h *ci.Command) bool { return ci.SameSteps(b, h) })
	}), nil
}

var actionVersion = ci.LazyRegexp(`^([ -]*(?:uses|image): [\w./-]+)[:@][\w.:@-]+( +#.*)?`)

// bumpsImages is false if a file cannot be read, and the reader then reports that.
func bumpsImages(c change.Change, f change.File) bool {
	before, baseErr := change.ReadFile(c.Base, f.Path)
	after, headErr := change.ReadFile(c.Head, f.Path)
	return baseErr == nil && headErr == nil && len(before.Data) > 0 && onlyBumps(before.Data, after.Data)
}

// onlyBumps reports whether two files differ only in the versions of
// actions and images. That is the commonest edit by far, and needs no parsing.
func onlyBumps(before, after []byte) bool {
	unversioned := func(line []byte) []byte { return actionVersion().ReplaceAll(line, []byte("$1")) }
	return slices.EqualFunc(slices.Collect(bytes.Lines(before)), slices.Collect(bytes.Lines(after)), func(a, b []byte) bool {
		return bytes.Equal(a, b) || bytes.Equal(unversioned(a), unversioned(b))
	})
}
