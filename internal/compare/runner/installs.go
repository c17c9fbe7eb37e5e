package runner

import (
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare/runner/ci"
)

// Package managers. What a system's packages hold is the hardest to tell.
var (
	systemInstallers = []string{"apt", "apt-get", "apk", "yum", "dnf", "brew", "choco", "snap"}
	otherInstallers  = []string{"go", "pip", "pip3", "pipx", "python", "python3", "npm", "yarn", "pnpm", "gem", "cargo", "conda"}
)

// installs returns the names of the packages, programs or servers that a step brings.
func installs(s *ci.Step) (tools []string) {
	for _, name := range packagesIn(s.Words) {
		if scope, ok := strings.CutPrefix(name, "@"); ok { // of npm, as in @redocly/cli
			name = strings.Replace(scope, "/", "-", 1)
		}
		name = majorVersion().ReplaceAllString(name, "@")
		name = name[:strings.IndexAny(name+"@", "@=:")] // where its version starts
		tool := strings.ToLower(path.Base(name))
		isName := len(tool) > 1 && tool[0] != '-' && tool[0] != '.'
		if isName && tool != "go" && !ci.IsUnresolved(name) {
			tools = append(tools, tool)
		}
	}
	return tools
}

// packagesIn returns the words of a step that say what it installs or starts, with their versions and paths.
func packagesIn(words []string) (names []string) {
	if words[0] == "sudo" {
		words = only(operandsOf(words[1:]), func(word string) bool { return !strings.Contains(word, "=") })
	}
	if len(words) < 2 {
		return nil
	}
	verb := slices.IndexFunc(words, func(word string) bool { return word == "install" || word == "add" || word == "i" })
	isDetached := slices.Contains(words, "-d") || slices.Contains(words, "--detach")
	switch program := path.Base(words[0]); {
	case verb > 0 && (slices.Contains(systemInstallers, program) || slices.Contains(otherInstallers, program)):
		names = words[verb+1:]
	case program == "service:":
		names = words[1:2]
	case program == "docker" && words[1] == "run" && isDetached:
		names = words[len(words)-1:]
	case strings.HasPrefix(program, "docker") && slices.Contains(words, "up"):
		names = words[slices.Index(words, "up")+1:]
	case program == "curl" || program == "wget":
		for _, word := range words {
			if strings.Contains(word, "/bin/") && !strings.Contains(word, "://") {
				names = append(names, word)
			} else if _, rest, ok := strings.Cut(word, "github.com/"); ok && strings.Contains(rest, "/releases/") {
				names = append(names, strings.Split(rest, "/")[1])
			} else if strings.Contains(word, "://") {
				names = append(names, ci.SplitAt(path.Base(word)+"-?", "-_.")[0])
			}
		}
	case program == "uses:":
		names = []string{strings.Trim(actionAffixes().ReplaceAllString(path.Base(words[1]), ""), "-")}
		if names[0] == path.Base(words[1]) { // its name does not say that it installs
			names = nil
		}
		for _, input := range words[2:] {
			if key, value, _ := strings.Cut(input, "="); key == "packages" || key == "tool" {
				names = append(names, ci.SplitAt(value, ", \t\r\n")...)
			}
		}
	}
	return names
}

var (
	actionAffixes = ci.LazyRegexp(`(?i)(^|-)(setup|install|installer|github-action|actions?)\b`)
	majorVersion  = ci.LazyRegexp(`/v\d+(@|$)`)
)
