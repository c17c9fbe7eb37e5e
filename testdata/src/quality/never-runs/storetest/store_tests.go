// Package storetest offers its tests to other packages.
package storetest

import "testing"

var Get func() int

func TestStore(t *testing.T) {
	if Get() != 1 {
		t.Fail()
	}
}
