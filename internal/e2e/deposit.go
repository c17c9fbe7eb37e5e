package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/change"
	"github.com/testguard/testguard/internal/settings"
)

// marker, in a test's comment, ties the test to a story before it is deposited.
const marker = "//guard:story"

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
	if identifier(story) == "" || len(story) > 100 || strings.TrimSpace(story) != story || strings.ContainsFunc(story, func(r rune) bool { return !unicode.IsPrint(r) }) {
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
	return slices.DeleteFunc(slices.Clone(deposits), func(d Deposit) bool { return d.Story != story })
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

func marked(file *analyzer.File) Deposits {
	if file == nil || !bytes.Contains(file.Src, []byte(marker)) {
		return nil
	}
	var deposits Deposits
	for _, test := range file.Tests {
		if decl, ok := test.Node.(*ast.FuncDecl); ok && decl.Doc != nil {
			for _, comment := range decl.Doc.List {
				if story, ok := strings.CutPrefix(comment.Text, marker+" "); ok {
					deposits = append(deposits, Deposit{strings.TrimSpace(story), path.Dir(file.Path), test.Name})
				}
			}
		}
	}
	return deposits
}

// Marked returns the tests that name their story in a comment.
func (s Suite) Marked() Deposits {
	var deposits Deposits
	for _, file := range s.files {
		deposits = append(deposits, marked(file)...)
	}
	return deposits
}

// TestsFor returns the tests that are marked with story, or else the unmarked
// ones that have it in their own name or as that of their file.
func (s Suite) TestsFor(story string) Deposits {
	all := s.Marked()
	found := all.of(story)
	if len(found) > 0 {
		return found
	}
	skeleton, _ := s.Convention().Skeleton(story)
	// US-1 is in TestUS1Login and in TestE2E_US_1, but not in TestUS12.
	named := regexp.MustCompile(`(^Test|E2E|Integration|_)(?i:` + strings.Join(words(story), "_?") + `)($|_\D|\p{Lu})`)
	for _, file := range s.files {
		for _, test := range file.Tests {
			if test.Kind == analyzer.Function && (file.Path == skeleton || named.MatchString(test.Name)) && !slices.Contains(all.Tests(), test.Name) {
				found = append(found, Deposit{story, path.Dir(file.Path), test.Name})
			}
		}
	}
	return found
}

// Checks reports whether test, with the helpers beside it, holds a check that can fail.
func Checks(root string, test *analyzer.Test) bool {
	files := FilesIn(root, path.Dir(test.File.Path))
	for _, file := range files {
		for _, d := range file.Decls {
			if d.Test == nil || d.Test.Name != test.Name {
				continue
			}
			for _, top := range check.Expand(d, check.Link(files)) {
				for c := range top.All() {
					if c.Truncated || slices.ContainsFunc(c.Checks, func(k *check.Check) bool {
						return k.Relation != term.Anything && check.Never(k.Conditions) == nil
					}) {
						return true
					}
				}
			}
		}
	}
	return false
}

// Tags returns have, with the build tags that test's file needs beside them.
func Tags(test *analyzer.Test, have []string) []string {
	constraint := test.File.Constraint
	allows := func(tags []string) bool {
		return constraint.Allows(analyzer.Build{OS: runtime.GOOS, Arch: runtime.GOARCH, Tags: tags})
	}
	named := constraint.Tags()
	for subset := range 1 << min(len(named), 10) {
		tags := slices.Clone(have)
		for i, tag := range named {
			if subset>>i&1 == 1 {
				tags = append(tags, tag)
			}
		}
		if allows(tags) {
			return tags
		}
	}
	return have
}
