package a

import "testing"

func TestOneOfTwo(t *testing.T) {
	if Double(1) != 2 {
		t.Error("want 2")
	}
	if got := Double(2); got != 4 {
		t.Logf("got %d, want 4", got) // want `TestOneOfTwo only logs this mismatch, so it goes unnoticed`
	}
	if got := Double(3); got != 6 {
		t.Logf("got %d, want 6", got)
		t.Fail()
	}
	if Double(4) != 8 {
		t.Log("want 8, but a slow machine may differ")
	}
}

func TestLeftToCannotFail(t *testing.T) {
	if Double(1) != 2 {
		t.Log("want 2")
	}
}

func TestLogsSuccess(t *testing.T) {
	if Double(1) != 2 {
		t.Error("want 2")
	}
	if Double(2) == 4 {
		t.Log("even, so the rounding should not run")
	}
	if Double(3) != 0 {
		t.Log("correctly gave the expected value")
	}
	if Double(4) == 0 {
		t.Log("expected a result") // want `TestLogsSuccess only logs this mismatch`
	}
}
