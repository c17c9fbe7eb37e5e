package setup

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
	"github.com/testguard/testguard/templates"
)

const (
	soloSetting = "allow-author: true # a sole maintainer has nobody else to ask"
	// firstApproval is what the first version wrote, and is now the default.
	firstApproval = "trust-label: false # where nothing shows who added the plain label, ask for the digest label"
)

// settings plans .guard.yml: a new one that fits the project, and in any the choices of this run.
func (p *plan) settings(tree change.Tree, runners ci.Runners) {
	lint := p.lintCommand(tree, runners)
	fresh := freshSettings(runners, lint)
	active, dormant := "  lint: "+lint+"\n", "  # lint: "+lint+" # Once that is installed. Until then, the pre-push hook runs go vet.\n"
	recorded, _ := unstamp(writtenJobs(p.Loop, p.forge()))
	p.edit(p.Path(settings.File), "the settings", 0o666, func(old string) (string, error) {
		switch {
		case p.Uninstall:
			chosen := strings.NewReplacer("  "+soloSetting+"\n", "", "  "+firstApproval+"\n", "", dormant, active,
				listSetting("exclude", copyPattern(recorded))+"\n", "").Replace(old)
			if old == "" || strings.TrimSuffix(chosen, "approval:\n") == fresh {
				return "", nil
			}
			p.note("Kept %s, which holds choices of your own.", settings.File)
			return old, nil
		case old != "":
			return p.withChoices(old, p.source)
		}
		// A lint command that cannot start would refuse every push.
		if program := missingProgram(strings.Fields(lint)); program != "" {
			fresh = strings.Replace(fresh, active, dormant, 1)
			p.note("The project lints with %s, which is not on PATH. Install it, and uncomment the line lint in %s.", program, settings.File)
		}
		return p.withChoices(fresh, cmp.Or(p.source, recorded))
	})
}

func freshSettings(runners ci.Runners, lint string) string {
	text := "# Every setting is optional. See docs/settings.md in guard's repository.\n"
	if tags := ciTags(runners); tags != "" {
		text += "test:\n  " + listSetting("flags", "-tags="+tags) + "\n"
	}
	text += "hooks:\n  proof-max-age: 60s # or never\n"
	if lint != "" {
		text += "  lint: " + lint + "\n"
	} else {
		text += "  # With no lint command, the pre-push hook runs go vet in every module.\n"
	}
	if hasTarget(runners, "generate") {
		text += "  generate: make generate\n"
	}
	return text
}

// withChoices adds to the settings what the options ask for, and keeps a copy of guard out of the comparison.
func (p *plan) withChoices(text string, source templates.Source) (_ string, err error) {
	if comparesCopy(p.Settings, source) {
		text, err = set(text, "", listSetting("exclude", append(slices.Clone(p.Settings.Exclude), copyPattern(source))...))
	}
	if err == nil && p.Solo && !p.Settings.Approval.AllowAuthor {
		text, err = set(text, "approval", soloSetting)
	}
	if err == nil && p.Approvers != nil && !slices.Equal(p.Approvers, p.Settings.Approval.Approvers) {
		text, err = set(text, "approval", listSetting("approvers", p.Approvers...))
	}
	return text, err
}

func copyPattern(source templates.Source) string { return path.Join(source.URL, "**") }

// comparesCopy reports whether guard's source is a folder whose tests count as the project's. In guard's own repository, they are.
func comparesCopy(s settings.Settings, source templates.Source) bool {
	dir := path.Clean(source.URL)
	return source.IsFolder() && dir != "." && !s.Excludes(path.Join(dir, "cmd/guard/main_test.go"))
}

// missingProgram returns the program of a command if it is not on PATH. Only a plain name can be looked up without a shell.
func missingProgram(command []string) string {
	if len(command) == 0 || strings.ContainsAny(command[0], "=/$({") || command[0] == "cd" {
		return ""
	}
	if _, err := exec.LookPath(command[0]); err != nil {
		return command[0]
	}
	return ""
}

// ciTags returns the build tags of the project's ordinary test run: the
// commonest among its broadest commands, and the fewest on a tie.
func ciTags(runners ci.Runners) string {
	commands := slices.DeleteFunc(runners.Of(ci.GoTest), func(c *ci.Command) bool { return c.Flags.Idle != "" || c.Flags.Run != "" })
	for _, better := range []func(*ci.Command) bool{
		func(c *ci.Command) bool { return c.Entry.Kind == ci.Job && c.When >= ci.Sometimes },
		func(c *ci.Command) bool { return c.Entry.Name == "test" },
		func(c *ci.Command) bool {
			return slices.ContainsFunc(c.Flags.Packages, func(p ci.Packages) bool { return p.Deep && p.Path == "." })
		},
	} {
		if slices.ContainsFunc(commands, better) {
			commands = slices.DeleteFunc(commands, func(c *ci.Command) bool { return !better(c) })
		}
	}
	counts := map[string]int{"": 0}
	for _, c := range commands {
		counts[strings.Join(slices.DeleteFunc(slices.Clone(c.Flags.Tags), ci.IsUnresolved), ",")]++
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return cmp.Or(counts[a]-counts[b], len(b)-len(a)) })
}

func hasTarget(runners ci.Runners, name string) bool {
	return slices.ContainsFunc([]string{"Makefile", "makefile", "GNUmakefile"}, func(file string) bool {
		return runners.Entries[ci.Entry{Kind: ci.Local, Path: file, Name: name}]
	})
}

func (p *plan) lintCommand(tree change.Tree, runners ci.Runners) string {
	jobs := ""
	for _, entry := range slices.SortedFunc(maps.Keys(runners.Entries), func(a, b ci.Entry) int { return strings.Compare(a.Path, b.Path) }) {
		if entry.Kind == ci.Job {
			data, _ := os.ReadFile(p.Path(entry.Path)) // only a hint
			jobs += string(data)
		}
	}
	top, _ := tree.List(".")
	switch made := regexp.MustCompile(`(?m)^[^#\n]*\bmake (lint[\w-]*)`).FindStringSubmatch(jobs); {
	case hasTarget(runners, "lint-ci"):
		return "make lint-ci"
	case made != nil && hasTarget(runners, made[1]):
		return "make " + made[1]
	case strings.Contains(jobs, "golangci-lint"), slices.ContainsFunc(top, func(e change.Entry) bool { return strings.HasPrefix(e.Path, ".golangci.") }):
		return "golangci-lint run"
	}
	return ""
}
