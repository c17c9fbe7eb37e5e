package templates

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"
)

// A Source is where CI builds guard from.
type Source struct {
	URL string // of a git repository; or, as in ./tools/guard, a folder of the project's own
	Rev string // a branch, a tag or a full commit id; empty for a folder
	// Secret means that GitHub's jobs fetch it with the secret GUARD_SOURCE_TOKEN. GitLab's do whenever that variable is set.
	Secret bool
}

// DefaultSource is the one that the files name.
var DefaultSource = Source{URL: "https://github.com/testguard/testguard", Rev: "main"}

// IsFolder reports whether guard's source is in the project itself.
func (s Source) IsFolder() bool { return strings.HasPrefix(s.URL, "./") }

// String returns s as guard init --from takes it.
func (s Source) String() string { return strings.TrimSuffix(s.URL+"@"+s.Rev, "@") }

// OnGitHub returns OWNER/NAME if s is a repository on github.com, or "".
func (s Source) OnGitHub() string {
	if m := regexp.MustCompile(`^(?:https://|ssh://git@|git@)?github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?$`).FindStringSubmatch(s.URL); m != nil {
		return m[1]
	}
	return ""
}

// Address returns the URL as a job fetches it. No job has a key for github.com.
func (s Source) Address() string {
	if name := s.OnGitHub(); name != "" {
		return "https://github.com/" + name
	}
	return s.URL
}

// IsAction reports whether GitHub's jobs use s as an action, which takes no secret.
func (s Source) IsAction() bool { return s.OnGitHub() != "" && !s.Secret }

// install fills a piece of the folder install with the others that s needs.
func (s Source) install(name string, more map[string]string) string {
	kind := "commit"
	if s.IsFolder() {
		kind = "folder"
	}
	pieces := map[string]string{"CONNECT": "connect", "FIND": "find-" + kind, "KEY": "key", "FETCH": "fetch-" + kind, "BUILD": "build"}
	var b strings.Builder
	for line := range strings.Lines(file("install/" + name)) {
		slot := strings.TrimSpace(line)
		if text, ok := more[slot]; ok {
			line = indent(text, strings.Index(line, slot))
		} else if piece, ok := pieces[slot]; ok {
			line = indent(file("install/"+piece+".sh"), strings.Index(line, slot))
		}
		b.WriteString(line)
	}
	return b.String()
}

const (
	namedURL     = "url=$GUARD_SOURCE\n"
	targetBranch = "${{ github.base_ref || github.event.merge_group.base_ref || github.ref }}"
	ownURL       = "url=$(git remote get-url origin)\n"
)

// gitLabScript returns the shell commands that put guard on the PATH.
func (s Source) gitLabScript() string {
	rev, url := quote(s.Rev), namedURL
	if s.IsFolder() {
		rev = `"${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"`
		url = ownURL + "# A fork's branch of the same name is not the target.\n" +
			`[ "${CI_MERGE_REQUEST_PROJECT_ID:-$CI_PROJECT_ID}" = "$CI_PROJECT_ID" ] || url=$CI_MERGE_REQUEST_PROJECT_URL.git` + "\n"
	}
	return "export GUARD_SOURCE=" + quote(s.Address()) + " GUARD_REV=" + rev + "\n" + url + s.install("gitlab.sh", nil)
}

// gitHubEnv returns what a workflow says of its source, for all its jobs.
func (s Source) gitHubEnv() string {
	rev := scalar(s.Rev)
	switch {
	case s.IsAction():
		return ""
	case s.IsFolder():
		rev = targetBranch
	}
	return "\nenv:\n  GUARD_SOURCE: " + scalar(s.Address()) + "\n  GUARD_REV: " + rev + "\n"
}

// gitHubSteps returns a job's steps that get guard and run it, with arguments separated by spaces.
func (s Source) gitHubSteps(args string) string {
	runsTests := args == "verify" || args == "e2e"
	// setup-go turns this off, and another module of the project may ask for a newer Go.
	toolchain := only(runsTests, "  GOTOOLCHAIN: auto\n")
	if s.IsAction() {
		step := fmt.Sprintf("- uses: %s@%s\n", s.OnGitHub(), s.Rev) +
			only(!strings.HasSuffix(s.OnGitHub(), "/testguard"), "  id: testguard # by which guard knows a copy with another name\n") +
			only(args != "", "  with:\n    args: "+args+"\n") + only(runsTests, indent("env:\n"+toolchain, 2))
		return indent(step, 6)
	}
	url, token := namedURL, only(s.Secret, "GUARD_SOURCE_TOKEN: ${{ secrets.GUARD_SOURCE_TOKEN }}\n")
	if s.IsFolder() {
		url, token = ownURL, "GUARD_SOURCE_TOKEN: ${{ github.token }}\n"
	}
	return indent(s.install("github.yml", map[string]string{
		"URL": url, "TOKEN": only(token != "", "env:\n  "+token), "TOKEN_VARIABLE": token,
		"SAVE": only(!runsTests, file("install/github-save.yml")),
		"RUN": "run: '" + strings.TrimSpace(`"$RUNNER_TEMP/guard/bin/guard" `+args) + "'\n" +
			"env:\n  GITHUB_TOKEN: ${{ github.token }}\n" + toolchain,
	}), 6)
}

func only(wanted bool, text string) string {
	if wanted {
		return text
	}
	return ""
}

func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // It fails only on a NUL, which no argument can hold.
	return quoted
}

// scalar returns text as YAML that stays this very string, on one line.
func scalar(text string) string {
	if plain, _ := yaml.Marshal(text); string(plain) == text+"\n" {
		return text
	}
	return strconv.Quote(text)
}

func indent(lines string, spaces int) string {
	var b strings.Builder
	for line := range strings.Lines(lines) {
		b.WriteString(strings.Repeat(" ", spaces) + line)
	}
	return b.String()
}
