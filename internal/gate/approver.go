package gate

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gate/forge"
)

const soleMaintainer = ". A sole maintainer can set approval.allow-author: true on the target branch"

// unfit describes an account that may not approve, or is empty.
func (c *Check) unfit(ctx context.Context, by forge.Account) (string, error) {
	if who := c.barred(by); who != "" { // It spares a call.
		return who, nil
	}
	by, err := c.witness().Identify(ctx, by)
	if who := c.barred(by); err != nil || who != "" {
		return who, err
	}
	policy := c.Settings.Approval
	switch {
	case by.Standing == forge.ReadOnly:
		return by.Name + ", who has no write access", nil
	case by.Standing == forge.Unknown && !policy.Lists(by.Name) && c.job.Forge == forge.GitLab:
		return by.Name + ", who is not in approval.approvers, on a project where outsiders can comment", nil
	case by.Standing == forge.Unknown && !policy.Lists(by.Name) && !policy.Trusts():
		return by.Name + ", whose write access this job cannot check. Give guard the job's GITHUB_TOKEN, or list the account in approval.approvers", nil
	case policy.AllowAuthor:
		return "", nil
	}
	if brought, err := c.broughtBy(ctx, by); err != nil || brought {
		return by.Name + ", who pushed a commit that brought a finding, and so counts as its author" + soleMaintainer, err
	}
	return "", nil
}

// barred describes an account that its name and kind alone rule out, or is empty.
func (c *Check) barred(by forge.Account) string {
	switch policy := c.Settings.Approval; {
	case by.Name == "":
		return "an account that has been deleted"
	case by.Bot:
		return by.Name + ", a bot or an app"
	case by.Opener && !policy.AllowAuthor:
		return by.Name + ", the change's author" + soleMaintainer
	case len(policy.Approvers) > 0 && !policy.Lists(by.Name):
		return by.Name + ", who is not in approval.approvers"
	}
	return ""
}

// broughtBy reports whether the account brought one of the present findings.
// A push that brings none, such as a rebase or a mended typo, makes nobody an author.
func (c *Check) broughtBy(ctx context.Context, by forge.Account) (bool, error) {
	history, err := c.witness().History(ctx)
	if err != nil {
		return false, err
	}
	pushes := slices.DeleteFunc(slices.Clone(history.Pushes), func(push forge.Push) bool { return !strings.EqualFold(push.By, by.Name) })
	if brought, err := c.anyBrings(ctx, pushes); brought || err != nil || history.Whole {
		return brought, err
	}
	commits, err := c.commitsBy(by, history.Head)
	if err != nil {
		return false, err
	}
	return c.anyBrings(ctx, commits)
}

// anyBrings goes through pushes from the newest.
func (c *Check) anyBrings(ctx context.Context, pushes []forge.Push) (bool, error) {
	for _, push := range pushes {
		after, err := c.at(ctx, forge.Version{Head: push.After})
		if err != nil || after == nil { // What cannot be compared may have brought anything.
			return true, err
		}
		later := c.stopsBeyond(after)
		if len(later) == len(c.stopsBeyond(nil)) { // All came later, so no earlier push matters.
			return false, nil
		}
		before, err := c.at(ctx, forge.Version{Head: push.Before})
		if err != nil || len(without(c.stopsBeyond(before), later)) > 0 {
			return true, err
		}
	}
	return false, nil
}

// commitsBy stands in where the forge does not say who pushed. It returns, as pushes, the change's
// commits that name the account as their author. That can be forged, but it only ever refuses.
func (c *Check) commitsBy(by forge.Account, head string) (commits []forge.Push, err error) {
	tip := c.Head
	if head != "" {
		if tip, err = c.Repo.Resolve(head); err != nil {
			return nil, err
		}
	}
	base, err := c.Repo.MergeBase(c.Base, tip) // It deepens a shallow clone.
	if err != nil {
		return nil, err
	}
	log, err := c.Repo.Git("log", "--no-show-signature", "--topo-order", "--format=%H%x00%P%x00%an%x00%ae", base.ID+".."+tip.ID, "--")
	// Both forges give each account an address such as 123+name@users.noreply.github.com.
	address := regexp.MustCompile(`(?i)^(\d+[+-])?` + regexp.QuoteMeta(by.Name) + `@`)
	for line := range strings.Lines(log) {
		fields := strings.SplitN(line, "\x00", 4)
		id, parents, name, email := fields[0], fields[1], fields[2], fields[3]
		hasName := strings.EqualFold(name, by.Name) || name == by.FullName && name != ""
		if hasName || address.MatchString(email) {
			parent, _, _ := strings.Cut(parents, " ")
			commits = append(commits, forge.Push{Before: parent, After: id})
		}
	}
	return commits, err
}
