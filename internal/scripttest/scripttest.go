// Package scripttest sets up testscript for the stories that test the commands
// and the plugin, and gives the packages' own tests a scratch repository.
package scripttest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Params gives the scripts in dir a git identity and these commands:
//
//	status N PROGRAM ARG...   run a program that must exit with status N
//	commit MESSAGE            commit every file, in a new repository on main if there is none
//	rev NAME REVISION         set $NAME to the revision's id
//	capture NAME REGEXP       set $NAME to the first group that matches in stdout
//	expand FILE [COPY]        replace the variables in a file, or in a copy of it
//	serve DIR                 answer a forge's API calls from the files in DIR, at $API
//	example PAGE KEY VERB     play a code block of the manual
//	resave FILE...            save files as a Windows editor does, with CRLF and a byte-order mark
//
// $ROOT is the project's top folder.
func Params(dir string) testscript.Params {
	return testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			root, err := Root()
			env.Vars = slices.Concat(env.Vars, gitEnv, []string{
				"ROOT=" + root,
				"GORACE=atexit_sleep_ms=0 " + os.Getenv("GORACE"), // or else each run of a tool takes a second under -race
				"GIT_CEILING_DIRECTORIES=" + filepath.Dir(env.WorkDir),
			})
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  Status,
			"commit":  commit,
			"rev":     rev,
			"expand":  expand,
			"capture": capture,
			"serve":   serve,
			"example": example,
			"resave":  resave,
		},
	}
}

// Status is the command status, for commands that build on it.
func Status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func commit(ts *testscript.TestScript, _ bool, args []string) {
	if ts.Exec("git", "rev-parse", "--git-dir") != nil {
		ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	}
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", strings.Join(args, " ")))
}

func rev(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "rev-parse", "--verify", args[1]))
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %#q in stdout", args[1])
	}
	ts.Setenv(args[0], match[1])
}

func expand(ts *testscript.TestScript, _ bool, args []string) {
	write(ts, args[len(args)-1], os.Expand(ts.ReadFile(args[0]), ts.Getenv))
}

func resave(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		write(ts, file, "\ufeff"+strings.ReplaceAll(ts.ReadFile(file), "\n", "\r\n"))
	}
}

// WithGo lets the scripts run the go tool, offline and on the user's build cache.
// $USER_GOMODCACHE is for those that need the project's own dependencies.
func WithGo(t *testing.T, params testscript.Params) testscript.Params {
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	cache, modules, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Vars = append(env.Vars,
			"GOCACHE="+cache, "USER_GOMODCACHE="+modules, "GOPATH="+filepath.Join(env.WorkDir, ".gopath"),
			"GOPROXY=off", "GOTOOLCHAIN=local",
			// The scripts' time goes on hundreds of short runs of go and its linker, which are over before they need to collect garbage.
			"GOGC=off", "GOMEMLIMIT=400MiB")
		return setup(env)
	}
	return params
}
