// Package suggest finds the name that a misspelling was meant to be.
package suggest

import (
	"cmp"
	"slices"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the one of names, which must not be empty, that is closest to typed.
func Nearest[Name ~string](typed string, names []Name) Name {
	return slices.MinFunc(names, func(a, b Name) int {
		return cmp.Compare(levenshtein.ComputeDistance(typed, string(a)), levenshtein.ComputeDistance(typed, string(b)))
	})
}
