package scripttest

import (
	"os"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// example plays one code block of the manual, which Page.Example finds by KEY.
// The tests of package docs require that some script plays each block.
//
//	example PAGE KEY run         run each line in sh; after "$ ", compare its output with the lines below
//	example PAGE KEY patch FILE  apply a diff
//	example PAGE KEY save FILE   write a file
//	example PAGE KEY in FILE     require that a file, or stdout, holds it
func example(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) < 3 || len(args) != map[string]int{"run": 3, "patch": 4, "save": 4, "in": 4}[args[2]] {
		ts.Fatalf("usage: example PAGE KEY run, or example PAGE KEY patch|save|in FILE")
	}
	pages, err := Manual()
	ts.Check(err)
	block, err := pages[args[0]].Example(args[1])
	ts.Check(err)
	switch file := args[len(args)-1]; args[2] {
	case "run":
		run(ts, block.Text)
	case "patch":
		patch(ts, block.Text, file)
	case "save":
		write(ts, file, block.Text)
	case "in":
		if !regexp.MustCompile(likeness(block.Text)).MatchString(ts.ReadFile(file)) {
			ts.Fatalf("%s does not hold what the manual shows:\n%s", file, block.Text)
		}
	}
}

func run(ts *testscript.TestScript, block string) {
	if !strings.HasPrefix(block, "$ ") {
		ts.Check(ts.Exec("sh", "-exc", block))
		return
	}
	for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
		command, want, _ := strings.Cut(step, "\n")
		// A session may show a stop, so its output is what counts.
		ts.Check(ts.Exec("sh", "-c", "exec 2>&1\n"+command+"\ntrue"))
		if !regexp.MustCompile(`^\s*` + likeness(want) + `\s*$`).MatchString(ts.ReadFile("stdout")) {
			ts.Fatalf("the manual says that %s prints:\n%s", command, want)
		}
	}
}

// likeness returns a pattern for output that is as shown but for its spacing, ids, ages and time stamps.
func likeness(shown string) string {
	pattern := strings.Join(strings.Fields(regexp.QuoteMeta(shown)), `\s+`)
	pattern = regexp.MustCompile(`\d+\\s\+\w+\\s\+ago`).ReplaceAllLiteralString(pattern, `(just now|\w+ \w+ ago)`)
	return regexp.MustCompile(`\b(\d{8}-\d{6}-)?[0-9a-f]{7,}\b`).ReplaceAllString(pattern, `[0-9a-f-]{7,}`)
}

// patch applies a diff of one hunk, with no header.
func patch(ts *testscript.TestScript, diff, file string) {
	before, after := "\n", "\n"
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	text := "\n" + ts.ReadFile(file)
	if before == "\n" {
		write(ts, file, text[1:]+after[1:])
		return
	}
	if strings.Count(text, before) != 1 {
		ts.Fatalf("%s must hold these lines once:%s", file, before)
	}
	write(ts, file, strings.Replace(text, before, after, 1)[1:])
}

func write(ts *testscript.TestScript, file, text string) {
	ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o666))
}
