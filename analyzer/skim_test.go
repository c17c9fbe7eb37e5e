package analyzer_test

import (
	"slices"
	"testing"

	"github.com/testguard/testguard/analyzer"
)

func TestSkimming(t *testing.T) {
	const source = "//go:build slow\n\npackage a\n\nimport is \"b/c\"\n\n// func TestOff(t *testing.T) {}\nfunc TestB(t *testing.T) { go func() {}() }\r\n" +
		"  func\tFuzzA (f *testing.F) {}\nfunc Testify() {}\nfunc (s *S) TestMethod() {}\nfunc Example() {"
	if got, want := analyzer.TestNames([]byte(source)), []string{"Example", "FuzzA", "TestB"}; !slices.Equal(got, want) {
		t.Errorf("got the names %q, want %q", got, want)
	}
	header, err := analyzer.ParseHeader("a_linux_test.go", []byte(source))
	if err != nil || header.Package != "a" || header.Imports["is"] != "b/c" || header.Constraint.String() != "slow && linux" {
		t.Errorf("got the header %+v, %v", header, err)
	}
}
