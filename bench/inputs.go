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

// deleted is the content that removes a file.
const deleted = ""

// twoVersions is a change to some files, which write is to put for the base and then for the head.
func twoVersions(name string, n int, write func(isHead bool, put func(path, content string))) input {
	return input{fmt.Sprint(name, "-", n), 2, func(commit int, put func(string, string)) { write(commit == 1, put) }}
}

// replaced is a change to one file, in which each old text becomes the new one that follows it.
func replaced(name string, n int, path, content string, oldAndNew ...string) input {
	return twoVersions(name, n, func(isHead bool, put func(string, string)) {
		if isHead {
			put(path, strings.NewReplacer(oldAndNew...).Replace(content))
		} else {
			put(path, content)
		}
	})
}

// beside adds the base of another input to in.
func (in input) beside(other input) input {
	return input{in.name, in.commits, func(commit int, put func(string, string)) {
		if commit == 0 {
			other.write(0, put)
		}
		in.write(commit, put)
	}}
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
	put := func(path, content string) {
		if content == deleted {
			send("D %s\n", path)
		} else {
			send("M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
		}
	}
	for commit := range in.commits {
		send("commit refs/heads/change\nmark :%d\ncommitter bench <bench@example.com> %d +0000\ndata 4\nedit\n", commit+1, 1_700_000_000+commit)
		if commit == 0 {
			put("go.mod", "module example.com/m\n\ngo 1.24\n")
			put("Makefile", "test:\n\tgo test -race ./...\n")
			put(workflowFile, workflowHeader+"  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make test\n")
		}
		in.write(commit, put)
	}
	send("reset refs/heads/main\nfrom :1\n")
	err = errors.Join(stream.Flush(), pipe.Close(), cmd.Wait())
	b.made[dir] = err == nil
	return dir, err
}

// numbered replaces # in text by i, and @ by the next number.
func numbered(text string, i int) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "#", fmt.Sprint(i)), "@", fmt.Sprint(i+1))
}

// repeat joins n numbered copies of text.
func repeat(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(numbered(text, i))
	}
	return all.String()
}
