// Testcount lists the tests in Go packages, finds those that never run or
// cannot fail, and serves go vet as a vettool.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/testguard/testguard/internal/folder"
)

func main() {
	root := listCommand()
	root.SetArgs(withGoFlags(os.Args[1:]))
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "testcount:", err)
		os.Exit(2)
	}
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
		return "", nil, errors.Join(errors.New("cannot tell the current folder"), err)
	}
	folders, err := folder.Match(dir, patterns)
	return dir, folders, err
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
