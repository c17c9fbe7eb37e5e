package bootstrap

import (
	"testing"

	"github.com/onsi/ginkgo/v2"
)

func TestCart(t *testing.T) { StartSuite(t) }

var _ = ginkgo.Describe("cart", func() {
	ginkgo.It("is empty", func() {})
})
