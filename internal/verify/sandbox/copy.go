package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/git"
)

// maxIgnored tells the generated code and assets that a build needs from its output.
const maxIgnored = 32 << 20

// Copy returns a box that holds one tree, with the checkout's smaller ignored files and folders.
func Copy(ctx context.Context, r *git.Repo, tree string) (*Box, error) {
	b, err := New(&gate.Check{Repo: r, Base: git.Commit{ID: tree}})
	if err != nil {
		return nil, err
	}
	if err = b.Lay(ctx, Mix{}); err == nil {
		err = b.addIgnored()
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Box) addIgnored() error {
	if _, err := b.Borrow(); err != nil {
		return err
	}
	root, err := os.OpenRoot(b.Root)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // Only a handle.
	for _, name := range b.borrowed {
		if _, err := os.Lstat(b.Path(name)); errors.Is(err, fs.ErrNotExist) && isSmall(filepath.Join(b.checkout, name)) {
			if err := copyIn(root, b.checkout, name); err != nil {
				return err
			}
		}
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
