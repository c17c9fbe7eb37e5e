package forge

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	gitlab "gitlab.com/gitlab-org/api/client-go"
)

// History has two sources. The request's notes tell of the pushes since it was
// opened, and the project's events, which a job's token cannot read, of the earlier ones too.
func (g *gitLabAPI) History(ctx context.Context) (History, error) {
	if err := g.readNotes(ctx); err != nil {
		return History{}, err
	}
	history := History{Head: g.job.Head, Pushes: g.notedPushes()}
	if g.isJobToken || g.request.SourceProjectID == 0 { // The fork may be deleted.
		return history, nil
	}
	logged, err := g.loggedPushes()
	if err != nil && !errors.Is(err, gitlab.ErrNotFound) { // The token cannot read a private fork.
		return History{}, g.failed(err)
	}
	history.Pushes = append(history.Pushes, logged...)
	slices.SortStableFunc(history.Pushes, func(a, b Push) int { return b.at.Compare(a.at) })
	history.Whole = len(logged) > 0 && logged[len(logged)-1].Before == "" && history.reachesHead()
	return history, nil
}

// notedPushes reads the notes "added 2 commits", which end with a link to the version before.
func (g *gitLabAPI) notedPushes() (pushes []Push) {
	added, link := regexp.MustCompile(`^added \d+ commit`), regexp.MustCompile(`start_sha=([0-9a-f]{40})\)\s*$`)
	after := cmp.Or(g.request.SHA, g.job.Head)
	for _, note := range g.notes {
		if !note.System || !added.MatchString(note.Body) {
			continue
		}
		push := Push{After: after, By: note.Author.Username, at: *note.CreatedAt}
		if m := link.FindStringSubmatch(note.Body); m != nil {
			push.Before = commit(m[1])
		}
		pushes, after = append(pushes, push), cmp.Or(push.Before, after)
	}
	return pushes
}

// loggedPushes reads the source project's pushes, newest first, back to the one that made the branch.
func (g *gitLabAPI) loggedPushes() (pushes []Push, _ error) {
	read := 0
	for event, err := range gitlab.Scan2(func(page gitlab.PaginationOptionFunc) ([]*gitlab.ProjectEvent, *gitlab.Response, error) {
		options := &gitlab.ListProjectVisibleEventsOptions{ListOptions: fullPages, Action: new(gitlab.PushedEventType)}
		return g.client.Events.ListProjectVisibleEvents(g.request.SourceProjectID, options, page)
	}) {
		if read++; err != nil || read > maxPushes {
			return pushes, err
		}
		if event == nil || event.PushData.RefType == "tag" || event.PushData.Ref != g.request.SourceBranch {
			continue
		}
		at, _ := time.Parse(time.RFC3339, event.CreatedAt) // It only orders the pushes.
		push := Push{commit(event.PushData.CommitFrom), commit(event.PushData.CommitTo), cmp.Or(event.AuthorUsername, event.Author.Username), at}
		if pushes = append(pushes, push); push.Before == "" {
			break
		}
	}
	return pushes, nil
}
