package gotool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A Package is what go list says of one package under the Runner's flags.
type Package struct {
	Module     string `json:"-"` // the module's folder
	Dir        string // slash-separated from Root
	ImportPath string
	Export     string // the file with its types, given the pattern -export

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
	const fields = "Dir,ImportPath,Export,GoFiles,CgoFiles,SFiles,TestGoFiles,XTestGoFiles,Imports,TestImports,XTestImports,DepOnly,Error"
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
