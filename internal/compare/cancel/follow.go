package cancel

import (
	"maps"
	"path"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/sets"
)

// followCounterparts finds the functions that the model would follow on the other side only, because the change
// moves them into or out of a test file, or gives them the test's handle. What a function does cannot be held
// against a bare call to it, so they are followed on this side too.
func (s *Side) followCounterparts(other *Side, deleted map[string]bool) {
	// A deleted file of helpers is not compared, so its functions would all seem new where it has moved to.
	hasNotMoved := func(d *analyzer.Decl) bool { return !deleted[placeInPackage(d.File.Path)] }
	maps.Copy(s.followed, check.OneSided(sets.Where(s.Decls, hasNotMoved), other.Decls))
	onlyThere := map[string]bool{} // in lower case, since a function that moves is often exported
	for _, d := range other.functions() {
		if isFollowed(d) {
			onlyThere[strings.ToLower(d.Key())] = true
		}
	}
	for _, d := range s.functions() {
		if isFollowed(d) {
			delete(onlyThere, strings.ToLower(d.Key()))
		}
	}
	for _, d := range s.functions() {
		if !onlyThere[strings.ToLower(d.Key())] {
			continue
		}
		if version := other.Library(d.File, "", d.Key()); version == nil || isFollowed(version) { // and no namesake that was there all along
			s.followed[d.Key()] = d
		}
	}
}

// deletedFiles returns the placeInPackage of each file that the change deletes.
func (c *Change) deletedFiles() map[string]bool {
	deleted := map[string]bool{}
	for _, f := range c.files {
		if !f.Head.Exists() {
			deleted[placeInPackage(f.Path)] = true
		}
	}
	return deleted
}

// placeInPackage returns the end of a path that stays when a package moves as a whole.
func placeInPackage(name string) string { return path.Join(path.Base(path.Dir(name)), path.Base(name)) }

func isFollowed(d *analyzer.Decl) bool { return d.File.IsTest() || check.IsHelper(d) }

// functions returns those that are compared, other than tests and methods.
func (s *Side) functions() (found []*analyzer.Decl) {
	for _, d := range s.Decls {
		if d.Func() != nil && d.Recv == "" && d.Test == nil {
			found = append(found, d)
		}
	}
	return found
}
