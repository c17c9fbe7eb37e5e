package a

import "testing"

func TestFloor_Negative(t *testing.T) { // want `TestFloor_Negative tests floor, which only tests use`
	if floor(-1) != 1 {
		t.Fail()
	}
}

func TestRound(t *testing.T) {
	resetForTests()
	if round(1) != 1 {
		t.Fail()
	}
}

func TestParse(t *testing.T) {
	if parse("a") != 1 {
		t.Fail()
	}
}
