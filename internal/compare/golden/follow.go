package golden

import (
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
)

// followedBy reports whether the tests r, which were old in the base, changed as a file's path did.
func (c *comparison) followedBy(r, old *readers, from, to string) bool {
	return c.testsFollow(relative(old.dir, from), relative(r.dir, to)) && c.changedTests[r.dir]
}

// testsFollow reports whether the tests' own names and strings change as a
// name did. Libraries derive a golden's path from those in too many ways to list.
func (c *comparison) testsFollow(was, is string) bool {
	if was == is {
		return true
	}
	old, now, balance := pathWords(was), pathWords(is), c.wordBalance()
	if gained := sets.Without(now, old); len(gained) > 0 {
		return !slices.ContainsFunc(gained, func(w string) bool { return balance[w] <= 0 })
	}
	lost := sets.Without(old, now)
	return slices.ContainsFunc(lost, func(w string) bool { return balance[w] < 0 }) || len(lost) == 0 && len(c.changedTests) > 0
}

// wordBalance counts how much more often each word is in the head's test
// names, strings and test file names than in the base's.
func (c *comparison) wordBalance() map[string]int {
	if c.newWords != nil {
		return c.newWords
	}
	c.newWords = map[string]int{}
	bases, heads := change.Sides(c.tests)
	count := func(s *side, entries []change.Entry, sign int) {
		for i, source := range s.sources(entries) {
			for _, w := range vocabulary(path.Base(entries[i].Path), source) {
				c.newWords[w] += sign
			}
		}
	}
	count(c.base, bases, -1)
	count(c.head, heads, +1)
	return c.newWords
}

func vocabulary(name, source string) []string {
	all := words(name)
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile(name, -1, len(source)), []byte(source), nil, 0)
	for {
		switch _, tok, text := s.Scan(); {
		case tok == token.EOF:
			return all
		case tok == token.STRING, tok == token.IDENT && (strings.HasPrefix(text, "Test") || strings.HasSuffix(text, "Suite")):
			all = append(all, pathWords(text)...)
		}
	}
}

// pathWords counts a step up as a word too.
func pathWords(text string) []string { return words(strings.ReplaceAll(text, "..", " parent ")) }

// isRespelled reports whether the tests of some package, which need not own the file, give its new path for its old one.
func (c *comparison) isRespelled(from, to string) bool {
	bases, heads := change.Sides(c.tests)
	before := c.base.sources(bases)
	for i, after := range c.head.sources(heads) {
		dir := path.Dir(c.tests[i].Path)
		isOutside := strings.HasPrefix(relative(dir, from), "../")
		if !isOutside || !strings.Contains(before[i], relative(dir, from)) || !strings.Contains(after, relative(dir, to)) {
			continue
		}
		if now := c.head.readersIn(dir); c.base.readersIn(dir).spells(from) && now.spells(to) && !now.spells(from) {
			return true
		}
	}
	return false
}
