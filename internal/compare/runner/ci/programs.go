package ci

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// What is known of a program by its name.

var (
	// inert commands do not run their arguments.
	inert = strings.Fields(": true false echo printf cat grep sed awk git gh cp mv rm mkdir chmod ls test [ which type curl tar apt-get apk brew npm yarn pnpm")
	// wrappers run the rest of their arguments.
	wrappers = strings.Fields("env time timeout sudo nice exec command xargs xvfb-run retry travis_retry stdbuf docker podman docker-compose nix nix-shell mise devbox")
	// taskRunners run what a file says that is not read from here.
	taskRunners = strings.Fields("mage task just bazel bazelisk earthly dagger docker docker-compose podman python python3 pwsh")
)

func isShell(word string) bool {
	return isAny(path.Base(word), "sh", "bash", "zsh", "dash", "ash")
}

// mentionsTests goes by whole words: "latest" and "testnet" say nothing.
func mentionsTests(text string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if isAny(word, "test", "tests", "gotest", "gotestsum", "ginkgo", "unittest", "unittests") {
			return true
		}
	}
	return false
}

// namesGuard recognises guard's repository, wherever it is hosted.
func namesGuard(source string) bool {
	return slices.Contains(SplitAt(source, "/ ."), "testguard")
}
