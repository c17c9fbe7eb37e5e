// Testcount lists the tests in Go packages, finds those that never run or
// cannot fail, and serves go vet as a vettool.
package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/lint/vettool"
	"github.com/testguard/testguard/internal/load/folder"
)

func main() {
	// Most of what is allocated is syntax, which lives only as long as its folder.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	// A few huge tables on many cores would let that grow to gigabytes. The limit is soft.
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(1 << 30)
	}
	if err := run(os.Args[1:]); errors.Is(err, errFindings) {
		os.Exit(1)
	} else if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintln(os.Stderr, "testcount:", report.Plain(line))
		}
		os.Exit(2)
	}
}

func run(args []string) error {
	if vettool.Asked(args) {
		return vettool.Run(args, os.Stdout)
	}
	root := listCommand()
	root.AddCommand(lintCommand())
	root.SetArgs(withGoFlags(args))
	return root.Execute()
}

// withGoFlags lets a long flag have one dash, as the go tool's do.
func withGoFlags(args []string) []string {
	long := regexp.MustCompile(`^-[a-z][a-z]`)
	args = slices.Clone(args)
	for i, arg := range args {
		if long.MatchString(arg) {
			args[i] = "-" + arg
		}
	}
	return args
}

// match returns the current folder, and the folders that the patterns name.
func match(patterns []string) (string, []folder.Folder, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", nil, err
	}
	folders, err := folder.Match(dir, patterns)
	return dir, folders, err
}
