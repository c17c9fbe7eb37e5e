package verify

import (
	"strings"
	"testing"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
)

func parse(t *testing.T, source string) *analyzer.File {
	t.Helper()
	file, err := analyzer.Parse("a_test.go", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// ran returns an outcome from the names of a test's parts: "." is the test itself, "?" marks a skip and "!" a failure.
func ran(test *plan.Test, names string) outcome {
	o := outcome{results: map[string]result{}}
	for name := range strings.FieldsSeq(names) {
		r := result{owner: test, sub: strings.Trim(name, ".?!"), status: gotool.Passed}
		if status, ok := map[byte]gotool.Status{'?': gotool.Skipped, '!': gotool.Failed}[name[len(name)-1]]; ok {
			r.status = status
		}
		o.results[test.Name+"/"+r.sub] = r
	}
	return o
}

func TestWhatOfAKeptTestIsSilenced(t *testing.T) {
	test := plain("TestFee")
	test.Source = parse(t, "package a\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {}\n").Tests[0].Source
	kept := plan.Kept{Successors: []*plan.Test{test}, Spelled: []string{"spelled"}}
	for _, c := range []struct{ base, head, want string }{
		{". a", ". a", ""},
		{".", ".!", ""},
		{".?", ".?", ""},
		{".!", ".?", " is skipped"},
		{".", "", " never starts"},
		{". a b", ". a b?", "b is skipped"},
		{". a b?", ". a b?", ""},
		{". a b b/c", ". a b? b/c?", "b is skipped"},
		{". spelled", ".", " starts none of its subtests"},
		{". a a/b", ". a", "a starts none of its subtests"},
		{". a spelled", ". a", "spelled never starts"},
		{". a spelled", ". a renamed", ""},
		{". a computed", ". a", ""},
	} {
		var got []string
		for _, s := range silencesOf(test, kept, ran(test, c.base), ran(test, c.head)) {
			got = append(got, s.sub+" "+string(s.how))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("from %q to %q: got %q, want %q", c.base, c.head, got, c.want)
		}
	}
}
