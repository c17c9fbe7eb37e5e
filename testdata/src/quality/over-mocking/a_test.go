package a

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
)

type MockStore struct{ mock.Mock }

func (m *MockStore) Get(key string) int { return m.Called(key).Int(0) }

func TestOnlyTheMock(t *testing.T) { // want `TestOnlyTheMock calls only its mocks`
	store := new(MockStore)
	store.On("Get", "a").Return(1)
	assert.Equal(t, 1, store.Get("a"))
	store.AssertExpectations(t)
}

func TestRealCode(t *testing.T) {
	store := &MockStore{}
	store.On("Get", "a").Return(1)
	assert.Equal(t, store.Get("a"), Total(store))
}

type fake struct{}

func (fake) Get(string) int { return 1 }

func TestFake(t *testing.T) {
	store := fake{}
	assert.Equal(t, 1, store.Get("a"))
}
