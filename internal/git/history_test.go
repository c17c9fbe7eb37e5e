package git

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOriginsOfLines(t *testing.T) {
	s := newScratch(t)
	s.Write("a [1].go", "one\n")
	s.Commit("root")
	s.Write("a [1].go", "one\ntwo\n")
	s.Commit("adds two")
	s.Write("a [1].go", "one\n\ttwo\n")
	s.Commit("only indents")
	s.Git("clone", "-q", "--depth=2", "file://"+s.Dir, "shallow")

	r := s.open()
	if got := r.Origins(t.Context(), s.resolve(r, "HEAD"), "a [1].go", []int{2}); got[2].Subject != "adds two" {
		t.Errorf("got %v", got)
	}
	s.Dir += "/shallow"
	r = s.open()
	if got := r.Origins(t.Context(), s.resolve(r, "HEAD"), "a [1].go", []int{1, 2}); len(got) > 0 {
		t.Errorf("a shallow clone cannot know, but says %v", got)
	}
}

func TestOriginOfACopiedLine(t *testing.T) {
	const check = "if err := Validate(theNameOfTheStream); !errors.Is(err, ErrInvalidStreamName) {\n"
	s := newScratch(t)
	s.Write("a_test.go", "package a\n")
	s.Commit("root")
	s.Write("a_test.go", "package a\n"+check)
	s.Commit("adds one test")
	s.Write("a_test.go", "package a\n"+check+"// another test\n"+check)
	s.Commit("adds another like it")

	r := s.open()
	if got := r.Origins(t.Context(), s.resolve(r, "HEAD"), "a_test.go", []int{4}); got[4].Subject != "adds another like it" {
		t.Errorf("got %v", got)
	}
}

func TestTrailersAreThoseOfTheChange(t *testing.T) {
	s := newScratch(t)
	base := s.Commit("old\n\nGuard-Reason: before the base")
	s.Write("a", "a")
	first := s.Commit("one\n\nguard-reason: folded\n over two lines")
	s.Commit("two\n\nGuard-Reason: in the body is no trailer\n\nThe end.")
	r := s.open()
	got := r.Trailers(t.Context(), s.resolve(r, base), s.resolve(r, "HEAD"), "Guard-Reason")
	if diff := cmp.Diff([]Trailer{{first, "folded over two lines", []string{"a"}}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTrailersOfOneCommit(t *testing.T) {
	s := newScratch(t)
	s.Commit("root")
	s.Commit("one\n\nGUARD-REASON: meant")
	s.Commit("two")
	r := s.open()
	for head, want := range map[string]int{"HEAD^": 1, "HEAD": 0} {
		if got := r.Trailers(t.Context(), s.resolve(r, head+"^"), s.resolve(r, head), "Guard-Reason"); len(got) != want {
			t.Errorf("%s has the trailers %v, want %d", head, got, want)
		}
	}
}

func TestUndone(t *testing.T) {
	const middle = "1\n2\n3\n4\n5\n6\n7\n"
	s := newScratch(t)
	s.Write("a", "old\n"+middle)
	s.Commit("root")
	s.Write("a", "new\n"+middle)
	s.Commit("the edit")
	s.Write("a", "new\n"+middle+"later\n")
	base := s.Commit("a later edit")
	for text, want := range map[string]string{
		"new\n" + middle:               "a later edit",
		"old\n" + middle + "later\n":   "the edit",
		"older\n" + middle + "later\n": "",
		"old\n" + middle:               "",
	} {
		s.Write("a", text)
		r := s.open()
		if got := r.Undone(t.Context(), s.resolve(r, base), s.diff(base, (*Repo).WorkTree)); got.Subject != want {
			t.Errorf("%q undoes %q, want %q", text, got.Subject, want)
		}
	}
}
