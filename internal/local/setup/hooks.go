package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/testguard/testguard/internal/load/folder"
	"github.com/testguard/testguard/internal/local"
)

var gitHooks = []string{"pre-commit", "pre-push"}

// reasonHook checks nothing, so it gives way to any other hook, and to a guard that is missing.
const (
	reasonHook = "commit-msg"
	reasonStub = `#!/bin/sh
# Written by guard init --hooks, and removed by guard init --hooks --uninstall.
command -v guard >/dev/null 2>&1 || exit 0
exec guard hook commit-msg "$@"
`
)

const installAdvice = "run go install ./cmd/guard in a clone of testguard, and add Go's bin folder to PATH"

// stub holds no logic, so that every checkout follows its own settings and the installed guard.
func stub(name string) string {
	return fmt.Sprintf(`#!/bin/sh
# Written by guard init --hooks, and removed by guard init --hooks --uninstall.
if ! command -v guard >/dev/null 2>&1; then
	echo "guard is not on PATH. To install it, %s." >&2
	exit 1
fi
exec guard hook %s "$@"
`, installAdvice, name)
}

// chain returns the line that runs guard from another hook.
func chain(name string) string {
	if name == "pre-push" { // The rest of that hook needs the refs too: without them, Git LFS uploads nothing.
		return `refs=$(mktemp); cat >"$refs"; exec <"$refs" 9<"$refs"; rm "$refs"; guard hook pre-push "$@" <&9 || exit`
	}
	return "guard hook " + name + ` "$@" || exit`
}

// prime spares the first commit of documents the reading of every Go file. A failure costs only that time.
func prime(l *local.Loop) {
	if tree, err := l.Head(); err == nil {
		if project, err := l.Project(tree); err == nil {
			_ = project.Remember()
		}
	}
}

// hooks plans the git hooks of the whole clone, and reports whether another hook is in the way.
func (p *plan) hooks() (refused bool) {
	elsewhere, _ := p.Repo.Config("core.hookspath")
	for _, name := range gitHooks {
		path := filepath.Join(p.CommonDir, "hooks", name)
		p.edit(path, "the "+name+" hook", 0o777, func(old string) (string, error) {
			switch chained := strings.Contains(old, "guard hook "+name); {
			case p.Uninstall && old == stub(name):
				return "", nil
			case p.Uninstall && chained:
				p.note("Kept %s, which is your own: take guard's line out of it.", folder.Relative(p.Root, path))
			case p.Uninstall || chained:
			case isLink(path) || exists(path):
				refused = true
				p.note("Refusing to overwrite %s, which is a different hook. Add this line near its top:", folder.Relative(p.Root, path))
				p.note("    %s", chain(name))
			default:
				return stub(name), nil
			}
			return old, nil
		})
	}
	p.reasonHook()
	if elsewhere != "" && !p.Uninstall {
		p.note("Warning: core.hooksPath is %s, so git runs only the hooks there. Add a line to each:", elsewhere)
		for _, name := range gitHooks {
			p.note("    %s", chain(name))
		}
	}
	return refused
}

func (p *plan) reasonHook() {
	path := filepath.Join(p.CommonDir, "hooks", reasonHook)
	old, _ := os.ReadFile(path)
	if isFree := !isLink(path) && !exists(path); isFree && !p.Uninstall {
		p.edit(path, "the "+reasonHook+" hook", 0o777, func(string) (string, error) { return reasonStub, nil })
	} else if string(old) == reasonStub && p.Uninstall {
		p.edit(path, "the "+reasonHook+" hook", 0o777, func(string) (string, error) { return "", nil })
	}
}
