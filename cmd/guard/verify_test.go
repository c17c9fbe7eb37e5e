package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/testguard/testguard/internal/scripttest"

	// The scripts' suites are built offline, from this module's own dependencies.
	_ "github.com/onsi/ginkgo/v2"
	_ "github.com/stretchr/testify/suite"
	_ "gopkg.in/check.v1"
)

// TestVerify runs the stories of guard verify.
func TestVerify(t *testing.T) {
	t.Parallel()
	testscript.Run(t, verifyParams(t, "verify"))
}

// TestHidden runs the changes that are green, pass plain guard, and hide a failure.
func TestHidden(t *testing.T) {
	t.Parallel()
	testscript.Run(t, verifyParams(t, "hidden"))
}

// verifyParams adds these commands:
//
//	change             commit base/ as the repository $WORK/repo, enter it, and copy head/ over it
//	edit FILE OLD NEW  replace text
//	libraries          give base/ this module's requirements
//	hides TEST OUTPUT  check that the head is green, and that only verify sees TEST fail with OUTPUT;
//	                   with -suspected first, plain guard must stop the change as fitted to the code
//
// A failure is confirmed with two runs on each side. A story about repeats has "env HASTY=" to get all five.
func verifyParams(t *testing.T, dir string) testscript.Params {
	params := scripttest.WithGo(t, scripttest.Params(filepath.Join("testdata", dir)))
	out, err := exec.Command("go", "env", "GOMOD", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	goMod, cache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("HASTY", "1")
		return setup(env)
	}
	commit := params.Cmds["commit"]
	change := func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Check(os.Rename(ts.MkAbs("base"), ts.MkAbs("repo")))
		head := ts.MkAbs("head")
		ts.Check(ts.Chdir("repo"))
		if _, err := os.Stat(ts.MkAbs("go.mod")); err != nil {
			write(ts, "go.mod", "module example.com/m\n\ngo 1.26\n")
		}
		if _, err := os.Stat(ts.MkAbs(".guard.yml")); err != nil { // Planting is slow, so a story about it asks for it.
			write(ts, ".guard.yml", "verify: {plant-time: 0}\n")
		}
		commit(ts, false, []string{"base"})
		ts.Check(os.MkdirAll(head, 0o777))
		ts.Check(fs.WalkDir(os.DirFS(head), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				write(ts, name, ts.ReadFile(filepath.Join(head, name)))
			}
			return err
		}))
	}
	params.Cmds["change"] = change
	params.Cmds["edit"] = func(ts *testscript.TestScript, _ bool, args []string) {
		text := ts.ReadFile(args[0])
		if !strings.Contains(text, args[1]) {
			ts.Fatalf("%s does not hold %q", args[0], args[1])
		}
		write(ts, args[0], strings.ReplaceAll(text, args[1], args[2]))
	}
	params.Cmds["libraries"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Setenv("GOMODCACHE", cache)
		write(ts, "base/go.mod", regexp.MustCompile(`module \S+`).ReplaceAllString(ts.ReadFile(goMod), "module example.com/m"))
		write(ts, "base/go.sum", ts.ReadFile(strings.TrimSuffix(goMod, "mod")+"sum"))
	}
	params.Cmds["hides"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(ts.Exec("go", "test", "-vet=off", "./..."))
		if args[0] == "-suspected" { // Plain guard stops the change too, for the edit to its set-up.
			args = args[1:]
			scripttest.Status(ts, false, []string{"1", "guard"})
			if !strings.Contains(ts.ReadFile("stdout"), "may have been fitted to the edited code") {
				ts.Fatalf("plain guard stops the change for another reason")
			}
		} else {
			ts.Check(ts.Exec("guard"))
		}
		scripttest.Status(ts, false, []string{"1", "guard", "verify"})
		first, _, _ := strings.Cut(strings.TrimPrefix(ts.ReadFile("stdout"), "LOST: a check is gone, or may be weaker\n\n"), "\n")
		if !strings.Contains(first, ": regression-hidden: "+args[0]+": the old test fails on this code") || !strings.Contains(ts.ReadFile("stdout"), args[1]) {
			ts.Fatalf("the report does not start with %s failing with %q", args[0], args[1])
		}
	}
	return params
}

func write(ts *testscript.TestScript, name, text string) {
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(name)), 0o777))
	ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o666))
}
