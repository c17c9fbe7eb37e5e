package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/testguard/testguard/internal/load/folder"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/templates"
)

// An edit is the text that one file should have. An empty file is removed.
type edit struct {
	path, old, new string
	what           string
	perm           fs.FileMode // if it is new
	place          place
}

// A plan collects edits, so that a mistake is found before anything is written.
type plan struct {
	*local.Loop
	Options
	source templates.Source // zero to keep the recorded one
	edits  []edit
	notes  []string
	left   int // how many files needed an edit and were left alone
	err    error
}

func (p *plan) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// edit plans a change to the file at an absolute path. rewrite sees and returns
// plain text; the file keeps its byte-order mark and its line endings.
func (p *plan) edit(path, what string, perm fs.FileMode, rewrite func(old string) (string, error)) {
	name := folder.Relative(p.Root, path)
	data, err := readRegular(path)
	old, marked := strings.CutPrefix(string(data), "\ufeff")
	crlf := strings.Contains(old, "\r\n") && strings.Count(old, "\r\n") == strings.Count(old, "\n")
	if crlf {
		old = withLF(old)
	}
	text, noted := old, len(p.notes)
	if err == nil {
		text, err = rewrite(old)
	}
	if err == nil && text == old {
		return
	}
	at, unfit := p.locate(path)
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 { // UTF-16 with no mark is valid UTF-8.
		unfit = errors.New("it is not UTF-8 text")
	}
	switch {
	case unfit != nil:
		p.notes, p.left = p.notes[:noted], p.left+1
		if !p.Uninstall || err == nil {
			p.note("Left %s alone, since %v. Mend that and run this again for %s.", name, unfit, what)
		}
		return
	case err != nil:
		p.err = cmp.Or(p.err, fmt.Errorf("cannot edit %s: %w", name, err))
		return
	case slices.ContainsFunc(p.edits, func(e edit) bool { return e.place == at }): // Two links may lead to one file.
		return
	}
	if crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if marked && text != "" {
		text = "\ufeff" + text
	}
	p.edits = append(p.edits, edit{path, string(data), text, what, perm, at})
}

// readRegular returns nothing for a file that does not exist. It does not wait on a pipe.
func readRegular(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}
	return os.ReadFile(path)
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
	if !p.DryRun {
		if err := write(p.edits); err != nil {
			return err
		}
	}
	for _, e := range p.edits {
		done, todo := "Updated", "update"
		if e.old == "" {
			done, todo = "Wrote", "write"
		} else if e.removes() {
			done, todo = "Removed", "remove"
		}
		if p.DryRun {
			done = "Would " + todo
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
