package setup

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

var fromCopy = Options{Forge: GitHub, From: "tools/guard"}

// withCopy enters a repository that has these files, a module and a copy of guard.
func withCopy(t *testing.T, files map[string]string) {
	all := map[string]string{"go.mod": "module m\n", "tools/guard/go.mod": "module guard\n", "tools/guard/cmd/guard/main.go": "package main\n"}
	maps.Copy(all, files)
	inRepository(t, all)
}

// runDoctor returns all that guard doctor says, and whether it found no problem.
func runDoctor(t *testing.T) (said string, healthy bool) {
	var out strings.Builder
	err := Doctor(t.Context(), &out)
	return out.String(), err == nil
}

func TestCopyOfGuardIsExcluded(t *testing.T) {
	const pattern = `"tools/guard/**"`
	for text, want := range map[string]string{
		"# ours\n":                        "# ours\nexclude: [" + pattern + "]\n",
		"exclude: [a/**] # x\nhooks:\n":   "exclude: [a/**, " + pattern + "] # x\nhooks:\n",
		"exclude:\n  - a/** # theirs\n":   "exclude:\n  - a/** # theirs\n  - " + pattern + "\n",
		"goldens: &g [a]\nexclude: *g\n":  "goldens: &g [a]\nexclude: [\"a\", " + pattern + "]\n",
		"{routine: note}\n":               "{routine: note, exclude: [" + pattern + "]}\n",
		"exclude: [tools/**] # already\n": "exclude: [tools/**] # already\n",
	} {
		withCopy(t, map[string]string{".guard.yml": text})
		if out := runInit(t, fromCopy); read(".guard.yml") != want {
			t.Errorf("%q became %q:\n%s", text, read(".guard.yml"), out)
		}
	}
}

func TestNewSettingsExcludeTheCopyUntilTheUserSaysOtherwise(t *testing.T) {
	withCopy(t, nil)
	solo := fromCopy
	solo.Solo = true
	if out := runInit(t, solo); !strings.Contains(read(".guard.yml"), "\nexclude: [\"tools/guard/**\"]\n") {
		t.Fatalf("got %q:\n%s", read(".guard.yml"), out)
	}
	if out := runInit(t, Options{Forge: GitHub, Uninstall: true}); exists(".guard.yml") {
		t.Errorf("--uninstall kept the settings:\n%s", out)
	}

	runInit(t, fromCopy)
	must(t, os.WriteFile(".guard.yml", []byte("# ours\n"), 0o666))
	if out := runInit(t, Options{}); !strings.HasPrefix(out, "Nothing to change") {
		t.Errorf("a run with the recorded folder said: %s", out)
	}
	if said, _ := runDoctor(t); !strings.Contains(said, "To exclude them: guard init --from ./tools/guard") {
		t.Errorf("doctor said:\n%s", said)
	}
}

func TestGuardsOwnRepositoryIsNotExcluded(t *testing.T) {
	inRepository(t, map[string]string{"go.mod": "module guard\n", "cmd/guard/main.go": "package main\n"})
	if out := runInit(t, Options{Forge: GitHub, From: "."}); !exists(workflowFile) || strings.Contains(read(".guard.yml"), "exclude") {
		t.Errorf("got %q:\n%s", read(".guard.yml"), out)
	}
}

// onlyOnPath leaves on PATH git, go, and a program that does nothing for each of names.
func onlyOnPath(t *testing.T, names ...string) {
	if runtime.GOOS == "windows" {
		t.Skip("makes symbolic links")
	}
	dir := t.TempDir()
	for _, name := range []string{"git", "go"} {
		program, err := exec.LookPath(name)
		must(t, err)
		must(t, os.Symlink(program, filepath.Join(dir, name)))
	}
	for _, name := range names {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"), 0o777))
	}
	t.Setenv("PATH", dir)
}

func TestFreshAdoptionIsHealthyWithOrWithoutTheLinter(t *testing.T) {
	for _, tt := range []struct{ file, text, program, command string }{
		{".golangci.yml", "", "golangci-lint", "golangci-lint run"},
		{"Makefile", "lint-ci:\n\t./lint.sh\n", "make", "make lint-ci"},
	} {
		for installed, setting := range map[string]string{tt.program: "\n  lint: ", "another": "\n  # lint: "} {
			t.Run(tt.program+" with "+installed, func(t *testing.T) {
				withCopy(t, map[string]string{tt.file: tt.text})
				runGit(t, "commit", "-q", "--allow-empty", "-m", "first")
				onlyOnPath(t, "guard", installed)
				out := runInit(t, fromCopy) + runInit(t, Options{Hooks: true})
				advises := strings.Contains(out, tt.program+", which is not on PATH. Install it")
				if !strings.Contains(read(".guard.yml"), setting+tt.command) || advises == (installed == tt.program) {
					t.Errorf("got %q:\n%s", read(".guard.yml"), out)
				}
				if said, healthy := runDoctor(t); !healthy {
					t.Errorf("doctor said:\n%s", said)
				}
				if out := runInit(t, Options{Uninstall: true}); exists(".guard.yml") {
					t.Errorf("--uninstall kept the settings:\n%s", out)
				}
			})
		}
	}
}

func TestDoctorNamesTheSettingWhoseProgramIsMissing(t *testing.T) {
	onlyOnPath(t)
	for text, want := range map[string]string{
		"hooks: {lint: golangci-lint run}": "hooks.lint runs golangci-lint, which is not on PATH\n         fix: install it, or delete that setting from .guard.yml to run go vet",
		"test: {command: [gotestsum, --]}": "test.command runs gotestsum, which is not on PATH\n         fix: install it, or delete that setting from .guard.yml to run go test",
		"hooks: {lint: ./lint.sh}":         "settings: valid",
	} {
		withCopy(t, map[string]string{".guard.yml": text})
		runInit(t, fromCopy)
		if said, _ := runDoctor(t); !strings.Contains(said, want) {
			t.Errorf("with %s, doctor said:\n%s", text, said)
		}
	}
}
