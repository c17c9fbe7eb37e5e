package a

import (
	"errors"
	"io"
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestValue(t *testing.T) {
	user := User{Name: "ann", Age: 3}
	assert.Equal(t, "ann", user.Name) // want `this checks only what the test itself put in user`
	if user.Age != 3 {                // want `put in user`
		t.Errorf("got %d", user.Age)
	}
}

func TestPointer(t *testing.T) {
	name := "ann"
	user := &User{Name: name}
	assert.Equal(t, name, user.Name) // want `put in user`
}

func TestAlias(t *testing.T) {
	want := 3
	got := want
	if got != want { // want `put in want`
		t.Fail()
	}
}

func TestTable(t *testing.T) {
	for _, tt := range []struct{ name, in, want string }{{"one", "a", "a"}, {"two", "b", "b"}} {
		t.Run(tt.name, func(t *testing.T) {
			assert.Equal(t, tt.want, tt.in) // want `put in tt`
		})
	}
}

func TestSelf(t *testing.T) {
	got := NewUser("ann")
	if !reflect.DeepEqual(got, got) { // want `reflect.DeepEqual compares got with itself`
		t.Fail()
	}
}

func TestConstructor(t *testing.T) {
	user := NewUser("ann")
	assert.Equal(t, "ann", user.Name)
}

func TestSurvivesSaving(t *testing.T) {
	user := &User{Name: "ann"}
	Save(user)
	assert.Equal(t, "ann", user.Name)
}

func TestPrecondition(t *testing.T) {
	user := User{Age: 3}
	assert.Equal(t, 3, user.Age)
	user.Grow()
	assert.Equal(t, 4, user.Age)
}

func TestThroughAnAlias(t *testing.T) {
	user := &User{Name: "ann"}
	same := user
	Save(same)
	assert.Equal(t, "ann", user.Name)
}

func TestCaptured(t *testing.T) {
	called := false
	defer func() { called = true }()
	assert.Equal(t, false, called)
}

func TestZeroValue(t *testing.T) {
	var user User
	assert.Equal(t, 0, user.Age)
}

func TestOnPurpose(t *testing.T) {
	nan := math.NaN()
	if nan == nan || !errors.Is(io.EOF, io.EOF) {
		t.Fail()
	}
}
