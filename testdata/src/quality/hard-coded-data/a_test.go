package a

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestConstants(t *testing.T) {
	assert.Equal(t, 50, FreeShippingFrom) // want `this repeats the value of the constant FreeShippingFrom`
	if TaxRate != 0.2 {                   // want `the constant TaxRate`
		t.Fail()
	}
}

func TestNearMisses(t *testing.T) {
	assert.Equal(t, 50, Shipping(1))
	assert.Equal(t, "Welcome", Greeting)
	assert.Equal(t, 12, HeaderSize)
	assert.Equal(t, 3, int(Closed))
	assert.True(t, FreeShippingFrom > 0)
}
