// Package sincebase is the pass that reports guard's findings inside go vet
// and golangci-lint.
//
// A test may move between packages, and an approval covers a whole change, so
// no package can be judged alone. Compare runs guard's own pipeline once, on
// the whole working tree, and each pass reports its package's share.
package sincebase

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/tools/go/analysis"

	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/load/folder"
)

// Options are guard's --base and --labels.
type Options struct {
	Base   string   `json:"base"`
	Labels []string `json:"labels"` // nil means the CI job's
}

// An Outcome is all that the passes will report. It survives JSON, so that
// the processes of one go vet run can share it.
type Outcome struct {
	Root     string           // of the working tree, with links resolved
	Packages map[string]Share // by folder, from Root
	Failure  string           // why there is no verdict
}

// A Share is one package's part of the findings.
type Share struct {
	Diagnostics []Diagnostic
	// External means that a driver may visit only the package's external tests.
	External bool
}

// A Diagnostic is a message at a line of a file in the package's folder.
type Diagnostic struct {
	File    string
	Line    int
	Message string
}

// Compare checks the working tree that holds dir against the base. Findings
// that are notes, or are approved, leave no diagnostics: any would fail the run.
func Compare(ctx context.Context, dir string, o Options) Outcome {
	outcome, err := compare(ctx, dir, o)
	if err != nil {
		return Outcome{Failure: fmt.Sprintf("cannot compare with the base %s: %v", o.Base, err)}
	}
	return outcome
}

func compare(ctx context.Context, dir string, o Options) (outcome Outcome, err error) {
	check, err := gate.Open(ctx, gate.Options{Dir: dir, Base: o.Base, Labels: o.Labels, WorkTree: true, Getenv: os.Getenv})
	if err != nil {
		return outcome, err
	}
	defer check.Close()
	verdict, err := check.Decide(ctx)
	if err != nil {
		return outcome, err
	}
	root, err := check.Repo.Root()
	if err != nil {
		return outcome, err
	}
	if outcome.Root, err = filepath.EvalSymlinks(root); err == nil && verdict.Verdict == report.Stop {
		outcome.Packages = place(outcome.Root, verdict)
	}
	return outcome, err
}

// Key names what the passes will report, for a driver that caches their results.
func (o Outcome) Key() string {
	data, _ := json.Marshal(o) // it holds nothing that cannot be encoded
	return fmt.Sprintf("%.16x", sha256.Sum256(data))
}

// Analyzer returns the pass that reports the outcome.
func (o Outcome) Analyzer() *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:             "sincebase",
		Doc:              "report what the tests checked at the base and no longer do",
		Run:              func(pass *analysis.Pass) (any, error) { return nil, o.report(pass) },
		RunDespiteErrors: true,
	}
}

func (o Outcome) report(pass *analysis.Pass) error {
	if o.Failure != "" {
		return errors.New(o.Failure)
	}
	dir := folder.Visited(pass)
	if dir == "" {
		return nil
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	key := folder.Relative(o.Root, resolved)
	if !filepath.IsLocal(key) {
		return fmt.Errorf("%s is outside the repository at %s: run the linter inside the repository that holds it", dir, o.Root)
	}
	share := o.Packages[key]
	if folder.IsExternal(pass) && !share.External {
		return nil
	}
	for _, d := range share.Diagnostics {
		lines, err := folder.Lines(pass, filepath.Join(dir, d.File))
		if err != nil {
			return err
		}
		pass.Report(analysis.Diagnostic{Pos: lines.LineStart(min(d.Line, lines.LineCount())), Message: d.Message})
	}
	return nil
}
