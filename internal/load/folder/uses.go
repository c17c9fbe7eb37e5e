package folder

import (
	"bytes"
	"go/ast"
	"slices"
	"strings"

	"github.com/testguard/testguard/analyzer"
)

// Uses implements quality.WholeFolder. A file that cannot be read may hold a use.
func (c *Code) Uses(name string) bool {
	return slices.ContainsFunc(c.folder.Files, func(file string) bool {
		if analyzer.IsTestFile(file) {
			return false
		}
		source, err := c.folder.read(file)
		if err == nil && !bytes.Contains(source, []byte(name)) {
			return false
		}
		parsed, err := c.File(file)
		return err != nil || refersTo(parsed, name)
	})
}

func refersTo(file *analyzer.File, name string) bool {
	for _, d := range file.Decls {
		if fn := d.Func(); fn != nil && fn.Recv == nil && fn.Name.Name == name {
			continue
		}
		for n := range ast.Preorder(d.Node) {
			if id, ok := n.(*ast.Ident); ok && id.Name == name {
				return true
			}
		}
	}
	source := string(file.Src)
	return strings.Contains(source, "//export "+name) || strings.Contains(source, "//go:linkname "+name)
}
