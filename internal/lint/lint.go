// Package lint runs the test-quality rules over package folders, and prints what they find.
package lint

import (
	"errors"
	"slices"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/check"
	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/lint/qualitypass"
	"github.com/testguard/testguard/internal/load/folder"
)

// A Result is what testcount lint -json prints. Fields may be added, never changed.
type Result struct {
	Findings []Finding `json:"findings"` // by position, never null
}

// A Finding is a quality.Finding that no longer holds its file's syntax in memory.
type Finding struct {
	Rule     string `json:"rule"`
	Rubric   int    `json:"rubric,omitempty"`
	Advisory bool   `json:"advisory"` // it does not fail the run
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Test     string `json:"test"`
	Message  string `json:"message"`
	Fix      *Fix   `json:"fix,omitempty"`
}

// A Fix replaces the bytes from Start up to End.
type Fix struct {
	Title string `json:"title"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	New   string `json:"new"`
}

// Options say which rules to run.
type Options struct {
	qualitypass.Switches
	// Advisory adds the advisory rules that are not switched, without letting them fail the run.
	Advisory bool
}

// Rules returns the rules to run, and those among them that fail the run.
func (o Options) Rules() (shown, binding []*quality.Rule, err error) {
	binding, err = o.Switches.Rules()
	if err != nil || !o.Advisory || slices.Contains(o.Disable, qualitypass.All) {
		return binding, binding, err
	}
	shown, err = qualitypass.Switches{Enable: []string{qualitypass.All}, Disable: o.Disable}.Rules()
	return shown, binding, err
}

// Run examines the folders, and gives paths as seen from dir. A folder with a
// file that cannot be read is an error, and has no findings: any could be wrong.
func Run(dir string, folders []folder.Folder, shown, binding []*quality.Rule) (Result, error) {
	found, err := folder.Collect(folders, func(f folder.Folder) (found []Finding, failures error) {
		if !slices.ContainsFunc(f.Asked, quality.Examines) {
			return nil, nil
		}
		code := f.Load()
		var decls []*analyzer.Decl
		for _, name := range f.Files {
			if !quality.Examines(name) {
				continue
			}
			file, err := code.File(name)
			if failures = errors.Join(failures, err); err == nil && slices.Contains(f.Asked, name) {
				decls = append(decls, file.Decls...)
			}
		}
		if failures != nil {
			return nil, failures
		}
		for _, flaw := range quality.Check(quality.FolderOf(check.Run(code)), decls, shown) {
			found = append(found, describe(dir, flaw, !slices.Contains(binding, flaw.Rule)))
		}
		return found, nil
	})
	return Result{Findings: append([]Finding{}, found...)}, err
}

func describe(dir string, flaw quality.Finding, advisory bool) Finding {
	f := Finding{
		Rule: flaw.Rule.Name, Rubric: flaw.Rule.Rubric, Advisory: advisory,
		Path: folder.Relative(dir, flaw.At.File.Path), Line: flaw.At.Line(), Test: flaw.Decl.Key(), Message: flaw.Message,
	}
	if fix, start := flaw.Fix, flaw.At.File.Syntax.FileStart; fix != nil {
		f.Fix = &Fix{Title: fix.Title, Start: int(fix.Old.Pos() - start), End: int(fix.Old.End() - start), New: fix.New}
	}
	return f
}

// Fails reports whether any finding is more than advice.
func (r Result) Fails() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return !f.Advisory })
}
