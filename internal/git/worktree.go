package git

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/testguard/testguard/internal/git/change"
)

// Index returns the files that a commit made now would hold.
func (r *Repo) Index() (*Tree, error) {
	t, edits, unsettled, err := r.uncommitted("--cached", "--ita-invisible-in-index")
	if err != nil {
		return nil, err
	}
	if len(unsettled) > 0 {
		return nil, fmt.Errorf("%q has a merge conflict: resolve it and git add it, or leave out --staged", unsettled[0])
	}
	return t, t.apply(edits)
}

// WorkTree returns the files on disk, untracked ones included and ignored ones not.
func (r *Repo) WorkTree() (*Tree, error) {
	// With -v, each path comes with a tag that says how the index treats it.
	listing := background(func() (string, error) {
		return r.Git("ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard", "--full-name", "--", ":/")
	})
	findRoot := background(r.Root)
	t, edits, unsettled, diffErr := r.uncommitted()
	root, err := findRoot()
	if err != nil {
		return nil, err
	}
	if diffErr != nil {
		return nil, diffErr
	}
	out, err := listing()
	if err != nil {
		return nil, err
	}
	r.findSubmodules(root, edits)
	var files []diskFile
	for _, name := range unsettled {
		files = append(files, diskFile{root: root, name: name})
	}
	for _, record := range Records(out) {
		file := diskFile{root: root, name: record[2:]}
		switch tag := record[0]; {
		case tag == '?' && strings.HasSuffix(file.name, "/"): // A nested repository.
		case tag == '?':
			file.untracked = true
			files = append(files, file)
		case tag == 'h': // assume-unchanged hides edits from git, but not from go test.
			files = append(files, file)
		case (tag == 'S' || tag == 's') && file.exists(): // So does skip-worktree, inside the sparse cone.
			files = append(files, file)
		}
	}
	if err := t.readDisk(files, edits); err != nil {
		return nil, err
	}
	return t, t.apply(edits)
}

// findSubmodules gives each edited submodule the commit that it stands on. Until that is staged, git gives only zeros.
func (r *Repo) findSubmodules(root string, edits map[string]change.Entry) {
	for name, entry := range edits {
		if entry.Kind != change.Submodule || !plumbing.NewHash(entry.ID).IsZero() {
			continue
		}
		gitDir := filepath.Join(root, filepath.FromSlash(name), ".git")
		if id, err := r.Git("--git-dir="+gitDir, "rev-parse", "--verify", "HEAD"); err == nil { // Without one, it still counts as changed.
			entry.ID = id
			edits[name] = entry
		}
	}
}

// uncommitted returns HEAD's files, the edits to them whose content git holds,
// and the paths at which only the disk can tell. Comparing with HEAD, and not
// with the base, lets the search for the base run at the same time.
func (r *Repo) uncommitted(flags ...string) (t *Tree, edits map[string]change.Entry, unsettled []string, err error) {
	diff := func(rev string) (string, error) {
		args := append([]string{"diff-index", "-z", "--no-renames", "--ignore-submodules=dirty"}, flags...)
		return r.Git(append(args, rev, "--")...)
	}
	out, diffErr := diff("HEAD")
	head, err := r.Lookup("HEAD")
	if err != nil {
		return nil, nil, nil, err
	}
	if !head.Exists() {
		if format, _ := r.Config("extensions.objectformat"); format == "sha256" {
			return nil, nil, nil, errSHA256
		}
		out, diffErr = diff(EmptyTree)
	}
	if diffErr != nil {
		return nil, nil, nil, diffErr
	}
	edits = map[string]change.Entry{}
	fields := Records(out)
	for i := 0; i+1 < len(fields); i += 2 {
		header, name := strings.Fields(fields[i]), fields[i+1] // ":OLDMODE NEWMODE OLDID NEWID STATUS"
		if len(header) != 5 {
			return nil, nil, nil, fmt.Errorf("git diff-index: unexpected answer %q", fields[i])
		}
		mode, err := filemode.New(header[1])
		if err != nil {
			return nil, nil, nil, fmt.Errorf("git diff-index: %w", err)
		}
		entry := change.Entry{Path: name, Kind: kindOf(mode), ID: header[3]}
		if header[4] != "D" && entry.Kind != change.Submodule && plumbing.NewHash(entry.ID).IsZero() {
			unsettled = append(unsettled, name)
		} else {
			edits[name] = entry
		}
	}
	return r.Tree(head), edits, unsettled, nil
}
