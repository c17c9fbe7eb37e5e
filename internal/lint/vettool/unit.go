package vettool

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/tools/go/analysis"

	"github.com/testguard/testguard/analyzer"
	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/lint/sincebase"
	"github.com/testguard/testguard/internal/lint/vettool/dependency"
	"github.com/testguard/testguard/internal/load/folder"
)

// A unit is one package as go vet describes it in vet.cfg.
type unit struct {
	dependency.Unit
	ID         string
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
	root, _ := u.WorkTree()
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

func (u *unit) analyze(analyzers []*analysis.Analyzer) (results, error) {
	if len(analyzers) == 0 {
		return nil, nil
	}
	pass := analysis.Pass{Fset: u.fset, ReadFile: os.ReadFile}
	hasTests := slices.ContainsFunc(u.GoFiles, quality.Examines)
	for _, name := range u.GoFiles {
		// One file is enough to tell the passes which package this is. They read the rest on demand.
		if !quality.Examines(name) && (hasTests || folder.Visited(&pass) != "") {
			continue
		}
		file, err := parser.ParseFile(u.fset, name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		pass.Files = append(pass.Files, file)
	}
	inventory, err := analyzer.Analyzer.Run(&pass) // the one pass that the others require
	if err != nil {
		return nil, err
	}
	pass.ResultOf = map[*analysis.Analyzer]any{analyzer.Analyzer: inventory}
	var found results
	for _, a := range analyzers {
		pass.Analyzer, pass.Report = a, func(d analysis.Diagnostic) { found = append(found, u.describe(d)) }
		if _, err := a.Run(&pass); err != nil {
			return nil, err
		}
	}
	return found, nil
}
