package analyzer

import (
	"go/ast"
	"go/build/constraint"
	"path/filepath"
	"slices"
	"strings"
)

var (
	systems       = strings.Fields("aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows zos")
	notUnix       = strings.Fields("js nacl plan9 wasip1 windows zos")
	alsoCountsAs  = map[string]string{"android": "linux", "ios": "darwin", "illumos": "solaris"}
	architectures = strings.Fields(`386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le
		mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm`)
)

// A Constraint says in which builds a file is compiled, by its name and its
// build lines together. The zero Constraint allows every build.
type Constraint struct {
	expr constraint.Expr
}

func constraintOf(name string, syntax *ast.File) Constraint {
	var goBuild, plusBuild Constraint
	for _, group := range syntax.Comments {
		if group.Pos() > syntax.Package {
			break
		}
		for _, comment := range group.List {
			expr, err := constraint.Parse(comment.Text)
			switch {
			case err != nil:
			case constraint.IsGoBuild(comment.Text):
				goBuild.and(expr)
			case group != syntax.Doc: // the old form needs a blank line after it
				plusBuild.and(expr)
			}
		}
	}
	if goBuild.expr == nil {
		goBuild = plusBuild
	}
	for _, tag := range nameTags(name) {
		goBuild.and(&constraint.TagExpr{Tag: tag})
	}
	return goBuild
}

func nameTags(name string) (tags []string) {
	stem, _, _ := strings.Cut(filepath.Base(name), ".")
	words := strings.Split(strings.TrimSuffix(stem, "_test"), "_")[1:]
	for _, known := range [][]string{architectures, systems} {
		if last := len(words) - 1; last >= 0 && slices.Contains(known, words[last]) {
			tags, words = append([]string{words[last]}, tags...), words[:last]
		}
	}
	return tags
}

func (c *Constraint) and(expr constraint.Expr) {
	if c.expr != nil {
		expr = &constraint.AndExpr{X: c.expr, Y: expr}
	}
	c.expr = expr
}

// Or returns the constraint that allows what either allows.
func (c Constraint) Or(other Constraint) Constraint {
	if c.expr == nil || other.expr == nil {
		return Constraint{}
	}
	return Constraint{&constraint.OrExpr{X: c.expr, Y: other.expr}}
}

// String returns the constraint as on a //go:build line, or "".
func (c Constraint) String() string {
	if c.expr == nil {
		return ""
	}
	return c.expr.String()
}

// A Build is a platform and the tags given to the go tool. Its Go is taken to
// be new enough for every version tag.
type Build struct {
	OS, Arch string
	Tags     []string
}

// Allows reports whether the file is compiled in b.
func (c Constraint) Allows(b Build) bool {
	return c.expr == nil || c.expr.Eval(func(tag string) bool {
		return tag == b.OS || tag == b.Arch || tag == alsoCountsAs[b.OS] || slices.Contains(b.Tags, tag) ||
			tag == "unix" && !slices.Contains(notUnix, b.OS) || strings.HasPrefix(tag, "go1.")
	})
}

// Tags returns the tags that the constraint names, but for platforms and Go versions.
func (c Constraint) Tags() (tags []string) {
	if c.expr != nil {
		c.expr.Eval(func(tag string) bool { // Eval visits every tag
			if tag != "unix" && !strings.HasPrefix(tag, "go1.") && !slices.Contains(slices.Concat(systems, architectures, tags), tag) {
				tags = append(tags, tag)
			}
			return false
		})
	}
	return tags
}

// maxTags bounds the search in Covers, which doubles with each tag.
const maxTags = 8

// Covers reports whether c allows every build that other allows.
func (c Constraint) Covers(other Constraint) bool {
	if c.expr == nil || c.String() == other.String() {
		return true
	}
	tags := slices.Compact(slices.Sorted(slices.Values(append(c.Tags(), other.Tags()...))))
	if len(tags) > maxTags {
		return false
	}
	for set := range 1 << len(tags) {
		var b Build
		for i, tag := range tags {
			if set>>i&1 == 1 {
				b.Tags = append(b.Tags, tag)
			}
		}
		for _, b.OS = range systems {
			for _, b.Arch = range architectures {
				if other.Allows(b) && !c.Allows(b) {
					return false
				}
			}
		}
	}
	return true
}
