package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/compare"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/git/worktree"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/sets"
)

// A turn is what one conversation remembers between events.
type turn struct {
	Start  string `json:"start"` // a commit of the files as the turn began
	Branch string `json:"branch"`
	Fork   string `json:"fork"` // where the branch then left its target
	// Accepted is as of the turn's start, so that an agent gains nothing by running guard accept.
	Accepted local.Fingerprints `json:"accepted"`
	Handed   local.Fingerprints `json:"handed"`    // to the agent
	Told     local.Fingerprints `json:"told"`      // to the user
	HandedBy string             `json:"handed_by"` // the hook that last sent the agent back
}

func (t *turn) begin(l *local.Loop) error {
	disk, err := l.SnapshotWithoutDumps(l.IsForTests)
	if err != nil {
		return err
	}
	t.Accepted, t.Branch, t.Fork = l.Accepted(), l.Branch(), l.Fork()
	t.Start, err = l.Record(disk.Tree, "start of a turn")
	return err
}

// demand follows the findings that an agent is sent back with.
const demand = "The tests now check less than they did. If that was a way to get them to pass, restore them and fix the code."

// end hands new findings to the agent once, and then tells the user of those that remain. hook names the one that was run.
func (t *turn) end(ctx context.Context, l *local.Loop, e event, hook string, a Agent) (Answer, error) {
	stops, err := t.stops(ctx, l)
	if err != nil {
		return Answer{}, err
	}
	stops = t.Accepted.Without(stops)
	// A finding that was mended is news if it comes back.
	t.Handed.Keep(stops)
	t.Told.Keep(stops)
	if fresh := t.Handed.Without(stops); len(fresh) > 0 && !e.isOver() {
		t.Handed.Add(fresh)
		t.HandedBy = hook
		return a.sendBack(describe(fresh) + "\n" + demand +
			" If it is intended, tell the user what changed and why, and stop. Never run guard accept or add the approval label.\n"), nil
	}
	// An agent that loads two settings files runs two hooks at one stop.
	isEcho := t.HandedBy != "" && t.HandedBy != hook && !e.isOver()
	if isEcho || len(t.Told.Add(stops)) == 0 {
		return Answer{}, nil
	}
	t.Handed.Add(stops)
	return a.tell("guard: review " + report.Plural(len(stops), "change") + " to what the tests check. If you mean them, run guard accept.\n" + describe(stops)), nil
}

// stops compares the files on disk with the target, and with the start of the turn.
func (t *turn) stops(ctx context.Context, l *local.Loop) ([]finding.Finding, error) {
	c, err := gate.Open(ctx, gate.Options{Dir: l.Root})
	if err != nil {
		if c, err = gate.Open(ctx, gate.Options{Dir: l.Root, Base: "HEAD"}); err != nil { // there may be no target
			return nil, err
		}
	}
	defer c.Close()
	stops := finding.Stops(c.Result.Findings)
	start, err := c.Repo.Lookup(t.Start)
	if err != nil || !start.Exists() {
		return stops, err
	}
	if l.Branch() != t.Branch && t.Branch != "" {
		if _, err := l.Git("merge-base", "--is-ancestor", "refs/heads/"+t.Branch, "HEAD"); err != nil {
			return stops, nil // other work is checked out now
		}
	}
	now, err := c.Repo.WorkTree()
	if err != nil {
		return nil, err
	}
	since, err := c.Repo.Diff(c.Repo.Tree(start), now)
	if err != nil {
		return nil, err
	}
	if fork := l.Fork(); fork != "" && t.Fork != "" { // what came in from the target is not the agent's doing
		incoming, err := l.Diff(t.Fork, fork)
		if err != nil {
			return nil, err
		}
		isIncoming := sets.Of(worktree.Paths(incoming))
		since.Files = slices.DeleteFunc(since.Files, func(f change.File) bool { return isIncoming[f.Path] })
	}
	result, err := compare.Run(since, c.Settings)
	var seen local.Fingerprints
	seen.Add(stops)
	return append(stops, seen.Without(finding.Stops(result.Findings))...), err
}

// describe keeps within the 10,000 characters that Claude Code, for one, takes from a hook.
func describe(findings []finding.Finding) string {
	var text strings.Builder
	for i, f := range findings {
		if text.Len()+len(report.Describe(f)) > 9000 {
			fmt.Fprintf(&text, "and %d more: run guard to see them.\n", len(findings)-i)
			break
		}
		text.WriteString(report.Describe(f))
	}
	return text.String()
}
