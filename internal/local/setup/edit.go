package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/testguard/testguard/internal/load/folder"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/store"
)

// An edit is the text that one file should have. An empty file is removed.
type edit struct {
	path, old, new string
	what           string
	perm           fs.FileMode
}

// A plan collects edits, so that a mistake is found before anything is written.
type plan struct {
	*local.Loop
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
