// Package local is the work at the keyboard: test what changed, prove it, and
// then commit or revert.
package local

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/local/proof"
	"github.com/testguard/testguard/internal/settings"
)

// ErrRefused means that a check said no, and has printed why. Any other error
// means that there is no verdict.
var ErrRefused = errors.New("refused")

// ErrChanged means that a result is about no tree at all.
var ErrChanged = errors.New("no proof, because files changed while the tests ran")

// A Loop works in one checkout.
type Loop struct {
	*worktree.Worktree
	Settings settings.Settings // the checked-out ones
	Proofs   proof.Log
	Out      io.Writer
}

// Open finds the checkout that holds dir, and reads its settings. The caller must call Close.
func Open(ctx context.Context, dir string, out io.Writer) (*Loop, error) {
	l, err := Locate(ctx, dir, out)
	if err != nil {
		return nil, err
	}
	if l.Settings, err = ReadSettings(l.Root); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Locate is Open without the settings, for what must work while they are broken.
func Locate(ctx context.Context, dir string, out io.Writer) (*Loop, error) {
	// An interrupt stops tests, but must not kill git half-way through a revert.
	r, err := git.Open(context.WithoutCancel(ctx), dir)
	if err != nil {
		return nil, err
	}
	w, err := worktree.Open(r)
	if err != nil {
		r.Close()
		return nil, err
	}
	return &Loop{Worktree: w, Proofs: proof.In(w.GitDir), Out: out}, nil
}

// Close releases the repository.
func (l *Loop) Close() { l.Repo.Close() }

// ReadSettings returns the settings in a folder on disk.
func ReadSettings(root string) (settings.Settings, error) {
	text, err := os.ReadFile(filepath.Join(root, settings.File))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings.Settings{}, err
	}
	return settings.Parse(text)
}

// Project returns the files of a tree, for package affected.
func (l *Loop) Project(tree string) (affected.Project, error) {
	files, err := l.Files(tree)
	return affected.Project{Files: files, Read: l.Read, Inputs: l.Settings.Test.Inputs, Memo: filepath.Join(l.CommonDir, "guard", "sources")}, err
}
