package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrFetch marks a failure to get something from a remote. Trying again may help.
var ErrFetch = errors.New("could not fetch")

var errUnknown = errors.New("unknown revision")

// Gone reports whether err means that the clone lacks a commit and the remote will not
// give it, as after a forced push or without credentials. Trying again would not help.
func Gone(err error) bool {
	failure, ok := errors.AsType[*GitError](err)
	return errors.Is(err, errUnknown) || ok && regexp.MustCompile(`not our ref|terminal prompts disabled|Authentication failed`).MatchString(failure.Stderr)
}

const (
	fetchTimeout = 5 * time.Minute
	askTimeout   = 30 * time.Second
)

// fetchFlags make a fetch add objects and change nothing else.
var fetchFlags = []string{"--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--no-auto-gc", "--stdin"}

// network runs a git command that talks to a remote, with one id a line as its input.
func (r *Repo) network(limit time.Duration, ids []string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(r.ctx, limit)
	defer cancel()
	cmd := r.command(ctx, args...)
	cmd.Env = append(cmd.Environ(), "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	cmd.WaitDelay = time.Second // git's transport helper may outlive it, and hold the pipes.
	out, err := Output(cmd)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "", fmt.Errorf("no answer in %v", limit)
	}
	return out, err
}

// withoutCredentials removes the user and password that CI jobs put in a remote's address.
func withoutCredentials(message string) string {
	return regexp.MustCompile(`://[^/\s]*@`).ReplaceAllString(message, "://")
}

// remotesWith returns, sorted, the remotes that have the setting remote.NAME.key.
func (r *Repo) remotesWith(key string) []string {
	config, _ := r.config() // Unreadable settings stop every other git command too.
	var names []string
	for setting := range maps.Keys(config) {
		if rest, ok := strings.CutPrefix(setting, "remote."); ok && config[setting] != "false" {
			if name, ok := strings.CutSuffix(rest, "."+key); ok {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// sources returns where to fetch from, best first.
func (r *Repo) sources() []string {
	own := r.remotesWith("url")
	if slices.Contains(own, "origin") {
		own = []string{"origin"}
	}
	return slices.Concat(r.Remotes, own)
}

func (r *Repo) shallow() (bool, error) {
	out, err := r.Git("rev-parse", "--is-shallow-repository")
	return out == "true", err
}

// fetchCommits fetches commits by id, depth deep if the clone is shallow.
func (r *Repo) fetchCommits(depth int, ids ...string) error {
	shallow, err := r.shallow()
	if err != nil {
		return err
	}
	args := append([]string{"fetch"}, fetchFlags...)
	if shallow { // --depth would make a full clone shallow.
		args = append(args, "--depth="+strconv.Itoa(depth))
	}
	err = errors.New("the clone has no remote")
	for _, remote := range r.sources() {
		if _, err = r.network(fetchTimeout, ids, append(args, "--", remote)...); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%w commit %.12s (%w): try again, or clone with full history", ErrFetch, ids[0], err)
}

// fetchRevision fetches what rev needs. It returns the zero Commit if that would not help.
func (r *Repo) fetchRevision(rev string) (Commit, error) {
	if len(r.sources()) == 0 {
		return Commit{}, nil
	}
	if isID(rev) {
		if err := r.fetchCommits(1, rev); err != nil {
			return Commit{}, err
		}
		return r.Lookup(rev)
	}
	if branch, ok := strings.CutPrefix(rev, "origin/"); ok && !strings.ContainsAny(rev, "~^") {
		return r.FetchBranch(branch) // A job's clone often has one branch only.
	}
	// In a full clone, any other unknown name is a mistake.
	if shallow, err := r.shallow(); err != nil || !shallow {
		return Commit{}, err
	}
	if i := strings.LastIndexAny(rev, "~^"); i > 0 {
		return r.fetchAncestor(rev[:i], rev[i], cmp.Or(rev[i+1:], "1"))
	}
	return r.FetchBranch(rev)
}

// fetchAncestor follows rev~n or rev^n through the recorded parents.
func (r *Repo) fetchAncestor(rev string, step byte, count string) (Commit, error) {
	n, err := strconv.Atoi(count)
	if err != nil || n < 1 {
		return Commit{}, nil
	}
	c, err := r.Resolve(rev)
	if err != nil || step == '^' && n > len(c.Parents) {
		return Commit{}, err
	}
	if step == '^' {
		return r.Resolve(c.Parents[n-1])
	}
	for ; n > 0 && err == nil; n-- {
		c, err = r.Parent(c)
	}
	return c, err
}

// FetchBranch returns the remote's present tip of a branch, or the zero Commit
// if it has no such branch. It writes no ref.
func (r *Repo) FetchBranch(name string) (Commit, error) {
	sources := r.sources()
	if len(sources) == 0 {
		return Commit{}, nil
	}
	// Only the first source is asked: on a fork, the same name is another branch.
	ref := "refs/heads/" + name
	out, err := r.network(askTimeout, nil, "ls-remote", "--", sources[0], ref)
	if err != nil {
		return Commit{}, fmt.Errorf("%w branch %s (%w): try again, or fetch it first", ErrFetch, name, err)
	}
	for line := range strings.SplitSeq(out, "\n") {
		if id, ok := strings.CutSuffix(line, "\t"+ref); ok {
			return r.Resolve(id)
		}
	}
	return Commit{}, nil
}

// fetchPromised gets a partial clone's trees or blobs in one round trip.
func (r *Repo) fetchPromised(ids []string) (fetched bool, err error) {
	remote, _ := r.Config("extensions.partialclone")
	if promisors := r.remotesWith("promisor"); len(promisors) > 0 {
		remote = promisors[0]
	}
	if remote == "" {
		return false, nil
	}
	args := slices.Concat([]string{"-c", "fetch.negotiationAlgorithm=noop", "fetch", "--filter=blob:none"}, fetchFlags, []string{"--", remote})
	if _, err := r.network(fetchTimeout, ids, args...); err != nil {
		return false, fmt.Errorf("%w this partial clone's files (%w): try again, or clone without --filter", ErrFetch, err)
	}
	return true, nil
}
