// Package plugin registers the linter testcount with golangci-lint.
package plugin

import (
	"context"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/testguard/testguard/analyzer/sincebase"
)

const name = "testcount"

func init() {
	register.Plugin(name, func(raw any) (register.LinterPlugin, error) { return register.DecodeSettings[settings](raw) })
}

type settings struct {
	sincebase.Options
}

func (settings) GetLoadMode() string { return register.LoadModeSyntax }

// BuildAnalyzers also runs when the linter is disabled, so a comparison that
// fails is reported by the pass instead.
func (s settings) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	if s.Base == "" {
		return nil, nil
	}
	outcome := sincebase.Compare(context.Background(), "", s.Options)
	since := outcome.Analyzer()
	since.Name = name // golangci-lint puts any other name before each message
	return []*analysis.Analyzer{since, cacheKey(outcome.Key())}, nil
}

// cacheKey returns a pass that does nothing. golangci-lint's cache knows nothing
// of git, but the names of the passes are part of its key.
func cacheKey(key string) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: name + "_" + key,
		Doc:  "keeps cached findings from outliving the comparison that gave them",
		Run:  func(*analysis.Pass) (any, error) { return nil, nil },
	}
}
