package setup

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/load/folder"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/settings"
)

type doctor struct {
	local.Loop
	problems int
}

func (d *doctor) ok(topic, format string, args ...any) {
	d.Say("ok       %s: %s", topic, fmt.Sprintf(format, args...))
}

func (d *doctor) problem(topic, what, fix string) {
	d.problems++
	d.Say("problem  %s: %s", topic, what)
	d.Say("         fix: %s", fix)
}

// Doctor checks what guard depends on, and gives the fix for each problem.
func Doctor(ctx context.Context, out io.Writer) error {
	d := &doctor{Loop: local.Loop{Out: out}}
	l, err := local.Locate(ctx, "", out)
	if err != nil {
		fix := "install git 2.31 or later, and run guard in a checkout"
		if strings.Contains(err.Error(), "safe.directory") {
			fix = "run guard as the checkout's owner or, if you trust it, run that git config command"
		}
		d.problem("git", err.Error(), fix)
		return local.ErrRefused
	}
	defer l.Close()
	d.Loop = *l
	head, err := d.Repo.Lookup("HEAD")
	if err != nil { // No other check can read such a repository either.
		return err
	}
	version, _ := d.Git("version")
	d.ok("git", "%s", version)
	d.checkGo(ctx)
	d.checkSettings()
	d.checkBase(head)
	tree, err := d.Repo.WorkTree()
	if err != nil {
		return err
	}
	runners, err := ci.Read(tree)
	if err != nil {
		return err
	}
	d.checkHooks(runners)
	d.checkAgents()
	d.checkCI(ctx, runners)
	if d.problems > 0 {
		return d.Refuse("%s.", report.Plural(d.problems, "problem"))
	}
	return nil
}

func (d *doctor) checkGo(ctx context.Context) {
	if _, err := exec.LookPath("go"); err != nil {
		d.problem("Go", "go is not on PATH", "install Go from https://go.dev/dl")
		return
	}
	modules := modulesOf(&d.Loop)
	if len(modules) == 0 {
		what, fix, _ := strings.Cut(affected.ErrNoModule.Error(), ": ")
		d.problem("Go", what, fix)
		return
	}
	runner := gotool.Runner{Root: d.Root}
	for _, module := range modules {
		if _, err := runner.Go(ctx, module, "list", "-m"); err != nil {
			d.problem("Go", err.Error(), "mend go.mod, or install the Go version that it asks for")
			return
		}
	}
	version, _ := runner.Go(ctx, modules[0], "env", "GOVERSION")
	d.ok("Go", "%s, %s", strings.TrimSpace(string(version)), report.Plural(len(modules), "module"))
}

func (d *doctor) checkSettings() {
	var err error
	if d.Settings, err = local.ReadSettings(d.Root); err != nil {
		d.problem("settings", err.Error(), "correct that line of "+settings.File)
		return
	}
	if program := missingProgram(d.Settings.Test.Command); program != "" {
		d.problem("settings", "test.command runs "+program+", which is not on PATH", "install it, or delete that setting from "+settings.File+" to run go test")
	} else if program := missingProgram(strings.Fields(d.Settings.Hooks.Lint)); program != "" {
		d.problem("settings", "hooks.lint runs "+program+", which is not on PATH", "install it, or delete that setting from "+settings.File+" to run go vet")
	} else {
		d.ok("settings", "valid")
	}
}

func (d *doctor) checkBase(head git.Commit) {
	if !head.Exists() {
		d.problem("base", "there is no commit to compare with", "make the first commit")
		return
	}
	target, err := d.Repo.LocalTarget("", head)
	if err != nil {
		d.problem("base", err.Error(), "git fetch, or git config branch."+cmp.Or(d.Branch(), "NAME")+".guard-base TARGET")
		return
	}
	d.ok("base", "%s (%s)", target.Name, target.Why)
}

func (d *doctor) checkHooks(runners ci.Runners) {
	if _, err := exec.LookPath("guard"); err != nil {
		d.problem("hooks", "guard is not on PATH, so the hooks cannot run it", installAdvice)
	}
	dir, _ := d.Git("rev-parse", "--path-format=absolute", "--git-path", "hooks") // follows core.hooksPath
	for _, name := range gitHooks {
		path := filepath.Join(dir, name)
		shown := folder.Relative(d.Root, path)
		text, _ := os.ReadFile(path)
		info, err := os.Stat(path)
		runs := slices.ContainsFunc(strings.Split(string(text), "\n"), func(line string) bool {
			code, _, _ := strings.Cut(line, "#")
			return strings.Contains(code, "guard hook "+name)
		})
		// A hook manager's stub reads its commands from a file of the project.
		managed := slices.ContainsFunc(runners.Of(ci.Guard), func(c *ci.Command) bool {
			manager := strings.FieldsFunc(c.Entry.Path, func(r rune) bool { return strings.ContainsRune("./", r) })[0]
			return c.Entry.Kind == ci.Hook && slices.Contains(c.Args, name) && strings.Contains(shown+string(text), manager)
		})
		switch {
		case err != nil && filepath.Clean(dir) == filepath.Join(d.CommonDir, "hooks"):
			d.problem("hooks", name+" is not installed", "guard init --hooks")
		case err != nil:
			d.problem("hooks", "core.hooksPath leads to a folder without "+name, "make "+shown+" an executable script with the line: "+chain(name))
		case !runs && !managed:
			d.problem("hooks", shown+" does not run guard", "add this line to it: "+chain(name))
		case info.Mode()&0o100 == 0 && runtime.GOOS != "windows":
			d.problem("hooks", "git ignores "+shown+", which is not executable", local.Shell("chmod", "+x", path))
		default:
			d.ok("hooks", "%s runs guard", name)
		}
	}
}

func (d *doctor) checkAgents() {
	for _, a := range agentsIn(&d.Loop) {
		settings, _ := os.ReadFile(d.Path(a.Settings))
		if missing := unwired(a, string(settings)); len(missing) > 0 {
			d.problem("agents", fmt.Sprintf("%s does not run %s at %s", a.Settings, a.Command(), strings.Join(missing, " or ")), "guard init")
		} else {
			d.ok("agents", "%s runs guard", a.Title)
		}
	}
}
