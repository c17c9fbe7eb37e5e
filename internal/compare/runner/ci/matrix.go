package ci

import "slices"

// matrixOf returns the combinations of a GitHub job's matrix.
func matrixOf(matrix *node) []*node {
	keys := slices.DeleteFunc(matrix.keys(), func(key string) bool { return key == "include" || key == "exclude" })
	agrees := func(combination, entry *node) bool {
		return !slices.ContainsFunc(keys, func(key string) bool {
			return entry.get(key) != nil && entry.get(key).text() != combination.get(key).text()
		})
	}
	all := slices.DeleteFunc(combinations(matrix, keys), func(combination *node) bool {
		return slices.ContainsFunc(matrix.get("exclude").items(), func(entry *node) bool { return agrees(combination, entry) })
	})
	if matrix.text() != "" { // computed
		return []*node{matrix}
	}
	if len(keys) == 0 && matrix.get("include") != nil {
		all = nil
	}
	original := len(all)
	for _, entry := range matrix.get("include").items() {
		extended := false
		for i, combination := range all[:original] {
			if agrees(combination, entry) {
				all[i], extended = overlay(combination, entry), true
			}
		}
		if !extended {
			all = append(all, entry)
		}
	}
	return all
}

// combinations returns each choice of one value for every key of a matrix.
func combinations(matrix *node, keys []string) []*node {
	all := []*node{{fields: map[string]*node{}}}
	for _, key := range keys {
		var next []*node
		for _, partial := range all {
			for _, value := range matrix.get(key).items() {
				next = append(next, overlay(partial, &node{fields: map[string]*node{key: value}}))
			}
		}
		all = next[:min(len(next), maxCombinations)]
	}
	return all
}
