package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/git"
)

// maxIgnored tells the generated code and assets that a build needs from its output.
const maxIgnored = 32 << 20

// Copy returns a box that holds one tree, with the ignored files and folders of
// the checkout that are lent to it, but for those named in without.
func Copy(ctx context.Context, r *git.Repo, tree string, lent, without []string) (*Box, error) {
	b, err := New(&gate.Check{Repo: r, Base: git.Commit{ID: tree}})
	if err != nil {
		return nil, err
	}
	if err = b.Lay(ctx, Mix{}); err == nil {
		err = b.lend(lent, without)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// lend copies what is small, and links to tools, caches and all that is large.
func (b *Box) lend(names, without []string) error {
	root, err := os.OpenRoot(b.Root)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // Only a handle.
	for _, entry := range names {
		name, isFolder := strings.CutSuffix(entry, "/")
		from := filepath.Join(b.checkout, filepath.FromSlash(name))
		switch _, err := os.Lstat(b.Path(name)); {
		case !errors.Is(err, fs.ErrNotExist) || b.cannotTake(name) || slices.Contains(without, entry):
		case isFolder && isToolingOrCache(name) || !isSmall(from):
			_ = root.Symlink(from, filepath.FromSlash(name)) // The tree may lack its folder, and Windows may not allow links.
		default:
			if err := copyIn(root, b.checkout, name); err != nil {
				return err
			}
		}
	}
	for _, name := range without {
		_ = root.Remove(filepath.FromSlash(name)) // It may not have been copied. A root follows no link back to the checkout.
	}
	return nil
}

// isSmall reports whether all that is at name can be read, and takes at most maxIgnored bytes.
func isSmall(name string) bool {
	var size int64
	err := filepath.Walk(name, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			if size += max(info.Size(), 4096); size > maxIgnored {
				return filepath.SkipAll
			}
		}
		return err
	})
	return err == nil && size <= maxIgnored
}
