package e2e

import (
	"bytes"
	"go/ast"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

// A Suite is a project's test files above the unit layer.
type Suite struct {
	root     string
	settings settings.E2E
	modules  []string
	files    []*analyzer.File
}

// Scan finds the suite among the files of a tree that lies at root.
func Scan(root string, s settings.E2E, modules []string, entries []change.Entry) Suite {
	suite := Suite{root: root, settings: s, modules: modules}
	for _, e := range entries {
		if !analyzer.IsTestFile(e.Path) {
			continue
		}
		if file := parse(root, e.Path); file != nil && LayerOf(s, e.Path, file) > Unit {
			suite.files = append(suite.files, file)
		}
	}
	return suite
}

// marker, in a test's comment, ties the test to a story before it is deposited.
const marker = "//guard:story"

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
			isNamed := file.Path == skeleton || named.MatchString(test.Name)
			if test.Kind == analyzer.Function && isNamed && !slices.Contains(all.Tests(), test.Name) {
				found = append(found, Deposit{story, path.Dir(file.Path), test.Name})
			}
		}
	}
	return found
}
