package inventory

import "testing"

func TestOutsideATestFile(t *testing.T) {}

func Lookup() {}
