package a

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"testing"
	"testing/quick"

	"github.com/onsi/ginkgo/v2"
	"github.com/stretchr/testify/assert"
)

func TestOnlyLogs(t *testing.T) {
	if err := Open(); err != nil {
		t.Fatal(err)
	}
	if got := Double(1); got != 2 {
		t.Logf("got %d, want 2", got) // want `TestOnlyLogs only logs this mismatch.*: use t.Errorf`
	}
	if Double(2) != 4 {
		fmt.Println("expected 4") // want `only logs this mismatch`
	}
}

func TestLogsThenFails(t *testing.T) {
	got := Double(1)
	if got != 2 {
		t.Logf("got %d, want 2", got)
	}
	assert.Equal(t, 2, got)
}

func TestRemarks(t *testing.T) {
	if Open() != nil {
		t.Log("failed as expected")
	}
	for range 3 {
		if Double(1) != 2 {
			t.Log("want 2")
			continue
		}
	}
}

func TestExplainsItsVerdict(t *testing.T) {
	holds := func(n int) bool {
		if Double(n) != n+n {
			t.Logf("want %d", n+n)
		}
		return Double(n) == n+n
	}
	if err := quick.Check(holds, nil); err != nil {
		t.Error(err)
	}
}

func TestDiscards(t *testing.T) {
	reflect.DeepEqual(Double(1), 2) // want `the result of reflect.DeepEqual is discarded`
	_ = errors.Is(Open(), io.EOF)   // want `the result of errors.Is is discarded`
	var path *os.PathError
	errors.As(Open(), &path)
}

func TestDiscardsOnPurpose(t *testing.T) {
	_ = reflect.DeepEqual(Double(1), 2)
	assert.Equal(t, 2, Double(1))
}

func BenchmarkEqual(b *testing.B) {
	for b.Loop() {
		reflect.DeepEqual(1, 2)
	}
}

func TestEmpty(t *testing.T) {} // want `TestEmpty is empty`

func TestUnfinished(t *testing.T) { // want `TestUnfinished is empty`
	t.Parallel()
	// TODO: cover refunds.
}

func TestCommentedOut(t *testing.T) { // want `TestCommentedOut is empty`
	// assert.Equal(t, 2, Double(1))
}

func TestLinks(t *testing.T) {
	// The package links, and its init does not panic.
}

func TestDoesNotPanic(t *testing.T) { Double(0) }

// test-quality:allow keeps go test from printing "no test files"
func TestAllowed(t *testing.T) {}

func TestNoReason(t *testing.T) /* test-quality:allow */ {} // want `counts only with a reason`

var _ = ginkgo.Describe("cart", func() {
	ginkgo.It("is empty", func() {}) // want `the spec "cart is empty" is empty`
	ginkgo.PIt("is pending", func() {})
})

func TestMain(m *testing.M) {
	m.Run()
	os.Exit(0) // want `TestMain exits with 0 whatever m.Run returned`
}

type journal struct{}

func (journal) Log(...any) {}

func TestLogsElsewhere(t *testing.T) {
	var j journal
	if Double(1) != 2 {
		j.Log("expected 2") // want `only logs this mismatch.*: use t.Errorf`
	}
}
