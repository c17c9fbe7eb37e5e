package analyzer_test

import (
	"maps"
	"testing"

	"github.com/testguard/testguard/analyzer"
)

func TestHeader(t *testing.T) {
	const source = "//go:build slow\n\npackage a\n\nimport is \"b/c\"\n\n// func TestOff(t *testing.T) {}\nfunc TestB(t *testing.T) { go func() {}() }\r\n" +
		"  func\tFuzzA (f *testing.F) {}\nfunc Testify() {}\nfunc (s *S) TestMethod() {}\nfunc Example() {"
	header, err := analyzer.ParseHeader("a_linux_test.go", []byte(source))
	if err != nil || header.Package != "a" || header.Imports["is"] != "b/c" || header.Constraint.String() != "slow && linux" {
		t.Errorf("got the header %+v, %v", header, err)
	}
}

// FuzzInventory checks that a header agrees with the whole file.
func FuzzInventory(f *testing.F) {
	f.Add("//go:build a && !b\n\npackage a\n\nimport . \"github.com/onsi/ginkgo/v2\"\n\nvar _ = Describe(\"a\", func() { It(`b`, nil) })\n")
	f.Add("package a\nimport t \"testing\"\nfunc TestA(*t.T) {}\nfunc (s *S[T]) TestB() {}\nfunc Example() {\n// Output: a\n}\nconst (A = iota; B)\n")
	f.Fuzz(func(t *testing.T, source string) {
		header, headerErr := analyzer.ParseHeader("a_test.go", []byte(source))
		file, err := analyzer.Parse("a_test.go", []byte(source))
		if err != nil {
			return
		}
		if headerErr != nil || header.Package != file.Package || !maps.Equal(header.Imports, file.Imports) || header.Constraint.String() != file.Constraint.String() {
			t.Fatalf("the header is %+v, %v; the file is %+v", header, headerErr, file)
		}
	})
}
