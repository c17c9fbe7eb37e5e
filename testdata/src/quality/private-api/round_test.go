package a

import "testing"

func TestRound(t *testing.T) { // want `this file tests round but nothing that the package exports`
	if round(1) != 1 {
		t.Fail()
	}
}
