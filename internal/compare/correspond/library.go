package correspond

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/load"
)

// successors lists the packages whose documentation sends their users to others, which have the same names.
var successors = map[string][]string{
	"io/ioutil":                {"io", "os"},
	"os":                       {"io/fs"},
	"math/rand":                {"math/rand/v2"},
	"golang.org/x/exp/maps":    {"maps"},
	"golang.org/x/exp/slices":  {"slices"},
	"golang.org/x/exp/slog":    {"log/slog"},
	"golang.org/x/net/context": {"context"},
	"golang.org/x/xerrors":     {"errors", "fmt"},
	"github.com/pkg/errors":    {"errors", "fmt"},
}

// isReplaced reports whether a package from outside the repository has given way to another:
// to its documented successor, or to one whose module the change takes in or out.
func (o *Objects) isReplaced(old, current string) bool {
	if slices.Contains(successors[old], current) || slices.Contains(successors[current], old) {
		return true
	}
	return slices.ContainsFunc(o.modules(), func(module string) bool {
		return strings.HasPrefix(old+"/", module+"/") || strings.HasPrefix(current+"/", module+"/") && !IsStandard(old)
	})
}

// IsStandard reports whether an import path is the standard library's.
func IsStandard(importPath string) bool {
	host, _, _ := strings.Cut(importPath, "/")
	return host != "" && !strings.Contains(host, ".")
}

// changedModules returns the modules that a changed go.mod requires directly on one side only.
func (o *Objects) changedModules() (modules []string) {
	for _, f := range o.change.Files {
		if path.Base(f.Path) != "go.mod" {
			continue
		}
		had, has := requirements(o.Base, f.Base), requirements(o.Head, f.Head)
		for _, module := range slices.Concat(had, has) {
			if slices.Contains(had, module) != slices.Contains(has, module) {
				modules = append(modules, module)
			}
		}
	}
	return modules
}

func requirements(side *load.Side, goMod change.Entry) (modules []string) {
	if goMod.Kind != change.Regular {
		return nil
	}
	file, err := modfile.ParseLax(goMod.Path, side.Read(goMod)[0].Data, nil)
	if err != nil { // the build fails by itself
		return nil
	}
	for _, required := range file.Require {
		if !required.Indirect {
			modules = append(modules, required.Mod.Path)
		}
	}
	return modules
}

// unversioned returns an import path without its versions, as in /v2, yaml.v3 and semconv/v1.40.0.
func unversioned(importPath string) string {
	isVersion := func(part string) bool {
		_, err := strconv.Atoi(strings.TrimPrefix(part, "v"))
		return err == nil
	}
	parts := strings.FieldsFunc(importPath, func(r rune) bool { return r == '/' || r == '.' })
	return strings.Join(slices.DeleteFunc(parts, isVersion), "/")
}
