// Package plugin registers the linter testcount with golangci-lint.
package plugin

import (
	"context"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/testguard/testguard/internal/lint/qualitypass"
	"github.com/testguard/testguard/internal/lint/sincebase"
)

const name = "testcount"

func init() {
	register.Plugin(name, func(raw any) (register.LinterPlugin, error) { return register.DecodeSettings[settings](raw) })
}

type settings struct {
	sincebase.Options
	qualitypass.Switches
}

func (settings) GetLoadMode() string { return register.LoadModeSyntax }

// BuildAnalyzers also runs when the linter is disabled, so a comparison that
// fails is reported by the pass instead.
func (s settings) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	rules, err := s.Rules()
	if err != nil {
		return nil, err
	}
	linter, key := qualitypass.NewAnalyzer(rules), qualitypass.CacheKey(rules)
	linter.Name = name // golangci-lint puts any other name before each message
	if s.Base != "" {
		outcome := sincebase.Compare(context.Background(), "", s.Options)
		key += outcome.Key()
		// golangci-lint keeps the first message on a line, so one pass gives guard's first.
		since, flaws := outcome.Analyzer().Run, linter.Run
		linter.Run = func(pass *analysis.Pass) (any, error) {
			if _, err := since(pass); err != nil {
				return nil, err
			}
			return flaws(pass)
		}
	}
	return []*analysis.Analyzer{linter, cacheKey(key)}, nil
}

// cacheKey returns a pass that does nothing. golangci-lint caches findings by a
// package's own files and imports, and by the names of the passes.
func cacheKey(key string) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: name + "_" + key,
		Doc:  "keeps cached findings from outliving what they rest on",
		Run:  func(*analysis.Pass) (any, error) { return nil, nil },
	}
}
