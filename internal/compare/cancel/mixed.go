package cancel

import (
	"bytes"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/internal/load"
)

// A file of production code can hold a helper or a fake too. Only those, and what they use of the file, are test code.

// productionIn returns the declarations of such files that are test code on neither side.
func productionIn(files []*analyzer.File) map[*analyzer.Decl]bool {
	var rest, found []*analyzer.Decl
	for _, file := range files {
		if !file.IsTest() && !check.IsSupportPackage(file.Dir()) {
			rest = append(rest, file.Decls...)
		}
	}
	take := func(isTestCode func(*analyzer.Decl) bool) {
		rest = slices.DeleteFunc(rest, func(d *analyzer.Decl) bool {
			is := isTestCode(d)
			if is {
				found = append(found, d)
			}
			return is
		})
	}
	take(func(d *analyzer.Decl) bool { return check.IsHelper(d) || namesTestLibrary(d) })
	for i := 0; i < len(found); i++ {
		user := found[i]
		take(func(d *analyzer.Decl) bool {
			isUsed := d.File.Path == user.File.Path && load.Mentions(user.Bytes(), d.Names...)
			return isUsed || d.Key() == user.Key() || d.Recv == user.Key() && namesTestLibrary(user)
		})
	}
	production := map[*analyzer.Decl]bool{}
	for _, d := range rest {
		production[d] = true
	}
	return production
}

func namesTestLibrary(d *analyzer.Decl) bool {
	for name, importPath := range d.File.Imports {
		if check.IsTestLibrary(importPath) && bytes.Contains(d.Bytes(), []byte(name+".")) {
			return true
		}
	}
	return slices.ContainsFunc(d.File.DotImports, check.IsTestLibrary) || speaksOfHandle(d.Bytes())
}

func speaksOfHandle(src []byte) bool {
	isInCode := func(word string) bool { return bytes.Count(src, []byte(word)) > bytes.Count(src, []byte(`"`+word)) }
	return isInCode(".Helper()") || isInCode("TestingT")
}
