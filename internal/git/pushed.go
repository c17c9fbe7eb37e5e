package git

import (
	"regexp"
	"slices"
	"strings"
)

// A branch's own pushed copy must never be its target: all that was pushed would pass unseen.

var renamed = regexp.MustCompile(`(?m)^\w+ Branch: (?:renamed|copied) refs/heads/(\S+) to `)

// reflog returns "ID SUBJECT" for each entry of a ref's log, the newest first.
func (r *Repo) reflog(ref string) (string, error) {
	return r.Git("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
}

// wasCalled reports whether name is the branch's, or was before git branch -m or -c.
func (r *Repo) wasCalled(own branch, name string) (bool, error) {
	if own.ref == "" || own.name == name {
		return own.ref != "", nil
	}
	log, err := r.reflog(own.ref)
	return slices.ContainsFunc(renamed.FindAllStringSubmatch(log, -1), func(match []string) bool { return match[1] == name }), err
}

// pushesTo reports whether own's upstream is where own is pushed, and not what it is stacked on.
func (r *Repo) pushesTo(own, upstream branch, all branches, config map[string]string) (bool, error) {
	name := strings.TrimPrefix(config["branch."+own.name+".merge"], "refs/heads/")
	if !strings.HasPrefix(upstream.ref, "refs/remotes/") {
		return false, nil
	}
	if same, err := r.wasCalled(own, name); same || err != nil {
		return same, err
	}
	if slices.Contains(mainNames, name) { // Work that is pushed there has arrived.
		return false, nil
	}
	log, err := r.reflog(upstream.ref)
	push := regexp.MustCompile(`(?m)^(\w+) update by push$`).FindStringSubmatch(log)
	if err != nil || push == nil {
		return false, err
	}
	// This clone has pushed to it: from the local branch of that name, if that holds what was pushed.
	namesake, ok := all.first("refs/heads/" + name)
	if !ok {
		return true, nil
	}
	held, err := r.isAncestor(push[1], namesake.id)
	return !held, err
}

func (r *Repo) isAncestor(id, of string) (bool, error) {
	_, err := r.Git("merge-base", "--is-ancestor", id, of)
	if exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}
