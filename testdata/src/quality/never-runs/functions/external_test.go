package functions_test

import (
	"testing"

	"quality/never-runs/functions"
)

func TestFromOutside(t *testing.T) { functions.XTestFromOutside(t) }
