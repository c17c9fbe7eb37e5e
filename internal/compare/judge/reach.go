package judge

import (
	"fmt"
	"path"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/pair"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/compare/review"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
)

// compareReach reports a test that is now in a place where it runs less often:
// behind a build constraint, in a suite that nothing runs, or in a module of its own.
func (c *comparison) compareReach(b, h *pair.Unit) {
	b, h = b.Root(), h.Root()
	if b.Kind == "" || c.reached[[2]*pair.Unit{b, h}] {
		return
	}
	c.reached[[2]*pair.Unit{b, h}] = true
	old, current := b.Decl.File, h.Decl.File
	l := review.Loss{Rule: finding.TestDisabled, Unit: b, At: review.FileStart(current)}
	switch moved := b.Dir != h.Dir; {
	case !current.Constraint.Covers(old.Constraint) && !c.othersCover(b, h):
		l.Before, l.After, l.Message = buildLine(old), buildLine(current), b.Name+" is left out of more builds"
	case moved && c.leftBehind(b, h) != "":
		l.Rule, l.At, l.Before, l.After = finding.TestRemoved, h.At, old.Path, current.Path
		l.Message = fmt.Sprintf("%s moved, and now tests another package's %s", b.Name, c.leftBehind(b, h))
	case moved && c.cutOff(b.Dir, h.Dir):
		l.Before, l.After, l.Message = old.Path, current.Path, b.Name+" moved out of the reach of go test ./..."
	case moved || b.Kind != h.Kind || b.Decl.Recv != h.Decl.Recv:
		suite := c.headSuites.unrun(h)
		if suite == "" || c.baseSuites.unrun(b) != "" {
			return
		}
		l.At, l.Before, l.After, l.Message = h.At, review.Heading(b), review.Heading(h), b.Name+" moved, and nothing runs "+suite+" there"
	default:
		return
	}
	c.review.Lose(l)
}

// leftBehind returns a function that a test checked in its old package, which stays there while the test calls a namesake in its new one.
func (c *comparison) leftBehind(b, h *pair.Unit) string {
	for part := range b.All() {
		for _, i := range part.Items {
			call := prove.CallOf(i.Subject)
			if call == nil || call.Args[0].Op != term.Name || call.Args[0].Pkg != "" {
				continue
			}
			name := call.Args[0].Name
			if c.Head.Library(h.Decl.File, "", name) != nil && c.Head.Library(b.Decl.File, "", name) != nil && c.Base.Library(h.Decl.File, "", name) != nil {
				return name
			}
		}
	}
	return ""
}

// othersCover reports whether a test was split into versions for several builds, which together leave none out.
func (c *comparison) othersCover(b, h *pair.Unit) bool {
	together := h.Decl.File.Constraint
	for _, other := range c.Head.Roots {
		if other != h && other.Dir == h.Dir && other.Name == h.Name && len(other.Items) > 0 {
			together = together.Or(other.Decl.File.Constraint)
		}
	}
	return together.Covers(b.Decl.File.Constraint)
}

func buildLine(file *analyzer.File) string {
	if file.Constraint.String() == "" {
		return ""
	}
	return "//go:build " + file.Constraint.String()
}

// cutOff reports whether tests that go test ./... reached in one folder of the base are beyond it in a folder of the head.
func (c *comparison) cutOff(from, to string) bool {
	old, current := c.Base.Module(from), c.Head.Module(to)
	if old.Root == "" || old.Hides(from) {
		return false
	}
	nested := current.Root != old.Root && (old.Root == "." || strings.HasPrefix(current.Root, old.Root+"/")) && c.Head.Module(old.Root).Root == old.Root
	// A module that had tests of its own before is run by something already.
	established := c.Base.Module(current.Root).Root == current.Root && !c.Base.TestsBelow(current.Root, func(string) bool { return false })
	return current.Hides(to) || nested && !established
}

// compareModules finds a go.mod that takes tests out of ./... without touching them.
func (c *comparison) compareModules() {
	for _, f := range c.Files() {
		if path.Base(f.Path) != "go.mod" || f.Head.Kind != change.Regular || !analyzer.IsVisible(f.Path) {
			continue
		}
		root := path.Dir(f.Path)
		if f.Base.Exists() && !c.Head.Module(root).HasIgnores() {
			continue
		}
		var dirs []string
		c.Base.TestsBelow(root, func(dir string) bool {
			if c.Head.Module(dir).Root == root && c.cutOff(dir, dir) && len(c.Head.TestFiles(dir)) > 0 {
				dirs = append(dirs, dir)
			}
			return true
		})
		if len(dirs) > 0 {
			c.review.Lose(review.Loss{Rule: finding.TestDisabled, Path: f.Path, Line: 1, Before: strings.Join(dirs, "\n"),
				Message: "this go.mod takes the tests of " + review.Plural(len(dirs), "folder") + " out of the reach of go test ./..."})
		}
	}
}
