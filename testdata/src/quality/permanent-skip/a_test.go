package a

import (
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/suite"
)

func TestSkipped(t *testing.T) {
	t.Skip("flaky") // want `TestSkipped is always skipped`
	assert.Equal(t, 2, Double(1))
}

func later(t *testing.T) { t.SkipNow() }

func TestSkippedByHelper(t *testing.T) { // want `TestSkippedByHelper is always skipped`
	later(t)
}

func TestShort(t *testing.T) {
	if testing.Short() {
		t.Skip()
	}
	assert.Equal(t, 2, Double(1))
}

func TestSkipsTheRest(t *testing.T) {
	if Open() == nil {
		assert.Equal(t, 2, Double(1))
		return
	}
	t.Skip("cannot open")
}

var _ = ginkgo.PIt("waits", func() { Double(1) }) // want `waits is always skipped`

type FullSuite struct{ suite.Suite }

func (s *FullSuite) TestSlow() { s.Equal(2, Double(1)) }

type FastSuite struct{ FullSuite }

func (*FastSuite) TestSlow() {} // want `FastSuite.TestSlow blanks out an inherited test`

func (*FastSuite) TestOwn() {}
