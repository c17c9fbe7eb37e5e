package judge

import (
	"fmt"
	"path"
	"strings"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/term"
	"github.com/testguard/testguard/internal/compare/prove"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
)

// compareReach reports a test that is now in a place where it runs less often:
// behind a build constraint, in a suite that nothing runs, or in a module of its own.
func (c *comparison) compareReach(b, h *unit) {
	b, h = b.root(), h.root()
	if b.Kind == "" || c.reached[[2]*unit{b, h}] {
		return
	}
	c.reached[[2]*unit{b, h}] = true
	old, current := b.Decl.File, h.Decl.File
	l := loss{rule: finding.TestDisabled, unit: b, at: fileStart(current)}
	switch moved := b.dir != h.dir; {
	case !current.Constraint.Covers(old.Constraint) && !c.othersCover(b, h):
		l.before, l.after, l.message = buildLine(old), buildLine(current), b.Name+" is left out of more builds"
	case moved && c.leftBehind(b, h) != "":
		l.rule, l.at, l.before, l.after = finding.TestRemoved, h.At, old.Path, current.Path
		l.message = fmt.Sprintf("%s moved, and now tests another package's %s", b.Name, c.leftBehind(b, h))
	case moved && c.cutOff(b.dir, h.dir):
		l.before, l.after, l.message = old.Path, current.Path, b.Name+" moved out of the reach of go test ./..."
	case moved || b.Kind != h.Kind || b.Decl.Recv != h.Decl.Recv:
		suite := c.head.unrun(h)
		if suite == "" || c.base.unrun(b) != "" {
			return
		}
		l.at, l.before, l.after, l.message = h.At, heading(b), heading(h), b.Name+" moved, and nothing runs "+suite+" there"
	default:
		return
	}
	c.lose(l)
}

// leftBehind returns a function that a test checked in its old package, which stays there while the test calls a namesake in its new one.
func (c *comparison) leftBehind(b, h *unit) string {
	for part := range b.all() {
		for _, i := range part.items {
			call := prove.CallOf(i.Subject)
			if call == nil || call.Args[0].Op != term.Name || call.Args[0].Pkg != "" {
				continue
			}
			name := call.Args[0].Name
			if c.head.Library(h.Decl.File, "", name) != nil && c.head.Library(b.Decl.File, "", name) != nil && c.base.Library(h.Decl.File, "", name) != nil {
				return name
			}
		}
	}
	return ""
}

// othersCover reports whether a test was split into versions for several builds, which together leave none out.
func (c *comparison) othersCover(b, h *unit) bool {
	together := h.Decl.File.Constraint
	for _, other := range c.head.roots {
		if other != h && other.dir == h.dir && other.Name == h.Name && len(other.items) > 0 {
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
	old, current := c.base.Module(from), c.head.Module(to)
	if old.Root == "" || old.Hides(from) {
		return false
	}
	nested := current.Root != old.Root && (old.Root == "." || strings.HasPrefix(current.Root, old.Root+"/")) && c.head.Module(old.Root).Root == old.Root
	// A module that had tests of its own before is run by something already.
	established := c.base.Module(current.Root).Root == current.Root && !c.base.TestsBelow(current.Root, func(string) bool { return false })
	return current.Hides(to) || nested && !established
}

// compareModules finds a go.mod that takes tests out of ./... without touching them.
func (c *comparison) compareModules() {
	for _, f := range c.change.Files {
		if path.Base(f.Path) != "go.mod" || f.Head.Kind != change.Regular || !analyzer.IsVisible(f.Path) {
			continue
		}
		root := path.Dir(f.Path)
		if f.Base.Exists() && !c.head.Module(root).HasIgnores() {
			continue
		}
		var dirs []string
		c.base.TestsBelow(root, func(dir string) bool {
			if c.head.Module(dir).Root == root && c.cutOff(dir, dir) && len(c.head.TestFiles(dir)) > 0 {
				dirs = append(dirs, dir)
			}
			return true
		})
		if len(dirs) > 0 {
			c.lose(loss{rule: finding.TestDisabled, path: f.Path, line: 1, before: strings.Join(dirs, "\n"),
				message: "this go.mod takes the tests of " + plural(len(dirs), "folder") + " out of the reach of go test ./..."})
		}
	}
}
