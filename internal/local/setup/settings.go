package setup

import (
	"bytes"
	"cmp"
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

const soloSetting = "  allow-author: true # a sole maintainer has nobody else to ask\n"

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
	text += "approval:\n  trust-label: false # where nothing shows who added the plain label, ask for the digest label\n"
	p.edit(p.Path(settings.File), "the settings", 0o666, func(old string) (string, error) {
		switch {
		case p.Uninstall && strings.TrimSuffix(old, soloSetting) == text:
			return "", nil
		case p.Uninstall && old != "":
			p.note("Kept %s, which holds choices of your own.", settings.File)
		case p.Uninstall:
		case p.Solo && !p.Settings.Approval.AllowAuthor:
			return allowAuthor(cmp.Or(old, text))
		case old == "":
			return text, nil
		}
		return old, nil
	})
}

// allowAuthor appends the setting where it can, since encoding the file again loses its layout.
func allowAuthor(text string) (string, error) {
	for _, more := range []string{soloSetting, "approval:\n" + soloSetting} {
		appended := strings.TrimSuffix(text, "\n") + "\n" + more
		if s, err := settings.Parse([]byte(appended)); err == nil && s.Approval.AllowAuthor {
			return appended, nil
		}
	}
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		return "", err
	}
	node := doc.Content[0]
	for _, key := range []string{"approval", "allow-author"} {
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
	*node = yaml.Node{Kind: yaml.ScalarNode, Value: "true", LineComment: node.LineComment}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(&doc)
	return out.String(), err
}

// ciTags returns the build tags of the project's ordinary test run: the
// commonest among its broadest commands, and the fewest on a tie.
func ciTags(runners ci.Runners) string {
	commands := slices.DeleteFunc(runners.Of(ci.GoTest), func(c ci.Command) bool { return c.Flags.Idle != "" || c.Flags.Run != "" })
	for _, better := range []func(ci.Command) bool{
		func(c ci.Command) bool { return c.Entry.Kind == ci.Job && c.When >= ci.Sometimes },
		func(c ci.Command) bool { return c.Entry.Name == "test" },
		func(c ci.Command) bool {
			return slices.ContainsFunc(c.Flags.Packages, func(p ci.Packages) bool { return p.Deep && p.Path == "." })
		},
	} {
		if slices.ContainsFunc(commands, better) {
			commands = slices.DeleteFunc(commands, func(c ci.Command) bool { return !better(c) })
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
