package a

import "testing"

func TestRoundInside(t *testing.T) {
	if round(1) != 1 {
		t.Fail()
	}
}
