package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/testguard/testguard/internal/git"
)

// Mirror makes a checkout of the folder root, which holds the files of tree and an
// empty repository. It borrows w's history and refs, since tests and linters ask git
// about them, but has no remote, and nothing that is done there reaches w.
// head is the commit to stand on, or "". Git there overlooks the names in ignored.
func (w *Worktree) Mirror(root, tree, head string, ignored []string) (*Worktree, error) {
	dir := filepath.Join(root, ".git")
	m := &Worktree{Repo: w.Repo, Root: root, GitDir: dir, CommonDir: dir, index: filepath.Join(dir, "index")}
	m.env = []string{"GIT_DIR=" + dir, "GIT_COMMON_DIR=" + dir, "GIT_WORK_TREE=" + root, "GIT_INDEX_FILE=" + m.index}

	exclude, _ := os.ReadFile(filepath.Join(w.CommonDir, "info", "exclude")) // There need be none.
	wildcard := regexp.MustCompile(`[\\*?\[]`)
	for _, name := range ignored { // A link to a folder does not match the pattern that its folder did.
		exclude = append(exclude, "\n/"+wildcard.ReplaceAllString(strings.TrimSuffix(name, "/"), `\$0`)...)
	}
	files := map[string][]byte{"info/exclude": exclude, "objects/info/alternates": []byte(filepath.Join(w.CommonDir, "objects") + "\n")}
	if shallow, err := os.ReadFile(filepath.Join(w.CommonDir, "shallow")); err == nil {
		files["shallow"] = shallow
	}
	for name, data := range files {
		name = filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, data, 0o666)); err != nil {
			return nil, err
		}
	}

	refs, err := w.Git("for-each-ref", "--format=update %(refname) %(objectname)", "refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return nil, err
	}
	if head != "" {
		if _, err := m.Git("update-ref", "--no-deref", "HEAD", head); err != nil {
			return nil, err
		}
	}
	if refs != "" {
		update := m.Repo.Command("-c", "core.logAllRefUpdates=false", "update-ref", "--stdin")
		update.Env, update.Stdin = append(update.Environ(), m.env...), strings.NewReader(refs+"\n")
		if _, err := git.Output(update); err != nil {
			return nil, err
		}
	}
	_, err = m.Git("read-tree", tree)
	return m, err
}
