package norunner

import (
	"github.com/onsi/ginkgo/v2"
	"gopkg.in/check.v1"
)

type S struct{} // want `no test calls TestingT`

var _ = check.Suite(&S{})

func (*S) TestOne(c *check.C) { c.Assert(len("a"), check.Equals, 1) }

var _ = ginkgo.Describe("cart", func() { // want `these specs never run, because no test calls RunSpecs`
	ginkgo.It("is empty", func() {})
})
