package setup

import (
	"cmp"
	"os/exec"
	"path"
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
