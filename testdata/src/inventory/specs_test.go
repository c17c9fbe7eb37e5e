package inventory_test

import (
	. "github.com/onsi/ginkgo/v2"
	g "github.com/onsi/ginkgo/v2"
)

type lookalike struct{}

func (lookalike) It(string) {}

var _ = Describe("Fare", func() {
	g.Describe("at night", func() {
		It("doubles", func() {}) // want "spec Fare at night doubles"
		g.PIt("is capped")       // want "spec Fare at night is capped"
	})
	DescribeTable("by age", func(int) {},
		Entry("child", 5), // want "spec Fare by age child"
	)
	lookalike{}.It("is no spec")
})
