package census

import (
	"cmp"
	"go/ast"
	"go/build"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/quality"
)

// A survey holds the counts and reasons of a folder's tests, by their syntax.
// It takes the whole folder, since one file may declare the specs that another registers.
type survey struct {
	tests    map[ast.Node]Test
	focused  map[ast.Node]bool
	hasFocus bool
}

func newSurvey(model *check.Model, dir string, withChecks bool) survey {
	s := survey{tests: map[ast.Node]Test{}, focused: map[ast.Node]bool{}}
	whyIdle := quality.WhyIdle(quality.FolderOf(model))
	for root := range model.Roots() {
		s.add(root, whyIdle(root))
		if test := s.tests[root.At.Node]; withChecks {
			test.Runs = append(test.Runs, listCase(dir, root))
			s.tests[root.At.Node] = test
		}
	}
	return s
}

func (s *survey) add(root *check.Case, whyIdle string) {
	// A spec in a loop or a shared function is added once for each use.
	test := s.tests[root.At.Node]
	for c := range root.All() {
		if len(c.Children) == 0 {
			test.Cases++
		}
		for _, one := range c.Checks {
			if !one.Incidental {
				test.Checks++
			}
		}
	}
	test.NotRun, test.Truncated = whyIdle, root.Truncated
	if skip := quality.AlwaysSkipped(root); skip != nil {
		test.NotRun = cmp.Or(whyIdle, "always skipped by "+firstLine(skip.At))
	} else if i := slices.IndexFunc(root.Conditions, func(c *check.Condition) bool { return c.Kind == check.Skip }); i >= 0 {
		test.MaySkip = firstLine(root.Conditions[i].At)
	}
	s.tests[root.At.Node], s.focused[root.At.Node], s.hasFocus = test, root.Focused, s.hasFocus || root.Focused
}

func firstLine(source analyzer.Source) string {
	line, _, _ := strings.Cut(source.Text(), "\n")
	return line
}

const needsBuild = "built only with "

func (s survey) describe(found *analyzer.Test) Test {
	test := s.tests[found.Node]
	test.Name, test.Kind, test.Line = found.Name, found.Kind, found.Line()
	switch constraint := found.File.Constraint; {
	case !constraint.Allows(plainBuild()):
		test.NotRun = needsBuild + constraint.String()
	case found.Kind == analyzer.Spec && s.hasFocus && !s.focused[found.Node]:
		test.NotRun = cmp.Or(test.NotRun, "another spec is focused")
	}
	return test
}

// plainBuild is that of go test with no flags.
func plainBuild() analyzer.Build {
	tags := append([]string{build.Default.Compiler}, build.Default.ToolTags...)
	if build.Default.CgoEnabled {
		tags = append(tags, "cgo")
	}
	return analyzer.Build{OS: build.Default.GOOS, Arch: build.Default.GOARCH, Tags: tags}
}
