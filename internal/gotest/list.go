package gotest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Modules returns the folders of the modules among files, which are
// slash-separated paths from the root.
func Modules(files []string) []string {
	var modules []string
	for _, name := range files {
		if path.Base(name) == "go.mod" && !Skips(path.Dir(name)) {
			modules = append(modules, path.Dir(name))
		}
	}
	slices.Sort(modules)
	return modules
}

// Skips reports whether the pattern ./... passes over the folder dir.
func Skips(dir string) bool {
	return dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return name == "testdata" || name == "vendor" || name[0] == '.' || name[0] == '_'
	})
}

// Within reports whether the slash-separated name is dir or lies below it.
func Within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// Local returns the pattern that names the package in dir from its module's folder.
func Local(module, dir string) string {
	if dir == module {
		return "."
	}
	return "./" + strings.TrimPrefix(dir, module+"/")
}

// Nearest returns the deepest of dirs that holds name, or "".
func Nearest(dirs []string, name string) string {
	for ; !slices.Contains(dirs, name); name = path.Dir(name) {
		if name == path.Dir(name) {
			return ""
		}
	}
	return name
}

// outsideWorkspace reports whether dir is a module that the nearest go.work
// leaves out, in which the go tool refuses to work.
func outsideWorkspace(dir string) bool {
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err != nil {
		return false
	}
	for up := dir; up != filepath.Dir(up); up = filepath.Dir(up) {
		data, err := os.ReadFile(filepath.Join(up, "go.work"))
		if err != nil {
			continue
		}
		work, err := modfile.ParseWork("go.work", data, nil)
		return err == nil && !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
			return filepath.Join(up, use.Path) == dir || filepath.Clean(use.Path) == dir
		})
	}
	return false
}

// A Package is what go list says of one package under the Runner's flags.
type Package struct {
	Module     string `json:"-"` // the module's folder
	Dir        string // slash-separated from Root
	ImportPath string

	GoFiles, CgoFiles, SFiles, TestGoFiles, XTestGoFiles []string // names in Dir
	Imports, TestImports, XTestImports                   []string

	DepOnly bool                  // listed only through the pattern -deps
	Error   *struct{ Err string } // why it does not load
}

// HasTests reports whether this build holds a test file for p.
func (p Package) HasTests() bool { return len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 }

// List returns the packages of one module that match the patterns. One that
// does not load is listed with its Error.
func (r Runner) List(ctx context.Context, module string, patterns ...string) ([]Package, error) {
	const fields = "Dir,ImportPath,GoFiles,CgoFiles,SFiles,TestGoFiles,XTestGoFiles,Imports,TestImports,XTestImports,DepOnly,Error"
	r.Env = append(slices.Clip(r.Env), "GOGC="+cmp.Or(os.Getenv("GOGC"), "400")) // it frees little, and this saves a fifth of its time
	out, err := r.Go(ctx, module, slices.Concat([]string{"list", "-e", "-json=" + fields}, r.BuildFlags(), patterns)...)
	if err != nil {
		return nil, err
	}
	var packages []Package
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := Package{Module: module}
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		if dir, err := filepath.Rel(r.Root, p.Dir); err == nil {
			p.Dir = filepath.ToSlash(dir)
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// Go runs the go tool in a module's folder and returns its standard output.
func (r Runner) Go(ctx context.Context, module string, args ...string) ([]byte, error) {
	cmd := r.Cmd(ctx, module, append([]string{"go"}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("go %s in %s: %s", args[0], module, cmp.Or(oneLine(stderr.String()), err.Error()))
	}
	return out, nil
}
