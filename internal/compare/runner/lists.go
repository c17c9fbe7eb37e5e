package runner

import (
	"slices"

	"github.com/testguard/testguard/internal/sets"
)

// only returns the items for which keep holds.
func only[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// every reports whether ok holds for all the items.
func every[T any](items []T, ok func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !ok(item) })
}

func isSubset(some, all []string) bool { return len(sets.Without(some, all)) == 0 }

// difference returns the words that only one of two lists has.
func difference(a, b []string) []string { return append(sets.Without(a, b), sets.Without(b, a)...) }

// prefer is only, unless that would leave nothing.
func prefer[T any](items []T, keep func(T) bool) []T {
	if kept := only(items, keep); len(kept) > 0 {
		return kept
	}
	return items
}
