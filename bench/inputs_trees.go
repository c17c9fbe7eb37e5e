package main

import (
	"fmt"
	"strings"
)

// These inputs grow by their number of files or commits.

const testHeader = "package fee\n\nimport \"testing\"\n"

func tableTest(function string, rows int) string {
	return fmt.Sprintf(`
func Test%[1]s(t *testing.T) {
	for _, tt := range []struct {
		name         string
		amount, want int
	}{
%[2]s	} {
		t.Run(tt.name, func(t *testing.T) {
			got, err := %[1]s(tt.amount)
			if err != nil {
				t.Fatalf("%[1]s(%%d): %%v", tt.amount, err)
			}
			if got != tt.want {
				t.Errorf("%[1]s(%%d) = %%d, want %%d", tt.amount, got, tt.want)
			}
		})
	}
}
`, function, repeat(rows, "\t\t{name: \"amount #\", amount: #, want: @},\n"))
}

// putPair writes the i-th production file and its five table tests, ten pairs to
// a package. Each version edits the code, and gives one test another row.
func putPair(put func(path, content string), i, version int) {
	code, tests := fmt.Sprintf("package fee\n\n// Version %d.\n", version), testHeader
	for j := range 5 {
		function, rows := fmt.Sprintf("Fee%dx%d", i, j), 6
		if j == 0 {
			rows += version
		}
		code += "\nfunc " + function + "(amount int) (int, error) { return amount + 1, nil }\n"
		tests += tableTest(function, rows)
	}
	name := fmt.Sprintf("area%d/fee%d/fee%d", i/300, i/10, i)
	put(name+".go", code)
	put(name+"_test.go", tests)
}

// files is a tree of total files, half of them tests, whose second commit changes some.
func files(total, changed int) input {
	return input{fmt.Sprintf("files-%d-%d", total, changed), 2, func(commit int, put func(string, string)) {
		for i := range []int{total, changed}[commit] / 2 {
			putPair(put, i, commit)
		}
	}}
}

func changedFiles(n int) input  { return files(n, n) }
func twoFilesAmong(n int) input { return files(n, 2) }
func unchanged(n int) input     { return files(n, 0) }

// commits is a history in which each commit changes one pair of files.
func commits(n int) input {
	return input{fmt.Sprint("commits-", n), n + 1, func(commit int, put func(string, string)) {
		if commit == 0 {
			files(1000, 0).write(0, put)
		} else {
			putPair(put, commit%500, 1+commit/500)
		}
	}}
}

const goldenTest = testHeader + "\nfunc TestFee(t *testing.T) { compareAll(t, \"testdata\") }\n"

// goldens rewrites n golden files.
func goldens(n int) input {
	return input{fmt.Sprint("goldens-", n), 2, func(commit int, put func(string, string)) {
		for i := range n {
			if commit == 0 && i%20 == 0 {
				put(fmt.Sprintf("fee%d/fee_test.go", i/20), goldenTest)
			}
			put(fmt.Sprintf("fee%d/testdata/case%d.golden", i/20, i), repeat(20, "line #\n")+fmt.Sprintln("total", i, commit))
		}
	}}
}

// golden rewrites every tenth line of one golden file.
func golden(lines int) input {
	return replaced("golden", lines, "fee0/testdata/fees.golden", repeat(lines, "fee # is @ cents\n"), "0 cents", "1 cent").beside(goldens(1))
}

// jsonGolden reorders the keys of each object in a golden file, and changes one value.
func jsonGolden(objects int) input {
	text := "[\n" + repeat(objects, `{"kind": "fee", "unit": "cent", "amount": #},`+"\n") + "{}]\n"
	return replaced("json-golden", objects, "fee0/testdata/fees.golden.json", text,
		`"kind": "fee", "unit": "cent"`, `"unit": "cent", "kind": "fee"`, ": 7}", ": 0}").beside(goldens(1))
}

// movedGoldens moves a test and its n golden files to another folder.
func movedGoldens(n int) input {
	return twoVersions("moved-goldens", n, func(isHead bool, put func(string, string)) {
		dir := "fee/"
		if isHead {
			put("fee", deleted)
			dir = "internal/charge/"
		}
		put(dir+"fee_test.go", goldenTest)
		for i := range n {
			put(dir+numbered("testdata/case#.golden", i), repeat(20, "line #\n")+fmt.Sprintln("total", i))
		}
	})
}

// spread writes n test files, at the paths that a format gives. The head has the second text, at the second format's paths.
func spread(name string, n int, paths, texts [2]string) input {
	return twoVersions(name, n, func(isHead bool, put func(string, string)) {
		for i := range n {
			path, text := paths[0], texts[0]
			if isHead {
				put(numbered(path, i), deleted)
				path, text = paths[1], texts[1]
			}
			put(numbered(path, i), testHeader+numbered(text, i))
		}
	})
}

var bentTest = strings.Replace(alikeTest, "!= @", "!= -@", 1)

// packages changes an expected value in each of n packages.
func packages(n int) input {
	return spread("packages", n, [2]string{"fee#/fee_test.go", "fee#/fee_test.go"}, [2]string{alikeTest, bentTest})
}

// onePackage changes an expected value in each of a package's n test files.
func onePackage(n int) input {
	return spread("one-package", n, [2]string{"fee/fee#_test.go", "fee/fee#_test.go"}, [2]string{alikeTest, bentTest})
}

// movedPackages moves each of n packages to another folder.
func movedPackages(n int) input {
	return spread("moved-packages", n, [2]string{"fee#/fee_test.go", "internal/charge#/fee_test.go"}, [2]string{alikeTest, alikeTest})
}

// sharedHelper weakens a helper that n packages call.
func sharedHelper(n int) input {
	const helper = "package check\n\nimport \"testing\"\n\nfunc Equal(t *testing.T, got, want int) {\n\tif got != want {\n\t\tt.Error(got)\n\t}\n}\n"
	const test = "import \"example.com/m/internal/check\"\n\nfunc TestFee(t *testing.T) { check.Equal(t, Fee(#), @) }\n"
	return replaced("shared-helper", n, "internal/check/check.go", helper, "!=", "<").
		beside(spread("", n, [2]string{"fee#/fee_test.go"}, [2]string{test}))
}

// imports is a chain of n packages, each of which imports the one before.
func imports(n int) input {
	return input{fmt.Sprint("imports-", n), 1, func(_ int, put func(string, string)) {
		putPair(put, 0, 0)
		put("chain/p0/p.go", "package fee\n\nimport _ \"example.com/m/area0/fee0\"\n")
		for i := range n {
			put(numbered("chain/p@/p.go", i), numbered("package fee\n\nimport _ \"example.com/m/chain/p#\"\n", i))
			put(numbered("chain/p@/p_test.go", i), testHeader+"\nfunc TestP(t *testing.T) {}\n")
		}
	}}
}
