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
func IsGinkgo(path string) bool {
	rest, ok := strings.CutPrefix(Repository(path), "ginkgo")
	return ok && path != "ginkgo" && (rest == "" || rest[0] == '/')
}

// GinkgoCall classifies n if it declares a container or a spec.
func (f *File) GinkgoCall(n ast.Node) GinkgoNode {
	call, ok := n.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 {
		return GinkgoNode{}
	}
	ours := slices.ContainsFunc(f.DotImports, IsGinkgo)
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		pkg, _ := selector.X.(*ast.Ident)
		ours = pkg != nil && IsGinkgo(f.Imports[pkg.Name])
	}
	if node := Ginkgo(TypeName(call.Fun)); ours && node.Role <= Entry {
		return node
	}
	return GinkgoNode{}
}

func (f *File) findSpecs(root ast.Node, containers []string) {
	ast.Inspect(root, func(n ast.Node) bool {
		role := f.GinkgoCall(n).Role
		if role == 0 {
			return true
		}
		call := n.(*ast.CallExpr)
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
