package functions

import "testing"

func Double(n int) int { return 2 * n }

func TestInTheWrongFile(t *testing.T) { // want `double_tests.go does not end in _test.go`
	if Double(1) != 2 {
		t.Fail()
	}
}
