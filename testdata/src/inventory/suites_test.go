package inventory

type (
	C     struct{}
	Suite struct{}

	gocheckSuite struct{}
	testifySuite struct{ Suite }
	fakeServer   struct{ up bool }
)

func (gocheckSuite) TestQuorum(c *C)      {} // want "method gocheckSuite.TestQuorum"
func (gocheckSuite) BenchmarkQuorum(c *C) {} // want "benchmark gocheckSuite.BenchmarkQuorum"
func (gocheckSuite) SetUpTest(c *C)       {}

func (*testifySuite) TestCart()             {} // want "method testifySuite.TestCart"
func (*testifySuite) TestWithResult() error { return nil }
func (*testifySuite) TestWithArgument(int)  {}

func (fakeServer) TestConnection() {}
