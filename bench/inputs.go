package main

import (
	"bufio"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// An input is a generated repository. Its first commit is the branch main, and the rest are the branch change.
type input struct {
	name    string
	commits int
	write   func(commit int, put func(path, content string))
}

// make returns the input's folder, with no files checked out.
func (b *bench) make(in input) (string, error) {
	dir := filepath.Join(b.scratch, in.name)
	if b.made[dir] {
		return dir, nil
	}
	if err := execute(".", "git", "init", "-q", "-b", "change", dir); err != nil {
		return "", err
	}
	cmd := exec.Command("git", "-C", dir, "fast-import", "--quiet")
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	stream := bufio.NewWriter(pipe)
	send := func(format string, args ...any) { _, _ = fmt.Fprintf(stream, format, args...) } // Flush has the error.
	put := func(path, content string) { send("M 100644 inline %s\ndata %d\n%s\n", path, len(content), content) }
	for commit := range in.commits {
		send("commit refs/heads/change\nmark :%d\ncommitter bench <bench@example.com> %d +0000\ndata 4\nedit\n", commit+1, 1_700_000_000+commit)
		if commit == 0 {
			put("go.mod", "module example.com/m\n\ngo 1.24\n")
			put("Makefile", "test:\n\tgo test -race ./...\n")
			put(".github/workflows/ci.yml", "on: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make test\n")
		}
		in.write(commit, put)
	}
	send("reset refs/heads/main\nfrom :1\n")
	err = errors.Join(stream.Flush(), pipe.Close(), cmd.Wait())
	b.made[dir] = err == nil
	return dir, err
}

// repeat joins n copies of text, with # replaced by each number and @ by the next.
func repeat(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "#", fmt.Sprint(i)), "@", fmt.Sprint(i+1)))
	}
	return all.String()
}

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

// goldens rewrites n golden files.
func goldens(n int) input {
	return input{fmt.Sprint("goldens-", n), 2, func(commit int, put func(string, string)) {
		for i := range n {
			if commit == 0 && i%20 == 0 {
				put(fmt.Sprintf("fee%d/fee_test.go", i/20), testHeader+"\nfunc TestFee(t *testing.T) { compareAll(t, \"testdata\") }\n")
			}
			put(fmt.Sprintf("fee%d/testdata/case%d.golden", i/20, i), repeat(20, "line #\n")+fmt.Sprintln("total", i, commit))
		}
	}}
}

// runner narrows the test command of a tree of n files, so that each test must be looked at.
func runner(n int) input {
	return input{fmt.Sprint("runner-", n), 2, func(commit int, put func(string, string)) {
		if commit == 0 {
			files(n, 0).write(0, put)
		} else {
			put("Makefile", "test:\n\tgo test -race -skip TestFee7x0 ./...\n")
		}
	}}
}

// oneFile is a change to a single test file.
func oneFile(name string, n int, before, after string) input {
	return input{fmt.Sprint(name, "-", n), 2, func(commit int, put func(string, string)) {
		put("fee/fee_test.go", testHeader+[]string{before, after}[commit])
	}}
}

// table changes one expected value in a table of n rows.
func table(n int) input {
	before := tableTest("Fee", n)
	return oneFile("table", n, before, strings.Replace(before, "want: 7}", "want: 0}", 1))
}

const alikeTest = `
func TestFee#(t *testing.T) {
	ledger := newLedger()
	if got := ledger.Fee(#); got != @ {
		t.Errorf("got %d", got)
	}
}
`

// renamed gives each of n near-identical tests another name.
func renamed(n int) input {
	return oneFile("renamed", n, repeat(n, alikeTest), repeat(n, strings.Replace(alikeTest, "TestFee#", "TestCharge#Cents", 1)))
}

// edited also changes each test's set-up, and adds a check.
func edited(n int) input {
	edit := strings.NewReplacer("TestFee#", "TestCharge#Cents", "newLedger()", "newLedger(t.Context())\n\tif ledger == nil {\n\t\tt.Fatal()\n\t}")
	return oneFile("edited", n, repeat(n, alikeTest), repeat(n, edit.Replace(alikeTest)))
}

// helpers drops the check at the end of a chain of n helpers.
func helpers(name string, n int, calls string) input {
	chain := "\nfunc TestFee(t *testing.T) { check0(t, 1) }\n" +
		repeat(n, "\nfunc check#(t *testing.T, n int) {\n\tif Fee(n) == # {\n\t\tt.Error(n)\n\t}\n"+calls+"}\n") +
		fmt.Sprintf("\nfunc check%d(t *testing.T, n int) {\n", n)
	return oneFile(name, n, chain+"\tif Fee(n) < 0 {\n\t\tt.Error(n)\n\t}\n}\n", chain+"}\n")
}

func deep(n int) input { return helpers("deep", n, "\tcheck@(t, n)\n") }

// recursive helpers each call the next twice and the first again, so the paths through them are past counting.
func recursive(n int) input {
	return helpers("recursive", n, "\tcheck@(t, n+1)\n\tcheck@(t, n+2)\n\tif n > 0 {\n\t\tcheck0(t, n-1)\n\t}\n")
}
