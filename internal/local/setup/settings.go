package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

const (
	soloSetting = "allow-author: true # a sole maintainer has nobody else to ask"
	// firstApproval is what the first version wrote, and is now the default.
	firstApproval = "trust-label: false # where nothing shows who added the plain label, ask for the digest label"
)

func (p *plan) settings(tree change.Tree, runners ci.Runners) {
	text := "# Every setting is optional. See docs/settings.md in guard's repository.\n"
	if tags := ciTags(runners); tags != "" {
		text += fmt.Sprintf("test:\n  flags: [%q]\n", "-tags="+tags)
	}
	text += "hooks:\n  proof-max-age: 60s # or never\n"
	if lint := p.lintCommand(tree, runners); lint != "" {
		text += "  lint: " + lint + "\n"
	} else {
		text += "  # With no lint command, the pre-push hook runs go vet in every module.\n"
	}
	if hasTarget(runners, "generate") {
		text += "  generate: make generate\n"
	}
	p.edit(p.Path(settings.File), "the settings", 0o666, func(old string) (_ string, err error) {
		if p.Uninstall {
			chosen := strings.NewReplacer("  "+soloSetting+"\n", "", "  "+firstApproval+"\n", "").Replace(old)
			if old == "" || strings.TrimSuffix(chosen, "approval:\n") == text {
				return "", nil
			}
			p.note("Kept %s, which holds choices of your own.", settings.File)
			return old, nil
		}
		text = cmp.Or(old, text)
		if p.Solo && !p.Settings.Approval.AllowAuthor {
			text, err = setApproval(text, soloSetting)
		}
		if err == nil && p.Approvers != nil && !slices.Equal(p.Approvers, p.Settings.Approval.Approvers) {
			text, err = setApproval(text, `approvers: ["`+strings.Join(p.Approvers, `", "`)+`"]`)
		}
		return text, err
	})
}

// setApproval appends a line "key: value" to the section approval where it can, since encoding the file again loses its layout.
func setApproval(text, line string) (string, error) {
	for _, more := range []string{"  " + line, "approval:\n  " + line} {
		appended := strings.TrimSuffix(text, "\n") + "\n" + more + "\n"
		if _, err := settings.Parse([]byte(appended)); err == nil {
			return appended, nil
		}
	}
	var doc, setting yaml.Node
	if err := errors.Join(yaml.Unmarshal([]byte(text), &doc), yaml.Unmarshal([]byte(line), &setting)); err != nil {
		return "", err
	}
	node, pair := doc.Content[0], setting.Content[0].Content
	for _, key := range []string{"approval", pair[0].Value} {
		node.Kind, node.Tag = yaml.MappingNode, ""
		i := 0
		for i < len(node.Content) && node.Content[i].Value != key {
			i += 2
		}
		if i == len(node.Content) {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{})
		}
		node = node.Content[i+1]
	}
	pair[1].LineComment = node.LineComment
	*node = *pair[1]
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(&doc)
	return out.String(), err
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
