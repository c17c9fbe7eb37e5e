package vettool

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/tools/go/analysis"

	"github.com/testguard/testguard/analyzer/sincebase"
)

// A unit is one package as go vet describes it in vet.cfg.
type unit struct {
	ID, Dir    string
	GoFiles    []string
	VetxOnly   bool
	Stdout     string // the file that takes the output
	FixArchive string // the zip file that takes the fixed files

	work string // go vet's folder for this run, which it removes afterwards
	fset *token.FileSet
}

func readUnit(name string) (*unit, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	u := &unit{work: filepath.Dir(filepath.Dir(name)), fset: token.NewFileSet()}
	if err := json.Unmarshal(data, u); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if u.Stdout == "" && !u.VetxOnly {
		return nil, errors.New("as a vettool, testcount needs Go 1.26 or later; with an older Go, run guard and testcount lint")
	}
	return u, nil
}

// compareOnce shares one comparison between the processes that go vet starts
// for a repository's packages. Only the process that makes it returns its
// failure as an error, which is enough to fail the run.
func (u *unit) compareOnce(o sincebase.Options) (outcome sincebase.Outcome, err error) {
	root, failure := workTreeOf(u.Dir), ""
	shared := filepath.Join(u.work, fmt.Sprintf("testcount-%x.json", sha256.Sum256([]byte(root))))
	err = lockedfile.Transform(shared, func(data []byte) ([]byte, error) {
		if len(data) > 0 {
			return data, json.Unmarshal(data, &outcome)
		}
		outcome = sincebase.Compare(context.Background(), root, o)
		failure = outcome.Failure
		return json.Marshal(outcome)
	})
	if failure != "" {
		err = errors.New(failure)
	}
	return outcome, err
}

// workTreeOf saves starting git for each package. It only groups them: git has the last word.
func workTreeOf(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	return dir
}

// analyze returns the diagnostics by analyzer.
func (u *unit) analyze(analyzers []*analysis.Analyzer) (map[string][]analysis.Diagnostic, error) {
	pass := analysis.Pass{Fset: u.fset, ReadFile: os.ReadFile}
	for _, name := range u.GoFiles {
		file, err := parser.ParseFile(u.fset, name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		pass.Files = append(pass.Files, file)
	}
	results := map[string][]analysis.Diagnostic{}
	for _, a := range analyzers {
		pass.Analyzer, pass.Report = a, func(d analysis.Diagnostic) { results[a.Name] = append(results[a.Name], d) }
		if _, err := a.Run(&pass); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (u *unit) writeJSON(w io.Writer, results map[string][]analysis.Diagnostic) error {
	type diagnostic struct {
		Category string `json:"category,omitempty"`
		Posn     string `json:"posn"`
		Message  string `json:"message"`
	}
	tree := map[string]map[string][]diagnostic{}
	for name, diagnostics := range results {
		if tree[u.ID] == nil {
			tree[u.ID] = map[string][]diagnostic{}
		}
		for _, d := range diagnostics {
			tree[u.ID][name] = append(tree[u.ID][name], diagnostic{d.Category, u.fset.PositionFor(d.Pos, false).String(), d.Message})
		}
	}
	return json.NewEncoder(w).Encode(tree)
}
