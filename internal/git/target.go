package git

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Target is the branch that a change is meant for.
type Target struct {
	Name string // as git abbreviates it, such as origin/main
	Why  string // how it was chosen
	Tip  Commit
	Base Commit // where the change leaves it
	// Itself is set where the work is on the target, which has no remote, so its commits are compared with nothing.
	Itself bool
}

var mainNames = []string{"main", "master", "develop", "trunk"}

// branch is one local or remote-tracking branch.
type branch struct {
	ref, name, id string
	symref        string
	upstream      string
	current       bool
}

type branches []branch

func (r *Repo) branches() (branches, error) {
	out, err := r.Git("for-each-ref", "--format=%(refname)%00%(objectname)%00%(symref)%00%(upstream)%00%(HEAD)", "refs/heads", "refs/remotes")
	var all branches
	for line := range strings.SplitSeq(out, "\n") {
		if f := strings.Split(line, "\x00"); len(f) == 5 {
			all = append(all, branch{ref: f[0], name: strings.SplitN(f[0], "/", 3)[2], id: f[1], symref: f[2], upstream: f[3], current: f[4] == "*"})
		}
	}
	return all, err
}

// first returns the first of refs that exists.
func (all branches) first(refs ...string) (branch, bool) {
	for _, ref := range refs {
		if i := slices.IndexFunc(all, func(b branch) bool { return b.ref == ref }); i >= 0 {
			if all[i].symref != "" {
				return all.first(all[i].symref)
			}
			return all[i], true
		}
	}
	return branch{}, false
}

func under(prefix string, names ...string) []string {
	refs := make([]string, len(names))
	for i, name := range names {
		refs[i] = prefix + name
	}
	return refs
}

// LocalTarget chooses the target of the work at heads: the branch's own setting,
// else the nearest of the remote's default and release branches, else the local
// main branch. name is the revision that the user gave for the head, if any.
func (r *Repo) LocalTarget(name string, heads ...Commit) (Target, error) {
	all, err := r.branches()
	if err != nil {
		return Target{}, err
	}
	own := all.named(name)
	if b, ok, err := r.ownTarget(all, own); err != nil {
		return Target{}, err
	} else if ok {
		return r.target(b, "this branch's git setting", heads)
	}
	// In a fork, "upstream" is where changes are merged.
	for _, remote := range append([]string{"upstream", "origin"}, r.remotesWith("url")...) {
		prefix := "refs/remotes/" + remote + "/"
		if b, ok := all.first(under(prefix, append([]string{"HEAD"}, mainNames...)...)...); ok {
			target, err := r.target(b, "the remote's default branch", heads)
			if err != nil {
				return Target{}, err
			}
			return r.nearestRelease(target, own, all, prefix, heads)
		}
	}
	b, ok := all.first(under("refs/heads/", mainNames...)...)
	why := "the local main branch"
	if only := len(all) == 1 && all[0].current && name == ""; !ok && only {
		b, why = all[0], "the only branch"
	} else if !ok {
		return Target{}, errors.New("cannot tell which branch this change is for: name it with --base REV")
	}
	target, err := r.target(b, why, heads)
	target.Itself = b.ref == own.ref
	return target, err
}

// named returns the branch that the user's name for the head means, or the zero branch.
func (all branches) named(name string) branch {
	if i := slices.IndexFunc(all, func(b branch) bool { return b.current }); i >= 0 && (name == "" || name == "HEAD") {
		return all[i]
	}
	b, _ := all.first("refs/heads/"+name, name)
	return b
}

// ownTarget returns the target that the branch's git settings name.
func (r *Repo) ownTarget(all branches, own branch) (branch, bool, error) {
	config, err := r.config()
	if own.ref == "" || err != nil {
		return branch{}, false, err
	}
	section := "branch." + own.name + "."
	if target := config[section+"guard-base"]; target != "" {
		b, ok := all.first("refs/heads/"+target, "refs/remotes/"+target, target)
		if !ok {
			err = fmt.Errorf("git setting %sguard-base names %q, which is no branch: correct it with git config", section, target)
		}
		return b, ok, err
	}
	if target := config[section+"gh-merge-base"]; target != "" { // GitHub's command line keeps a pull request's base here.
		if b, ok := all.first("refs/remotes/origin/"+target, "refs/heads/"+target); ok {
			return b, true, nil
		}
	}
	upstream, ok := all.first(own.upstream)
	if !ok {
		return branch{}, false, nil
	}
	pushedCopy, err := r.pushesTo(own, upstream, all, config)
	return upstream, !pushedCopy, err
}

func (r *Repo) target(b branch, why string, heads []Commit) (Target, error) {
	tip, err := r.Resolve(b.id)
	if err != nil {
		return Target{}, err
	}
	base, err := r.MergeBase(tip, heads...)
	return Target{Name: b.name, Why: why, Tip: tip, Base: base}, err
}

// nearestRelease returns the release branch that holds more of head's history than best does, else best.
func (r *Repo) nearestRelease(best Target, own branch, all branches, prefix string, heads []Commit) (Target, error) {
	if best.Base.ID == heads[0].ID {
		return best, nil
	}
	release := regexp.MustCompile(`^(releases?|stable)[-/_](branch[-./])?(go|v)?\d`)
	for _, b := range all {
		name, ok := strings.CutPrefix(b.ref, prefix)
		if !ok || !release.MatchString(name) {
			continue
		}
		tip, err := r.Resolve(b.id)
		if err != nil {
			return Target{}, err
		}
		if tip.Time.Before(best.Base.Time) { // It cannot hold anything newer, and most are this old.
			continue
		}
		other, err := r.target(b, "the nearest release branch", heads)
		if errors.Is(err, ErrUnrelated) || err == nil && other.Base.ID == best.Base.ID {
			continue
		} else if err != nil {
			return Target{}, err
		}
		nearer, err := r.isAncestor(best.Base.ID, other.Base.ID)
		if err != nil {
			return Target{}, err
		}
		if pushedCopy, err := r.wasCalled(own, name); err != nil {
			return Target{}, err
		} else if nearer && !pushedCopy {
			best = other
		}
	}
	return best, nil
}
