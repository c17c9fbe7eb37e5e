package git

import (
	"slices"
	"strings"
	"testing"
)

func TestFilesAreAskedForOnce(t *testing.T) {
	s := newScratch(t)
	s.Write("a", "one")
	s.Write("b", "two")
	s.Write("large", strings.Repeat("x", maxRecentBytes))
	s.Commit("root")
	r := s.open()
	tree := r.Tree(s.resolve(r, "HEAD"))
	entries, err := tree.List(".")
	if err != nil {
		t.Fatal(err)
	}
	first, err := tree.Read(entries[1])
	if err != nil {
		t.Fatal(err)
	}
	all, err := tree.Read(entries...)
	if err != nil {
		t.Fatal(err)
	}
	if got := []string{string(all[0].Data), string(all[1].Data)}; !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("a mix of new and known files is read as %q", got)
	}
	if &all[1].Data[0] != &first[0].Data[0] {
		t.Error("a known file was read again")
	}
	if _, err := r.Lookup("HEAD"); err != nil || len(r.objects.blobs.byID) > 0 {
		t.Errorf("%d files are kept past the limit (%v)", len(r.objects.blobs.byID), err)
	}
}
