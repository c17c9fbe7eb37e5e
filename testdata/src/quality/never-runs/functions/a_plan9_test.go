package functions

import "testing"

func TestPlan9(t *testing.T) { testOnAnotherOS(t) }
