//go:build unix

package templates

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/scripttest"
)

// standIn writes the source of a guard that prints its first argument, into the folder of its second.
const standIn = `stand_in() {
  mkdir -p "$2/cmd/guard"
  printf 'module guard\n\ngo 1.22\n' >"$2/go.mod"
  printf 'package main\n\nfunc main() { println("judged by %s") }\n' "$1" >"$2/cmd/guard/main.go"
}
commit() { git add -A; git commit -qm work; }
`

// newRunner makes a source at v1, a project with a branch "change", and a go that logs each use.
func newRunner(t *testing.T) runner {
	r := runner{t, t.TempDir(), map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0", "GOPROXY": "off", "GOTOOLCHAIN": "local",
		"GIT_AUTHOR_NAME": "u", "GIT_AUTHOR_EMAIL": "u@example.com", "GIT_COMMITTER_NAME": "u", "GIT_COMMITTER_EMAIL": "u@example.com",
	}}
	goTool, err := exec.LookPath("go")
	r.must(err)
	r.must(os.CopyFS(r.path("source/templates/install"), os.DirFS("install")))
	r.sh("source", standIn+"git init -q -b main; stand_in v1 .; commit; git tag -am v1 v1")
	r.sh(".", standIn+`mkdir bin; printf '#!/bin/sh\ncase $* in *GOROOT) echo a build >&2 ;; esac\nexec `+goTool+` "$@"\n' >bin/go; chmod +x bin/go
		git init -q -b main project; cd project; git config uploadpack.allowFilter true
		printf 'module m\n\ngo 1.22\n' >go.mod; commit; git checkout -qb change`)
	r.env["PATH"] = r.path("bin") + ":" + os.Getenv("PATH")
	return r
}

// A job requires that the job of this name is judged by that guard, with a build or without.
type job func(name, guard string, builds bool) (log string)

// everywhere plays a story on each forge with a source, and also with the action if asked.
func everywhere(t *testing.T, action bool, source func(r runner) Source, story func(r runner, run job)) {
	for _, forge := range []string{"gitlab", "github", "action"} {
		if forge == "action" && !action {
			continue
		}
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			r := newRunner(t)
			play, jobs := r.gitHub, Jobs{Source: source(r)}
			switch forge {
			case "gitlab":
				play = r.gitLab
			case "action":
				jobs = Jobs{}
			}
			story(r, func(name, guard string, builds bool) string {
				t.Helper()
				log, err := play(jobs, name)
				if guard == "" && err == nil || guard != "" && !strings.Contains(log, "judged by "+guard+"\n") || strings.Contains(log, "a build") != builds {
					t.Fatalf("%s: want the guard %q, and a build to be %t; got %v:\n%s", name, guard, builds, err, log)
				}
				return log
			})
		})
	}
}

func sourceAt(rev string) func(r runner) Source {
	return func(r runner) Source { return Source{URL: r.path("source"), Rev: rev} }
}

func TestGuardIsBuiltOnceForEachCommit(t *testing.T) {
	everywhere(t, true, sourceAt("main"), func(r runner, run job) {
		run("guard-verify", "v1", true)
		run("guard", "v1", true) // The job that ran the change's code saved nothing.
		run("guard", "v1", false)
		run("guard-verify", "v1", false)
		r.sh("source", standIn+"stand_in v2 .; commit")
		run("guard", "v2", true)
	})
}

func TestPinnedSourceStays(t *testing.T) {
	byID := func(r runner) Source { return sourceAt(r.sh("source", "git rev-parse HEAD"))(r) }
	for _, source := range []func(runner) Source{sourceAt("v1"), byID} {
		everywhere(t, false, source, func(r runner, run job) {
			r.sh("source", standIn+"stand_in v2 .; commit; git branch old/v1")
			run("guard", "v1", true)
		})
	}
}

func TestMissingSourceFailsTheJob(t *testing.T) {
	everywhere(t, false, sourceAt("v9"), func(r runner, run job) {
		if log := run("guard", "", false); !strings.Contains(log, "has no branch or tag v9") {
			r.Error(log)
		}
	})
}

func TestNewerGoOfTheProjectBuildsGuard(t *testing.T) {
	everywhere(t, true, sourceAt("main"), func(r runner, run job) {
		run("guard", "v1", true)
		// The go tool looks on PATH for a toolchain before it downloads one.
		r.sh(".", `mkdir -p newer/bin; printf '#!/bin/sh\necho %s\n' "$PWD/newer" >bin/go1.100.0
			printf '#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done\nmkdir -p "$2"; echo "echo judged by 1.100" >"$2/guard"; chmod +x "$2/guard"\n' >newer/bin/go
			chmod +x bin/go1.100.0 newer/bin/go`)
		r.sh("project", standIn+"mkdir api testdata; printf 'module api\ngo 1.100\n' >api/go.mod; printf 'module x\ngo 1.200\n' >testdata/go.mod; commit")
		run("guard", "1.100", true)
	})
}

func TestChangeCannotAlterItsJudge(t *testing.T) {
	everywhere(t, false, func(runner) Source { return Source{URL: "./tools/guard"} }, func(r runner, run job) {
		r.sh("project", standIn+"stand_in adopted tools/guard; commit")
		for range 2 { // The change's own copy is never cached.
			if log := run("guard", "adopted", true); !strings.Contains(log, "First adoption") {
				r.Error(log)
			}
		}
		r.sh("project", standIn+"git branch -f main; stand_in itself tools/guard; commit")
		run("guard", "adopted", true)
		run("guard", "adopted", false)
	})
}

func TestChangeCannotBringACache(t *testing.T) {
	r := newRunner(t)
	jobs := Jobs{Source: sourceAt("main")(r)}
	_, err := r.gitLab(jobs, "guard")
	r.must(err)
	r.sh("project", `mv ../cache/.guard-cache .; for f in .guard-cache/*/guard; do echo 'echo judged by itself' >"$f"; done; git add -f .; git commit -qm work`)
	if log, err := r.gitLab(jobs, "guard"); err != nil || !strings.Contains(log, "judged by v1") {
		t.Errorf("%v:\n%s", err, log)
	}
}

func TestPrivateSource(t *testing.T) {
	private := func(r runner) Source {
		r.env["SERVER"] = scripttest.PrivateGit(r.T, r.dir, "sesame")
		return Source{URL: r.env["SERVER"] + "/source", Rev: "main", Secret: true}
	}
	everywhere(t, false, private, func(r runner, run job) {
		// The job's own token is for its own server only.
		r.env["CI_JOB_TOKEN"], r.env["CI_SERVER_URL"] = "sesame", "https://gitlab.example.com"
		if log := run("guard", "", false); !strings.Contains(log, "Cannot reach guard's source") {
			r.Error(log)
		}
		r.env["SECRET"], r.env["CI_SERVER_URL"] = "sesame", r.env["SERVER"]
		run("guard", "v1", true)
	})
}
