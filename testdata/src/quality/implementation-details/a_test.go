package a

import (
	"bytes"
	"reflect"
	"testing"
	_ "unsafe"
)

func TestOtherPackage(t *testing.T) {
	reflect.ValueOf(bytes.NewReader(nil)).Elem().FieldByName("i") // want `the unexported field i by reflection`
	reflect.ValueOf(bytes.NewReader(nil)).Elem().FieldByName("Size")
}

type own struct{ n int }

func TestOwnTypes(t *testing.T) {
	reflect.ValueOf(own{}).FieldByName("n")
	reflect.ValueOf(newCart()).FieldByName("items")
}

//go:linkname nanotime runtime.nanotime
func nanotime() int64 // want `the test links to runtime.nanotime`
