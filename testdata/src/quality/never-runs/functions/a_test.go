package functions

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/suite"
	. "gopkg.in/check.v1"
)

func testForgotten(t *testing.T) { // want `testForgotten is shaped like a test, but nothing runs or calls it: name it TestForgotten`
	assert.Equal(t, 2, Double(1))
}

func XTestSwitchedOff(t *testing.T) { // want `name it TestSwitchedOff`
	assert.Equal(t, 2, Double(1))
}

func TesMisspelt(t *testing.T) { // want `name it TestMisspelt`
	assert.Equal(t, 2, Double(1))
}

func testAllowed(t *testing.T) { // test-quality:allow waits for the new ledger
	assert.Equal(t, 2, Double(1))
}

func testAsSubtest(t *testing.T)       { assert.Equal(t, 2, Double(1)) }
func testOnAnotherOS(t *testing.T)     { assert.Equal(t, 2, Double(1)) }
func XTestFromOutside(t *testing.T)    { assert.Equal(t, 2, Double(1)) }
func checkUnused(t *testing.T)         { assert.Equal(t, 2, Double(1)) }
func testWithMore(t *testing.T, n int) { assert.Equal(t, 2, Double(n)) }
func testNeedsNetwork(t *testing.T)    { t.Skip() }

func TestAll(t *testing.T) {
	t.Run("sub", testAsSubtest)
	suite.Run(t, new(RunSuite))
	TestingT(t)
}

type IdleSuite struct{ suite.Suite } // want `the tests of IdleSuite never run, because no test runs the suite: .*suite.Run\(t, new\(IdleSuite\)\)`

var _ any = (*IdleSuite)(nil)

func (s *IdleSuite) TestOne() { s.Equal(2, Double(1)) }

type BaseSuite struct{ suite.Suite }

func (s *BaseSuite) TestInherited() { s.Equal(2, Double(1)) }

type RunSuite struct{ BaseSuite }

func (s *RunSuite) testLowerCase() { s.Equal(2, Double(1)) } // want `RunSuite.testLowerCase is shaped like a test`

type registered struct{}

var _ = Suite(&registered{})

func (*registered) TestOne(c *C) { c.Assert(Double(1), Equals, 2) }

type unregistered struct{} // want `the suite is not registered: add var _ = Suite\(&unregistered{}\)`

func (*unregistered) TestOne(c *C) { c.Assert(Double(1), Equals, 2) }
