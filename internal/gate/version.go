package gate

import (
	"context"
	"errors"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/forge"
	"github.com/testguard/testguard/internal/git"
)

// at returns the check of another version of the change, or nil if there is none that can still be compared.
func (c *Check) at(ctx context.Context, version forge.Version) (*Check, error) {
	if version.Head == "" {
		return nil, nil
	}
	sameHead := version.Head == c.Head.ID && c.Uncommitted == ""
	if sameBase := version.Base == "" || version.Base == c.Base.ID; sameHead && sameBase {
		return c, nil
	}
	if then, ok := c.versions[version]; ok {
		return then, nil
	}
	then, err := c.compareAt(ctx, version)
	if err != nil && !c.isLost(err) {
		return nil, err
	}
	c.versions[version] = then
	return then, nil
}

func (c *Check) compareAt(ctx context.Context, version forge.Version) (_ *Check, err error) {
	then := *c
	then.Uncommitted = ""
	if then.Head, err = c.Repo.Resolve(version.Head); err != nil {
		return nil, err
	}
	if version.Base != "" {
		then.Base, err = c.Repo.Resolve(version.Base)
	} else {
		then.Base, err = c.Repo.MergeBase(c.target.Tip, then.Head)
	}
	if err != nil {
		return nil, err
	}
	if then.Change, err = c.Repo.Diff(c.Repo.Tree(then.Base), c.Repo.Tree(then.Head)); err != nil {
		return nil, err
	}
	if err = then.compare(); err == nil && c.options.Extend != nil {
		err = then.addFindings(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &then, nil
}

// isLost reports whether trying again would not bring a commit. Servers have many
// ways to say that one is gone, so a failed fetch counts whenever the server still answers.
func (c *Check) isLost(err error) bool {
	if errors.Is(err, git.ErrFetch) && !git.Gone(err) {
		_, err = c.Repo.FetchBranch(c.target.Name)
	}
	return err == nil || git.Gone(err) || errors.Is(err, git.ErrUnrelated)
}

// stopsBeyond returns the fingerprints of the stops that c has and other, which may be nil, has not.
func (c *Check) stopsBeyond(other *Check) []string {
	var fingerprints []string
	for _, f := range finding.Stops(c.Result.Findings) {
		fingerprints = append(fingerprints, f.Fingerprint)
	}
	if other == nil {
		return fingerprints
	}
	return without(fingerprints, other.stopsBeyond(nil))
}

// without subtracts one multiset from another.
func without(all, some []string) (rest []string) {
	count := map[string]int{}
	for _, item := range some {
		count[item]++
	}
	for _, item := range all {
		if count[item]--; count[item] < 0 {
			rest = append(rest, item)
		}
	}
	return rest
}
