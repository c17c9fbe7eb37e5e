package replay

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/settings"
)

// DefaultCount is how many commits are replayed when nothing else limits them.
const DefaultCount = 300

// Options say which commits to replay.
type Options struct {
	Dir   string
	Range string       // a revision or A..B; HEAD if empty
	Count int          // at most this many, if above zero
	Since string       // a date as git reads it
	Tier  finding.Tier // if set, only its stops are listed
}

// Select lists the first-parent commits that have a parent. All are judged by
// today's settings, so that a setting can be tried before it is committed.
func Select(ctx context.Context, o Options) (History, error) {
	r, err := git.Open(ctx, o.Dir)
	if err != nil {
		return History{}, err
	}
	defer r.Close()
	h := History{dir: o.Dir, tier: o.Tier}
	if h.IDs, err = list(r, o); err != nil {
		return History{}, err
	}
	if n := len(h.IDs); n > 0 {
		oldest, err := r.Lookup(h.IDs[n-1])
		if err != nil {
			return History{}, err
		}
		parent, err := r.Lookup(oldest.ID + "^")
		if err != nil {
			return History{}, err
		}
		if !parent.Exists() {
			h.IDs, h.Shallow = h.IDs[:n-1], len(oldest.Parents) > 0
		}
	}
	h.settings, err = presentSettings(r)
	// Advice on tests that were merged long ago says nothing of what guard would cost.
	h.settings.Rules = maps.Collect(maps.All(h.settings.Rules))
	h.settings.Rules[finding.TestQuality] = finding.Off
	return h, err
}

func list(r *git.Repo, o Options) ([]string, error) {
	from, to, isRange := strings.Cut(strings.Replace(o.Range, "...", "..", 1), "..")
	tip, err := r.Resolve(cmp.Or(to, from, "HEAD"))
	if isRange && to == "" {
		tip, err = r.Resolve("HEAD")
	}
	if err != nil {
		return nil, err
	}
	args := []string{"rev-list", "--first-parent", tip.ID}
	if isRange {
		start, err := r.Resolve(cmp.Or(from, "HEAD"))
		if err != nil {
			return nil, err
		}
		args = append(args, "^"+start.ID)
	}
	if o.Since != "" {
		age, err := since(r, o.Since)
		if err != nil {
			return nil, err
		}
		args = append(args, age)
	} else if !isRange {
		o.Count = cmp.Or(o.Count, DefaultCount)
	}
	if o.Count > 0 {
		args = append(args, "--max-count="+strconv.Itoa(o.Count))
	}
	out, err := r.Git(append(args, "--")...)
	return strings.Fields(out), err
}

// since returns rev-list's flag for a date. Its own --since would take nonsense
// to mean now, and a bare day to mean this hour of that day.
func since(r *git.Repo, date string) (string, error) {
	if _, err := time.Parse(time.DateOnly, date); err == nil {
		date += " 00:00:00"
	}
	seconds, err := r.Git("-c", "guard.since="+date, "config", "--type=expiry-date", "guard.since")
	if err != nil {
		return "", fmt.Errorf("--since %q is not a date: write it as 2026-01-31 or '3 months ago'", date)
	}
	return "--max-age=" + seconds, nil
}

func presentSettings(r *git.Repo) (settings.Settings, error) {
	if _, err := r.Root(); err == nil {
		tree, err := r.WorkTree()
		if err != nil {
			return settings.Settings{}, err
		}
		return settings.Load(tree)
	}
	head, err := r.Lookup("HEAD")
	if err != nil {
		return settings.Settings{}, err
	}
	return settings.Load(r.Tree(head))
}
