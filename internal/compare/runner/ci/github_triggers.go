package ci

import "slices"

func triggerNames(on *node) []string {
	return slices.DeleteFunc(append(on.keys(), on.texts()...), func(name string) bool { return name == "" })
}

// onlyCalled reports whether no event starts a workflow, but another workflow may.
func onlyCalled(on *node) bool {
	names := triggerNames(on)
	return slices.Contains(names, "workflow_call") && !slices.ContainsFunc(names, func(name string) bool { return name != "workflow_call" && name != "workflow_dispatch" })
}

// filterOf reads a pair of settings such as paths and paths-ignore.
func filterOf(trigger *node, key string) PathFilter {
	filter := PathFilter(trigger.get(key).texts())
	for _, pattern := range trigger.get(key + "-ignore").texts() {
		if len(filter) == 0 {
			filter = PathFilter{"**"}
		}
		filter = append(filter, "!"+pattern)
	}
	return filter
}

// pathFilters returns the filter of each trigger that starts a workflow before the merge, or else that of a push.
func pathFilters(on *node) (filters []PathFilter) {
	for _, name := range []string{"pull_request", "pull_request_target", "push"} {
		alone := &node{fields: map[string]*node{name: on.get(name)}}
		isEarly := name != "push" || triggers(alone, events[1]) == Always
		if slices.Contains(triggerNames(on), name) && (isEarly || len(filters) == 0) {
			filters = append(filters, filterOf(on.get(name), "paths"))
		}
	}
	return slices.CompactFunc(filters, slices.Equal)
}

// triggers returns how often a workflow's "on" starts it for an event.
func triggers(on *node, e event) When {
	best := onlyIf(on == nil, Sometimes) // a fragment, which says nothing
	for _, name := range triggerNames(on) {
		branches, tags, types := filterOf(on.get(name), "branches"), filterOf(on.get(name), "tags"), on.get(name, "types").texts()
		var when When
		switch {
		case name == "pull_request" || name == "pull_request_target":
			if e.github != "pull_request" {
				continue
			}
			when = Always
			missesPushes := len(types) > 0 && !slices.Contains(types, "synchronize")
			if missesPushes || !slices.ContainsFunc([]string{"main", "master", "trunk", "develop", "dev"}, branches.Allows) {
				when = Sometimes
			}
		case name == "merge_group":
			when = onlyIf(e.github == "pull_request", Sometimes)
		case name == "push" && e.tag != "":
			when = onlyIf(len(tags) > 0 || len(branches) == 0, Always)
		case name == "push":
			// The default branch may have any name, so a list of branches is taken to hold it.
			takesBranch := e.when == AfterMerge || branches.Allows(e.branch)
			onlyTags := len(branches) == 0 && len(tags) > 0
			when = onlyIf(e.github == name && takesBranch && !onlyTags, Always)
		case isAny(name, "schedule", "release", "workflow_run"):
			when = onlyIf(e.github == "schedule", Always)
		default:
			when = onlyIf(e.when == ByHand, Always)
		}
		best = max(best, when)
	}
	return best
}
