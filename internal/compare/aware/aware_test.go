package aware_test

import (
	"testing"

	"github.com/testguard/testguard/internal/compare/aware"
	"github.com/testguard/testguard/internal/compare/changetest"
)

func TestCases(t *testing.T) { changetest.Run(t, "testdata/*.txtar", aware.Compare) }
