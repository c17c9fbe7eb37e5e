package plan

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testguard/testguard/internal/compare/golden"
	"github.com/testguard/testguard/internal/local/affected"
)

// covers reports whether pattern matches name or a folder above it.
func covers(pattern, name string) bool {
	return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(path.Join(pattern, "**"), name)
}

// A match says how well a string in a test fits the path of a file.
type match uint8

const (
	noMatch match = iota
	vague         // it names only the testdata folder
	fits          // it names the file's own folder, or is a pattern for it
	exact
)

// readers returns the pieces that may read a data file.
func (p *planner) readers(name string) (readers []*piece) {
	home, best := p.home(name), noMatch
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

// home returns the nearest folder with tests above a file, or "".
func (p *planner) home(name string) string {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if p.base.hasTests(dir) {
			return dir
		} else if dir == "." {
			return ""
		}
	}
}

// foldersNaming returns home, and the folders whose code spells a part of the path that lies outside their own.
func (p *planner) foldersNaming(name, home string) (dirs []string) {
	if home != "" {
		dirs = append(dirs, home)
	}
	parts := strings.Split(name, "/")
	for _, s := range p.base.all() {
		dir := path.Dir(s.Path)
		if slices.Contains(dirs, dir) || !isTest(s.Path) && !namedForTests(s.Path) && !bytes.Contains(s.Data, []byte(`"testing"`)) {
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
		// The tail is what remains of a path without the way to its start.
		tail := path.Clean(text)
		for first, rest, more := strings.Cut(tail, "/"); more && strings.Trim(first, ".*") == ""; first, rest, more = strings.Cut(tail, "/") {
			tail = rest
		}
		computed := strings.HasPrefix(text, "*") || !piece.File.IsTest() || !strings.HasPrefix(text, "..") && strings.Contains(tail, "/") && !strings.HasPrefix(tail, "testdata/")
		switch {
		case strings.Trim(tail, ".*") == "":
		case !covers(path.Join(dir, text), name) && (!atHome && (!computed || !strings.Contains(tail, "/") && tail != path.Base(name)) || !covers("**/"+tail, name)):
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
