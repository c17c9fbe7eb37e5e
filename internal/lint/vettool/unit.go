package vettool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/tools/go/analysis"

	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/lint/sincebase"
)

// A unit is one package as go vet describes it in vet.cfg.
type unit struct {
	Dir           string
	GoFiles       []string
	ModuleVersion string
	VetxOnly      bool   // it is a dependency, visited for facts only
	VetxOutput    string // the file that takes them
	ID            string
	Stdout        string // the file that takes the output
	FixArchive    string // the zip file that takes the fixed files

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
	root, _ := u.workTree()
	var failure string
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

// passOver answers for a dependency. go vet replays a cached answer when the
// package is later a target, so it may keep only those that can have no findings.
func (u *unit) passOver() error {
	goroot := os.Getenv("GOROOT") // go vet sets it
	isStandard := goroot != "" && strings.HasPrefix(u.Dir, filepath.Join(goroot, "src")+string(filepath.Separator))
	isDownloaded := u.ModuleVersion != "" && strings.Contains(u.Dir, "@")
	if !isStandard && !isDownloaded || slices.ContainsFunc(u.GoFiles, quality.Examines) {
		return nil
	}
	if _, tracked := u.workTree(); tracked {
		return nil
	}
	return os.WriteFile(u.VetxOutput, nil, 0o666)
}

// workTree saves starting git for each package. It only groups them: git has the last word.
func (u *unit) workTree() (top string, found bool) {
	dir := u.Dir
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	top = gotool.Holder(dir, ".git")
	return cmp.Or(top, dir), top != ""
}

// analyze runs the analyzers in order, each after those that it requires.
func (u *unit) analyze(analyzers []*analysis.Analyzer) (found results, err error) {
	files := make([]*ast.File, len(u.GoFiles))
	for i, name := range u.GoFiles {
		if files[i], err = parser.ParseFile(u.fset, name, nil, parser.ParseComments|parser.SkipObjectResolution); err != nil {
			return nil, err
		}
	}
	resultOf := map[*analysis.Analyzer]any{}
	var run func([]*analysis.Analyzer) error
	run = func(analyzers []*analysis.Analyzer) (err error) {
		for _, a := range analyzers {
			if _, done := resultOf[a]; done {
				continue
			}
			if err := run(a.Requires); err != nil {
				return err
			}
			report := func(d analysis.Diagnostic) { found = append(found, u.describe(d)) }
			if resultOf[a], err = a.Run(&analysis.Pass{Analyzer: a, Fset: u.fset, Files: files, ReadFile: os.ReadFile, ResultOf: resultOf, Report: report}); err != nil {
				return err
			}
		}
		return nil
	}
	err = run(analyzers)
	return found, err
}
