package a

import (
	"os"
	"testing"
)

func TestLeaks(t *testing.T) {
	delay = 0      // want `TestLeaks sets delay and leaves it so`
	os.Stdin = nil // want `sets os.Stdin`
}

func TestRestores(t *testing.T) {
	old := delay
	t.Cleanup(func() { delay = old })
	delay = 0
}

func reset() { delay = 5 }

func TestRestoresInHelper(t *testing.T) {
	defer reset()
	delay = 0
}

func TestNearMisses(t *testing.T) {
	retries = 3
	Sink = 1
	delay := 1
	delay = 2
	_ = delay
}

var id, shared string

func init() { shared = "x" }

func TestCreate(t *testing.T) { id, shared = Create(), Create() }

func TestDelete(t *testing.T) {
	Delete(id) // want `TestDelete uses id, which TestCreate sets`
	Delete(shared)
}

func TestRestoresFromACopy(t *testing.T) {
	saved := defaults.Copy()
	defaults.strict = true
	defaults = saved
}
