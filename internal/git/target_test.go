package git

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestLocalTarget(t *testing.T) {
	// Each case starts with main at A, B; release-1.2 at A, R; and work, which is checked out, at A, R, W.
	const remote = "remote add origin . ; update-ref refs/remotes/origin/main main ; "
	for _, tt := range []struct{ name, commands, want string }{
		{"no remote", "", "main at A"},
		{"on main itself", "checkout -q main", "main at B, itself"},
		{"another usual name", "branch -m main trunk", "trunk at A"},
		{"the only branch", "branch -D main release-1.2", "work at W, itself"},
		{"no usual name", "branch -m main other", "cannot tell which branch"},
		{"the remote's branch", remote, "origin/main at A"},
		{"the remote's own default", remote + "update-ref refs/remotes/origin/next main ; symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/next", "origin/next at A"},
		{"a fork", remote + "update-ref refs/remotes/upstream/main main", "upstream/main at A"},
		{"a nearer release", remote + "update-ref refs/remotes/origin/release-1.2 release-1.2", "origin/release-1.2 at R"},
		{"a branch that only sounds like one", remote + "update-ref refs/remotes/origin/release-notes release-1.2", "origin/main at A"},
		{"stacked by setting", remote + "config branch.work.guard-base release-1.2", "release-1.2 at R"},
		{"a setting that names nothing", "config branch.work.guard-base gone", "which is no branch"},
		{"stacked by upstream", remote + "branch -u release-1.2", "release-1.2 at R"},
		{"its own pushed copy", remote + "update-ref refs/remotes/origin/work work ; branch -u origin/work", "origin/main at A"},
		{"that copy after a rename", remote + "update-ref refs/remotes/origin/work work ; branch -u origin/work ; branch -m renamed", "origin/main at A"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := newScratch(t)
			for command := range strings.SplitSeq("commit --allow-empty -m A ; branch release-1.2 ; commit --allow-empty -m B ; checkout release-1.2 ; "+
				"commit --allow-empty -m R ; checkout -b work ; commit --allow-empty -m W ; "+tt.commands, ";") {
				if args := strings.Fields(command); len(args) > 0 {
					s.Git(args...)
				}
			}
			r := s.open()
			target, err := r.LocalTarget("", s.resolve(r, "HEAD"))
			got := target.Name + " at " + target.Base.Subject
			if target.Itself {
				got += ", itself"
			}
			if got != tt.want && !strings.Contains(fmt.Sprint(err), tt.want) {
				t.Errorf("got %s (%v), want %s", got, err, tt.want)
			}
		})
	}
}

func TestMergeBaseDeepensAShallowClone(t *testing.T) {
	origin := newScratch(t)
	origin.Commit("first")
	fork := origin.Commit("fork")
	origin.Commit("later")
	origin.Git("checkout", "-q", "-b", "work", fork)
	origin.Commit("work")
	clone := newScratch(t)
	clone.Git("remote", "add", "origin", "file://"+origin.Dir)
	clone.Git("fetch", "-q", "--depth=1", "origin")
	refs := clone.Git("for-each-ref")

	r := clone.open()
	base, err := r.MergeBase(clone.resolve(r, "origin/main"), clone.resolve(r, "origin/work"))
	if err != nil || base.ID != fork {
		t.Errorf("got %q, %v; want the fork", base.Subject, err)
	}
	if now := clone.Git("for-each-ref"); now != refs {
		t.Errorf("the refs changed to:\n%s", now)
	}
}

func TestUnrelatedHistoriesHaveNoBase(t *testing.T) {
	s := newScratch(t)
	s.Commit("one")
	s.Git("checkout", "-q", "--orphan", "other")
	s.Commit("another")
	r := s.open()
	if _, err := r.MergeBase(s.resolve(r, "main"), s.resolve(r, "other")); !errors.Is(err, ErrUnrelated) {
		t.Errorf("got %v", err)
	}
}
