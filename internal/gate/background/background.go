// Package background fetches what a reviewer would: the production code behind a
// finding, the commit that added a lost check, and the author's reasons.
//
// It runs after the verdict, and only where something stops. What cannot be had
// at once is left out, so nothing here is an error.
package background

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/testguard/testguard/internal/compare/golden"
	"github.com/testguard/testguard/internal/compare/production"
	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/settings"
)

// timeLimit is for all the questions together.
const timeLimit = time.Second

// A Change is what a report is about. When it is uncommitted, Upto is the commit below it.
type Change struct {
	change.Change
	Repo       *git.Repo
	Settings   settings.Settings
	From, Upto git.Commit
}

// Add fills in the context of r and of its stops.
func (c Change) Add(ctx context.Context, r *report.Report) {
	var stops []*finding.Finding
	r.Findings = slices.Clone(r.Findings)
	for i, f := range r.Findings {
		if f.Severity == finding.Stop {
			stops = append(stops, &r.Findings[i])
		}
	}
	if len(stops) == 0 {
		return
	}
	r.TestsOnly = !slices.ContainsFunc(c.Files, func(f change.File) bool {
		return production.Holds(f.Path) && !golden.Watches(c.Settings, f.Path)
	})
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var undone git.Commit
	var wg sync.WaitGroup // Each writes fields of its own.
	wg.Go(func() { r.Reasons = c.addReasons(ctx, stops) })
	wg.Go(func() { c.addOrigins(ctx, stops) })
	wg.Go(func() { undone = c.Repo.Undone(ctx, c.From, c.Change) })
	c.addProduction(ctx, stops)
	wg.Wait()
	if undone.Exists() {
		r.Reverts = commitOf(undone)
	}
	// To undo a commit that only added tests is to remove them.
	if undone.Exists() && slices.ContainsFunc(c.Files, func(f change.File) bool { return production.IsCode(f.Path) }) {
		for _, f := range stops {
			if f.Rule.FollowsCode() {
				f.Tier = finding.Routine
				*f = f.Graded()
			}
		}
		finding.Sort(r.Findings)
	}
}

func commitOf(c git.Commit) *finding.Commit {
	return &finding.Commit{ID: c.ID, Subject: c.Subject, Date: c.Time}
}

func (c Change) addReasons(ctx context.Context, stops []*finding.Finding) (reasons []report.Reason) {
	// This reads only the change's own commits, so the time limit need not cost the author a hearing.
	for _, trailer := range c.Repo.Trailers(context.WithoutCancel(ctx), c.From, c.Upto, "Guard-Reason") {
		reasons = append(reasons, report.Reason{Commit: trailer.Commit, Text: trailer.Text})
		for _, f := range stops {
			if slices.Contains(trailer.Files, f.Path) && !slices.Contains(f.Reasons, trailer.Text) {
				f.Reasons = append(f.Reasons, trailer.Text)
			}
		}
	}
	return reasons
}
