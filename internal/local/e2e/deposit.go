// Package e2e knows a project's end-to-end tests: where they go, and which
// story each deposited one stands for.
package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/sets"
	"github.com/testguard/testguard/internal/settings"
)

// A Deposit is one test that stands for a story.
type Deposit struct {
	Story string `yaml:"story"`
	Dir   string `yaml:"dir"`
	Test  string `yaml:"test"`
}

// Deposits are kept in a file of their own, so that a deleted test is missed.
type Deposits []Deposit

// CheckStory rejects a name that cannot become that of a test.
func CheckStory(story string) error {
	isOneLine := strings.TrimSpace(story) == story && !strings.ContainsFunc(story, func(r rune) bool { return !unicode.IsPrint(r) })
	if identifier(story) == "" || len(story) > 100 || !isOneLine {
		return fmt.Errorf("%.40q cannot name a story: use one line of at most 100 bytes with a letter or digit, such as US-12", story)
	}
	return nil
}

// Read returns the deposits of the tree at root.
func Read(root string) (Deposits, error) {
	data, err := os.ReadFile(filepath.Join(root, settings.DepositsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var deposits Deposits
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&deposits); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s must be a list of {story, dir, test}: %w", settings.DepositsFile, err)
	}
	for i, d := range deposits {
		if d.Story == "" || d.Test == "" || !filepath.IsLocal(d.Dir) {
			return nil, fmt.Errorf("%s: entry %d needs a story, a test, and a dir inside the repository", settings.DepositsFile, i+1)
		}
		deposits[i].Dir = path.Clean(d.Dir)
	}
	return deposits, nil
}

// Text returns the file's content, with one deposit on each line.
func (deposits Deposits) Text() []byte {
	text := []byte("# guard e2e requires each of these tests to pass. guard e2e deposit writes this file.\n")
	for _, d := range deposits {
		text = fmt.Appendf(text, "- {story: %q, dir: %q, test: %s}\n", d.Story, d.Dir, d.Test)
	}
	return text
}

// With returns the deposits, with more in place of those for its story.
func (deposits Deposits) With(more Deposits) Deposits {
	kept := slices.DeleteFunc(slices.Clone(deposits), func(d Deposit) bool { return d.Story == more[0].Story && !slices.Contains(more, d) })
	return kept.Union(more)
}

// Union adds those of more that are new.
func (deposits Deposits) Union(more Deposits) Deposits {
	return slices.Concat(deposits, slices.DeleteFunc(slices.Clone(more), func(d Deposit) bool { return slices.Contains(deposits, d) }))
}

// Tests returns the names of the tests.
func (deposits Deposits) Tests() []string {
	var names []string
	for _, d := range deposits {
		names = append(names, d.Test)
	}
	return names
}

func (deposits Deposits) of(story string) Deposits {
	return sets.Where(deposits, func(d Deposit) bool { return d.Story == story })
}

// Pending returns the changed files that hold a test for a story that is not deposited yet.
func (deposits Deposits) Pending(root string, changes []change.File) []string {
	var names []string
	for _, f := range changes {
		if analyzer.IsTestFile(f.Path) && slices.ContainsFunc(marked(parse(root, f.Path)), func(d Deposit) bool { return len(deposits.of(d.Story)) == 0 }) {
			names = append(names, f.Path)
		}
	}
	return names
}
