// Package loop is the work at the keyboard: test what changed, prove it, and
// then commit or revert.
package loop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/testguard/testguard/internal/affected"
	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/gotest"
	"github.com/testguard/testguard/internal/proof"
	"github.com/testguard/testguard/internal/repo"
	"github.com/testguard/testguard/internal/report"
	"github.com/testguard/testguard/internal/settings"
	"github.com/testguard/testguard/internal/worktree"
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

// Open finds the checkout that holds dir. The caller must call Close.
func Open(ctx context.Context, dir string, out io.Writer) (*Loop, error) {
	// An interrupt stops tests, but must not kill git half-way through a revert.
	r, err := repo.Open(context.WithoutCancel(ctx), dir)
	if err != nil {
		return nil, err
	}
	l := &Loop{Out: out}
	if l.Worktree, err = worktree.Open(r); err == nil {
		l.Proofs = proof.In(l.GitDir)
		l.Settings, err = ReadSettings(l.Root)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return l, nil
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

// Say prints a line.
func (l *Loop) Say(format string, args ...any) {
	_, _ = fmt.Fprintln(l.Out, report.Plain(fmt.Sprintf(format, args...)))
}

// Refuse prints a line and returns ErrRefused.
func (l *Loop) Refuse(format string, args ...any) error {
	l.Say(format, args...)
	return ErrRefused
}

// Shell returns a command line that a shell splits into words again.
func Shell(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		// Quote takes an = for an assignment, which only a first word can be.
		bare := strings.ReplaceAll(word, "=", "")
		if plain, _ := syntax.Quote(bare, syntax.LangBash); plain != bare || strings.Contains(word, "^") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Few lists the first of many names.
func Few(names []string) string {
	if len(names) > 5 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:5], ", "), len(names)-5)
	}
	return strings.Join(names, ", ")
}

// A bench is a tree, laid out on disk for the go tool.
type bench struct {
	tree    string
	modules []string
	runner  gotest.Runner
	project affected.Project
	// before is the snapshot of a bench that is the checkout itself. Otherwise, it is an export.
	before string
}

// bench lays out tree: in place if it is what the disk holds, else in a temporary folder.
func (l *Loop) bench(tree, disk string, flags []string) (*bench, error) {
	b, root, s := &bench{tree: tree, before: disk}, l.Root, l.Settings
	files, err := l.Files(tree)
	if err != nil {
		return nil, err
	}
	if tree != disk {
		if root, err = l.Export(tree); err != nil {
			return nil, err
		}
		b.before = ""
		s, err = ReadSettings(root)
	}
	b.runner = gotest.Runner{Root: root, Command: s.Test.Command, Flags: s.Test.Flags, Progress: l.Out}.With(flags...)
	b.project = affected.Project{Files: files, Read: l.Reader(root), Inputs: s.Test.Inputs}
	if err == nil {
		b.modules, err = b.project.Modules()
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *bench) close() {
	if b.before == "" {
		_ = os.RemoveAll(b.runner.Root) // only a temporary copy
	}
}

// Reader reads files from their quicker copy below root, but for the stale ones.
func (l *Loop) Reader(root string, stale ...string) func(change.Entry) ([]byte, error) {
	return func(e change.Entry) ([]byte, error) {
		if e.Kind == change.Regular && !slices.Contains(stale, e.Path) {
			if data, err := os.ReadFile(filepath.Join(root, filepath.FromSlash(e.Path))); err == nil {
				return data, nil
			}
		}
		return l.Read(e) // a sparse checkout lacks some
	}
}

// unchanged fails if files changed while the tests ran.
func (l *Loop) unchanged(b *bench) error {
	if b.before == "" {
		return nil
	}
	after, err := l.Snapshot()
	if err != nil {
		return err
	}
	edits, err := l.Diff(b.before, after.Tree)
	if len(edits) > 0 {
		return fmt.Errorf("%w: %s. Run again; if the tests write them, add them to .gitignore", ErrChanged, Few(worktree.Paths(edits)))
	}
	return err
}
