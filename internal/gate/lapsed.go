package gate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testguard/testguard/internal/gate/forge"
	"github.com/testguard/testguard/internal/gate/report"
)

// maxEarlier is how many earlier versions of a change are searched for the one that a digest names.
const maxEarlier = 20

// sinceLapse marks what is new since a digest that once approved the change, and continues the sentence that
// says it has lapsed. The stop stands either way, so what cannot be found out is left unsaid.
func (c *Check) sinceLapse(ctx context.Context, mark forge.Mark, r *report.Report) string {
	for _, version := range c.earlierVersions(ctx, mark) {
		if c.options.Extend != nil && !c.mayBeNamedBy(ctx, version, mark) {
			continue
		}
		then, _ := c.at(ctx, version)
		if then == nil || !then.isNamedBy(mark) {
			continue
		}
		// Otherwise anybody could push a finding down the report by naming its digest.
		if objection, err := then.objection(ctx, mark, &report.Report{}); err != nil || objection != "" {
			return ""
		}
		fresh := c.stopsBeyond(then)
		if markNew(r, fresh); len(fresh) == 0 {
			return fmt.Sprintf(" since %.12s, though none is new", version.Head)
		}
		return fmt.Sprintf(" since %.12s, with %s", version.Head, report.Plural(len(fresh), "new finding"))
	}
	return ""
}

// markNew keeps, of several approvals, the one that leaves the least to read.
func markNew(r *report.Report, fingerprints []string) {
	if len(fingerprints) > 0 && (len(r.Unapproved) == 0 || len(fingerprints) < len(r.Unapproved)) {
		r.Unapproved = fingerprints
	}
}

// mayBeNamedBy spares Options.Extend the versions that the comparison alone rules out.
func (c *Check) mayBeNamedBy(ctx context.Context, version forge.Version, mark forge.Mark) bool {
	plain := *c
	plain.options.Extend = nil
	then, err := plain.compareAt(ctx, version)
	return err == nil && then.isNamedBy(mark)
}

// earlierVersions lists what the change has been, the likeliest to have been reviewed first.
func (c *Check) earlierVersions(ctx context.Context, mark forge.Mark) (versions []forge.Version) {
	add := func(version forge.Version) {
		if version.Head != "" && !slices.ContainsFunc(versions, func(v forge.Version) bool { return v.Head == version.Head }) {
			versions = append(versions, version)
		}
	}
	if c.witness() != nil {
		if mark.By != nil && !mark.Comment {
			reviewed, _ := c.witness().Reviewed(ctx, mark)
			add(reviewed)
		}
		history, _ := c.witness().History(ctx) // It still names what a forced push replaced.
		for _, push := range history.Pushes {
			add(forge.Version{Head: push.Before})
		}
	}
	if c.Base.Exists() {
		commits, _ := c.Repo.Git("rev-list", "--first-parent", "--max-count="+strconv.Itoa(maxEarlier), c.Base.ID+".."+c.Head.ID, "--")
		for id := range strings.FieldsSeq(commits) {
			add(forge.Version{Head: id})
		}
	}
	return versions[:min(len(versions), maxEarlier)]
}
