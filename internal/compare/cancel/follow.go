package cancel

import (
	"maps"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
)

// followCounterparts finds the functions that the model would follow on the other side only, because the change
// moves them into or out of a test file, or gives them the test's handle. What a function does cannot be held
// against a bare call to it, so they are followed on this side too.
func (s *Side) followCounterparts(other *Side) {
	maps.Copy(s.followed, check.OneSided(s.Decls, other.Decls))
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
