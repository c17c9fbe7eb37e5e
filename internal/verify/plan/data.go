package plan

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/golden"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local/affected"
)

// A match says how well a string in a test fits the path of a file.
type match uint8

const (
	noMatch match = iota
	vague         // it names only the testdata folder
	fits          // it names the file's own folder, or is a pattern for it
	exact
)

// readers returns the pieces that may read a data file. Its home is the nearest folder with tests above it.
func (p *planner) readers(name string) (readers []*piece) {
	home, best := gotool.Upward(path.Dir(name), p.base.hasTests), noMatch
	for _, dir := range p.foldersNaming(name, home) {
		for _, piece := range p.folder(dir).pieces {
			m := p.match(piece, name, dir == home)
			if m != noMatch {
				readers = append(readers, piece)
			}
			if dir == home {
				best = max(best, m)
			}
		}
	}
	// A snapshot library finds its files by rules of its own.
	if best <= vague && home != "" && golden.Watches(p.settings, name) {
		readers = append(readers, p.folder(home).pieces...)
	}
	return readers
}

// foldersNaming returns home, and the folders whose code spells a part of the path that lies outside their own.
func (p *planner) foldersNaming(name, home string) (dirs []string) {
	if home != "" {
		dirs = append(dirs, home)
	}
	parts := strings.Split(name, "/")
	for _, s := range p.base.all() {
		dir := path.Dir(s.Path)
		isForTests := gotool.IsTest(s.Path) || namedForTests(s.Path) || bytes.Contains(s.Data, []byte(`"testing"`))
		if !isForTests || slices.Contains(dirs, dir) {
			continue
		}
		own := strings.Split(dir, "/")
		shared := 0
		for shared < min(len(own), len(parts)-1) && own[shared] == parts[shared] {
			shared++
		}
		if bytes.Contains(s.Data, []byte(parts[shared])) || bytes.Contains(s.Data, []byte(path.Base(name))) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// match rates the best of a piece's strings. Away from the file's home, a lone word proves nothing.
func (p *planner) match(piece *piece, name string, atHome bool) match {
	dir, best := path.Dir(piece.File.Path), noMatch
	if t := piece.test; t != nil && atHome && t.Style == Plain && slices.Contains(strings.FieldsFunc(name, isSeparator), t.Name) {
		return exact
	}
	if p.paths[piece] == nil {
		p.paths[piece] = slices.Concat([]string{""}, piece.decl.Embeds(), affected.Paths(piece.Node, piece.isChild))
	}
	for _, text := range p.paths[piece] {
		tail := affected.Tail(text)
		isLoneWord := !strings.Contains(tail, "/") && tail != path.Base(name)
		isFromRoot := !strings.HasPrefix(text, "..") && strings.Contains(tail, "/") && !strings.HasPrefix(tail, "testdata/")
		// A helper runs in its importers' folders.
		startsElsewhere := strings.HasPrefix(text, "*") || !piece.File.IsTest() || isFromRoot
		tailCounts := atHome || startsElsewhere && !isLoneWord
		switch leadsThere := affected.Covers(path.Join(dir, text), name) || tailCounts && affected.Covers("**/"+tail, name); {
		case tail == "":
		case !leadsThere:
			if stem, _, _ := strings.Cut(path.Base(name), "."); atHome && text == stem {
				best = max(best, vague)
			}
		case path.Base(tail) == path.Base(name):
			return exact
		case strings.Trim(tail, "/*") == "testdata":
			best = max(best, vague)
		default:
			best = max(best, fits)
		}
	}
	return best
}

func isSeparator(r rune) bool { return r == '/' || r == '.' || r == '-' }
