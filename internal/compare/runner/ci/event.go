package ci

import "slices"

// An event is a typical reason for a pipeline. Conditions are evaluated for each.
type event struct {
	when           When
	github, gitlab string // its name on each forge
	branch, tag    string
}

var events = [...]event{
	{when: Always, github: "pull_request", gitlab: "merge_request_event"},
	{when: Always, github: "push", gitlab: "push", branch: "a-topic"},
	{when: AfterMerge, github: "push", gitlab: "push", branch: "main"},
	{when: AfterMerge, github: "push", gitlab: "push", branch: "master"},
	{when: AfterMerge, github: "push", gitlab: "push", tag: "v1.0.0"},
	{when: AfterMerge, github: "schedule", gitlab: "schedule", branch: "main"},
	{when: ByHand, github: "workflow_dispatch", gitlab: "web", branch: "main"},
}

// occasions says, for each of events, how often something runs on it.
type occasions [len(events)]When

func everyOccasion() (o occasions) {
	for i, e := range events {
		o[i] = e.when
	}
	return o
}

// and keeps the occasions that a further condition allows.
func (o occasions) and(allows func(event) When) occasions {
	for i, e := range events {
		if o[i] > Never {
			o[i] = min(o[i], allows(e))
		}
	}
	return o
}

func (o occasions) best() When { return slices.Max(o[:]) }

// likeliest returns the first event on which it runs most often.
func (o occasions) likeliest() event { return events[slices.Index(o[:], o.best())] }

func onlyIf(ok bool, when When) When {
	if ok {
		return when
	}
	return Never
}
