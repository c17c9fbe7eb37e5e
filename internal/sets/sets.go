// Package sets treats slices as sets, and keeps their order.
package sets

import "slices"

// Of returns the items as a map.
func Of[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Without returns the items that are not among others.
func Without[T comparable](items, others []T) []T {
	set := Of(others)
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return set[item] })
}

// Only returns the items that are among others.
func Only[T comparable](items, others []T) []T { return Without(items, Without(items, others)) }

// Where returns the items that pass a test, in a new slice.
func Where[T any](items []T, passes func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !passes(item) })
}
