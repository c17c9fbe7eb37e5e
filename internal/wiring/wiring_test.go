package wiring_test

import (
	"testing"

	"github.com/testguard/testguard/internal/change/changetest"
	"github.com/testguard/testguard/internal/wiring"
)

func TestCases(t *testing.T) { changetest.Run(t, "testdata/*.txtar", wiring.Compare) }
