// Package setup wires guard into a repository, takes it out again, and checks the wiring.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/testguard/testguard/internal/folder"
	"github.com/testguard/testguard/internal/loop"
	"github.com/testguard/testguard/internal/store"
	"github.com/testguard/testguard/templates"
)

// Options are the choices of guard init.
type Options struct {
	Source    templates.Source // zero to keep the recorded one
	Forge     string           // "github", "gitlab", or "" to find out
	Solo      bool
	DryRun    bool
	Uninstall bool
}

// An edit is the text that one file should have. An empty file is removed.
type edit struct {
	path, old, new string
	what           string
	perm           fs.FileMode
}

// A plan collects edits, so that a mistake is found before anything is written.
type plan struct {
	*loop.Loop
	Options
	edits []edit
	notes []string
	err   error
}

func (p *plan) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// edit plans a change to the file at an absolute path. rewrite sees and returns
// plain text; the file keeps its byte-order mark and its line endings.
func (p *plan) edit(path, what string, perm fs.FileMode, rewrite func(old string) (string, error)) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	old, marked := strings.CutPrefix(string(data), "\ufeff")
	crlf := strings.Contains(old, "\r\n") && strings.Count(old, "\r\n") == strings.Count(old, "\n")
	if crlf {
		old = withLF(old)
	}
	text := old
	if err == nil {
		text, err = rewrite(old)
	}
	if err == nil && text != old && isLink(path) {
		if target, linkErr := filepath.EvalSymlinks(path); linkErr != nil || !filepath.IsLocal(folder.Relative(p.Root, target)) {
			err = errors.New("it is a link that leads to no file of this repository")
		}
	}
	if err != nil {
		p.err = cmp.Or(p.err, fmt.Errorf("cannot edit %s: %w", folder.Relative(p.Root, path), err))
	}
	if err != nil || text == old {
		return
	}
	if crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if marked && text != "" {
		text = "\ufeff" + text
	}
	p.edits = append(p.edits, edit{path, string(data), text, what, perm})
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func (p *plan) apply() error {
	if p.err != nil {
		return fmt.Errorf("%w. Nothing was changed", p.err)
	}
	for _, e := range p.edits {
		done, todo := "Updated", "update"
		do := func() error { return store.Write(e.path, []byte(e.new), e.perm) }
		if e.old == "" {
			done, todo = "Wrote", "write"
		} else if e.new == "" && !isLink(e.path) {
			done, todo, do = "Removed", "remove", func() error { return os.Remove(e.path) }
		}
		if p.DryRun {
			done = "Would " + todo
		} else if err := do(); err != nil {
			return err
		}
		p.Say("%s %s: %s.", done, folder.Relative(p.Root, e.path), e.what)
	}
	if len(p.edits) == 0 {
		p.Say("Nothing to change.")
	}
	for _, note := range p.notes {
		p.Say("%s", note)
	}
	return nil
}

// A fence marks guard's part of a file that the user writes in too.
type fence struct{ begin, end string }

// cut returns the text before, between and after the marks.
func (f fence) cut(text string) (before, inside, after string, err error) {
	before, rest, found := strings.Cut(text, f.begin+"\n")
	inside, after, closed := strings.Cut(rest, f.end)
	if found && !closed {
		err = fmt.Errorf("the line %q is missing: put it back after guard's part", f.end)
	}
	return before, inside, strings.TrimPrefix(after, "\n"), err
}

// set puts inside between the marks, at the end if they are new. With nothing inside, the marks go too.
func (f fence) set(text, inside string) (string, error) {
	before, old, after, err := f.cut(text)
	switch {
	case inside == "" && old != "" && strings.HasSuffix(before, "\n\n"):
		return before[:len(before)-1] + after, err
	case inside == "":
		return before + after, err
	case old == "" && before != "":
		before = strings.TrimSuffix(before, "\n") + "\n\n"
	}
	return before + f.begin + "\n" + inside + f.end + "\n" + after, err
}
