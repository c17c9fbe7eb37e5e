package worktree

import (
	"os"
	"strings"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/change"
)

var kinds = map[string]change.Kind{"100644": change.Regular, "100755": change.Regular, "120000": change.Symlink, "160000": change.Submodule}

func entry(name, mode, id string) change.Entry {
	return change.Entry{Path: name, Kind: kinds[mode], ID: id}
}

// Files lists every file of a tree.
func (w *Worktree) Files(tree string) ([]change.Entry, error) {
	out, err := w.Git("ls-tree", "-r", "-z", tree)
	var files []change.Entry
	for _, record := range git.Records(out) {
		header, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(header) // mode, type, id
		files = append(files, entry(name, fields[0], fields[2]))
	}
	return files, err
}

// Diff lists the files that differ between two trees, if only in their mode.
// A move is a deletion and an addition.
func (w *Worktree) Diff(base, head string) ([]change.File, error) {
	if base == head {
		return nil, nil
	}
	out, err := w.Git("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", base, head, "--")
	var files []change.File
	for fields := git.Records(out); len(fields) > 1; fields = fields[2:] {
		h, name := strings.Fields(fields[0][1:]), fields[1] // two modes, two ids
		files = append(files, change.File{Path: name, Base: entry(name, h[0], h[2]), Head: entry(name, h[1], h[3])})
	}
	return files, err
}

// Paths returns the path of each file.
func Paths(files []change.File) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}

// Read returns the blob that e names.
func (w *Worktree) Read(e change.Entry) ([]byte, error) {
	if e.Kind == change.Regular { // The copy on disk is quicker, if it is the same.
		data, err := os.ReadFile(w.Path(e.Path))
		if err == nil && git.BlobID(data) == e.ID {
			return data, nil
		}
	}
	blobs, err := w.Repo.Tree(git.Commit{}).Read(e)
	if err != nil {
		return nil, err
	}
	if blobs[0].TooLarge {
		return w.Repo.Command("cat-file", "blob", e.ID).Output()
	}
	return blobs[0].Data, nil
}
