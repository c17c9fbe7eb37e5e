package worktree

import (
	"path"
	"slices"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/change"
)

// A stamp changes whenever its file is written, or its folder gains or loses an entry.
type stamp struct {
	written, size int64
	inode         uint64
}

// Watch notes the state of the files, of those in their submodules, and of their folders. The
// function that it returns lists those that were written since, even if they hold the same again.
func (w *Worktree) Watch(files []change.Entry) (func() (written, folders []string), error) {
	isFile := map[string]bool{}
	for _, f := range files {
		isFile[f.Path] = f.Kind != change.Submodule
	}
	if slices.ContainsFunc(files, func(f change.Entry) bool { return f.Kind == change.Submodule }) {
		out, err := w.Git("ls-files", "-z", "--recurse-submodules")
		if err != nil {
			return nil, err
		}
		for _, name := range git.Records(out) {
			isFile[name] = true
		}
	}
	before := map[string]stamp{}
	for name := range isFile {
		for _, seen := before[name]; !seen; _, seen = before[name] {
			before[name] = stampOf(w.Path(name))
			name = path.Dir(name)
		}
	}
	return func() (written, folders []string) {
		for name, was := range before {
			switch {
			case stampOf(w.Path(name)) == was:
			case isFile[name]:
				written = append(written, name)
			default:
				folders = append(folders, name)
			}
		}
		slices.Sort(written)
		slices.Sort(folders)
		return written, folders
	}, nil
}
