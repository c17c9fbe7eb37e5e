package a

import "testing"

func TestTotal(t *testing.T) {
	if round(1) != Total(1) {
		t.Fail()
	}
}
