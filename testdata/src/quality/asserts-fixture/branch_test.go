package a

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRowChoosesTheAssertion(t *testing.T) {
	for text, fails := range map[string]bool{"1": false, "x": true} {
		t.Run(text, func(t *testing.T) {
			_, err := strconv.Atoi(text)
			if fails {
				assert.Error(t, err)
				return
			}
			assert.NoError(t, err)
		})
	}
}

func TestKeysAreDistinct(t *testing.T) {
	seen := map[string]bool{strconv.Itoa(1): true, strconv.Itoa(2): true}
	assert.Len(t, seen, 2)
}
