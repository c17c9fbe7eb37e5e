package analyzer

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A Role is the part that a Ginkgo function plays in the tree of specs.
type Role uint8

// The roles. The zero Role belongs to every other function.
const (
	Container    Role = iota + 1
	Table             // its body is a spec, once for each Entry
	SubtreeTable      // its body is a container, once for each Entry
	Leaf
	Entry
	Before
	JustBefore
	After
)

var ginkgoRoles = map[string]Role{
	"Describe": Container, "Context": Container, "When": Container,
	"DescribeTable": Table, "DescribeTableSubtree": SubtreeTable,
	"It": Leaf, "Specify": Leaf, "Entry": Entry,
	"BeforeEach": Before, "BeforeAll": Before, "JustBeforeEach": JustBefore,
	"AfterEach": After, "AfterAll": After, "JustAfterEach": After,
}

// A GinkgoNode says what a function of Ginkgo declares.
type GinkgoNode struct {
	Role             Role
	Focused, Pending bool
}

// Ginkgo classifies one of Ginkgo's functions by name.
func Ginkgo(name string) GinkgoNode {
	if role, ok := ginkgoRoles[name]; ok {
		return GinkgoNode{Role: role}
	}
	if name == "" || !strings.Contains("FPX", name[:1]) || ginkgoRoles[name[1:]] == 0 {
		return GinkgoNode{}
	}
	return GinkgoNode{Role: ginkgoRoles[name[1:]], Focused: name[0] == 'F', Pending: name[0] != 'F'}
}

// IsGinkgo reports whether an import path is Ginkgo's, in any version, or one of its DSL packages.
func IsGinkgo(path string) bool { return strings.HasPrefix(path+"/", "github.com/onsi/ginkgo/") }

func (f *File) ginkgoRole(fun ast.Expr) Role {
	switch fun := fun.(type) {
	case *ast.Ident:
		if slices.ContainsFunc(f.DotImports, IsGinkgo) {
			return Ginkgo(fun.Name).Role
		}
	case *ast.SelectorExpr:
		if pkg, ok := fun.X.(*ast.Ident); ok && IsGinkgo(f.Imports[pkg.Name]) {
			return Ginkgo(fun.Sel.Name).Role
		}
	}
	return 0
}

func (f *File) findSpecs(root ast.Node, containers []string) {
	ast.Inspect(root, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) == 0 {
			return true
		}
		role := f.ginkgoRole(call.Fun)
		if role == 0 || role > Entry {
			return true
		}
		text, err := strconv.Unquote(types.ExprString(call.Args[0]))
		if err != nil {
			text = types.ExprString(call.Args[0])
		}
		names := append(slices.Clip(containers), text)
		if role == Leaf || role == Entry {
			f.Tests = append(f.Tests, &Test{Source: Source{f, call}, Name: strings.Join(names, " "), Kind: Spec})
			return false
		}
		for _, arg := range call.Args[1:] {
			f.findSpecs(arg, names)
		}
		return false
	})
}
