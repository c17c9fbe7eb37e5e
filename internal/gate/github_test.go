package gate_test

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/testguard/testguard/internal/gate"
)

const (
	pull       = "/repos/team/repo/pulls/7"
	events     = "/repos/team/repo/issues/7/events"
	activity   = "/repos/team/repo/activity"
	permission = "/repos/team/repo/collaborators/reviewer/permission"
)

func user(login string) object { return object{"login": login, "type": "User"} }

func (w *world) pull(opener, target, head string, labels ...string) object {
	on := list{}
	for _, name := range labels {
		on = append(on, object{"name": name})
	}
	return object{
		"number": 7, "user": user(opener), "labels": on, "updated_at": at(12),
		"base": object{"ref": target, "sha": w.git("rev-parse", target)},
		"head": object{"ref": "feature", "sha": head, "repo": object{"full_name": "team/repo"}},
	}
}

// opened makes both the payload and the API show this request.
func (w *world) opened(opener, head string, labels ...string) {
	w.event["pull_request"], w.answers[pull] = w.pull(opener, "main", head, labels...), w.pull(opener, "main", head, labels...)
}

func labelEvent(kind, label, login string, hour int) object {
	return object{"event": kind, "label": object{"name": label}, "actor": user(login), "created_at": at(hour)}
}

// labelled has the reviewer add a label at ten.
func (w *world) labelled(label string) {
	w.opened("author", w.lostB, label)
	w.answers[events] = list{labelEvent("labeled", label, "reviewer", 10)}
}

// startedBy makes this the run that a label's coming or going starts, at twelve.
func (w *world) startedBy(action, login string) {
	w.event["action"], w.event["label"], w.event["sender"] = action, object{"name": plain}, user(login)
}

// pushed logs a push each hour from seven, given as pairs of an account and a commit.
func (w *world) pushed(pairs ...string) {
	log, before, kind := list{}, zeros, "branch_creation"
	for pair := range slices.Chunk(pairs, 2) {
		entry := object{"actor": user(pair[0]), "before": before, "after": pair[1], "activity_type": kind, "timestamp": at(7 + len(log))}
		log, before, kind = slices.Insert(log, 0, entry), pair[1], "push"
	}
	w.answers[activity] = log
}

func (w *world) queued(base, head string) {
	w.env["GITHUB_EVENT_NAME"] = "merge_group"
	w.event = object{"merge_group": object{"base_sha": base, "head_sha": head, "base_ref": "refs/heads/main", "head_ref": "refs/heads/gh-readonly-queue/main/pr-7-" + base}}
}

// onGitHub is a request that the reviewer has approved.
func onGitHub(w *world) {
	w.env = map[string]string{"GITHUB_EVENT_NAME": "pull_request", "GITHUB_API_URL": w.server.URL, "GITHUB_TOKEN": "secret", "GITHUB_REPOSITORY": "team/repo"}
	w.event = object{"action": "synchronize", "repository": object{"default_branch": "main"}}
	w.answers = map[string]any{permission: object{"permission": "write"}}
	w.labelled(plain)
	w.pushed("author", w.lostB)
}

func TestWhoMayApproveOnGitHub(t *testing.T) {
	byBot := func(w *world) { w.opened("agent[bot]", w.lostB, plain) }
	play(t, onGitHub, []story{
		{"a writer", func(*world) {}, 0, "approved by reviewer"},
		{"triage", func(w *world) { w.answers[permission] = object{"permission": "read", "role_name": "triage"} }, 1, "no write access"},
		{"triage, and listed", func(w *world) {
			w.approval("approvers: [reviewer]")
			w.answers[permission] = object{"permission": "read"}
		}, 1, "no write access"},
		{"no longer a collaborator", func(w *world) { delete(w.answers, permission) }, 1, "no write access"},
		{"access is not told", func(w *world) { w.answers[permission] = http.StatusForbidden }, 1, "list the account in approval.approvers"},
		{"access cannot be asked", func(w *world) { w.answers[permission] = http.StatusNotImplemented }, 75, "could not ask GitHub"},
		{"pushed the branch for a bot to open", func(w *world) { byBot(w); w.pushed("reviewer", w.lostB) }, 1, "counts as its author"},
		{"reviews a bot's own work", func(w *world) { byBot(w); w.pushed("agent[bot]", w.lostB) }, 0, "approved by reviewer"},
		{"pushed one finding", func(w *world) { w.pushed("author", w.lostA, "reviewer", w.lostB) }, 1, "counts as its author"},
		{"pushed a finding that another push follows", func(w *world) { w.pushed("reviewer", w.lostA, "author", w.lostB) }, 1, "counts as its author"},
		{"pushed a finding, and names the digest", func(w *world) {
			w.labelled(plain + ":" + w.digest(w.lostB))
			w.pushed("reviewer", w.lostB)
		}, 1, "counts as its author"},
		{"pushed a mended typo", func(w *world) { w.pushed("author", w.lostA, "reviewer", w.typo, "author", w.lostB) }, 0, "approved by reviewer"},
		{"made the empty branch", func(w *world) { w.pushed("reviewer", w.base, "author", w.lostB) }, 0, "approved by reviewer"},
		{"pushed what is gone", func(w *world) { w.pushed("reviewer", absent, "author", w.lostB) }, 1, "counts as its author"},
		{"pushed, and authors may approve", func(w *world) { w.approval("allow-author: true"); w.pushed("reviewer", w.lostB) }, 0, "approved by reviewer"},
		{"pushes cannot be asked", func(w *world) { w.answers[activity] = http.StatusNotImplemented }, 75, "could not ask GitHub"},
		{"a private fork and the plain label", func(w *world) { delete(w.answers, activity) }, 1, "cannot tell which version"},
		{"a private fork and the digest", func(w *world) {
			delete(w.answers, activity)
			w.labelled(plain + ":" + w.digest(w.lostB))
		}, 0, "approved by reviewer"},
		{"wrote a commit that the log lacks", func(w *world) {
			w.lostB = w.on("feature", w.typo, "reviewer", object{"b.golden": "B"})
			w.labelled(plain + ":" + w.digest(w.lostB))
			w.pushed("author", w.typo)
		}, 1, "counts as its author"},
	})
}

func TestGitHubIsReadLive(t *testing.T) {
	retargeted := func(w *world) {
		w.event["pull_request"], w.answers[pull] = w.pull("author", "retired", w.lostB), w.pull("author", "main", w.lostB)
	}
	play(t, onGitHub, []story{
		{"run again after a retarget", retargeted, 1, "leaves main"},
		{"run again with no token", func(w *world) {
			retargeted(w)
			w.env["GITHUB_TOKEN"], w.env["GITHUB_RUN_ATTEMPT"] = "", "2"
		}, 2, "give guard the job's GITHUB_TOKEN"},
		{"nothing is found, and the API is down", func(w *world) {
			w.opened("author", w.base)
			w.answers[pull] = http.StatusNotImplemented
		}, 75, "could not ask GitHub"},
		{"the list lacks this run's removal", func(w *world) { w.startedBy("unlabeled", "reviewer") }, 1, "need a person's review"},
		{"the list lacks a second removal", func(w *world) {
			w.startedBy("unlabeled", "reviewer")
			w.answers[events] = list{labelEvent("unlabeled", plain, "reviewer", 9), labelEvent("labeled", plain, "reviewer", 10)}
		}, 1, "need a person's review"},
		{"the list lacks another run's removal", func(w *world) { w.opened("author", w.lostB) }, 1, "need a person's review"},
		{"a removal is run again after a new approval", func(w *world) {
			w.startedBy("unlabeled", "reviewer")
			w.answers[events] = list{labelEvent("unlabeled", plain, "reviewer", 12), labelEvent("labeled", plain, "reviewer", 13)}
		}, 0, "approved by reviewer"},
		{"the list lacks this run's approval", func(w *world) {
			w.startedBy("labeled", "reviewer")
			w.answers[events] = list{labelEvent("labeled", plain, "author", 9), labelEvent("unlabeled", plain, "reviewer", 10)}
		}, 0, "approved by reviewer"},
		{"the list lacks the author's adding", func(w *world) { w.startedBy("labeled", "author") }, 1, "the change's author"},
	})
}

func TestMergeQueue(t *testing.T) {
	play(t, onGitHub, []story{
		{"the plain label", func(w *world) { w.queued(w.base, w.lostB) }, 0, "approved by reviewer"},
		{"the plain label, from before a finding", func(w *world) {
			w.pushed("author", w.lostA)
			w.queued(w.base, w.lostB)
		}, 1, "does not cover 1 new finding"},
		{"the digest", func(w *world) { w.labelled(plain + ":" + w.digest(w.lostB)); w.queued(w.base, w.lostB) }, 0, "approved by reviewer"},
		{"any digest", func(w *world) { w.labelled(plain + ":" + zeros[:16]); w.queued(w.base, w.lostB) }, 1, "has lapsed"},
		{"an older digest", func(w *world) { w.labelled(plain + ":" + w.digest(w.lostA)); w.queued(w.base, w.lostB) }, 1, "has lapsed"},
		{"an entry ahead did a part", func(w *world) {
			w.labelled(plain + ":" + w.digest(w.lostB))
			ahead := w.on("ahead", w.base, "other", object{"a.golden": "A"})
			w.queued(ahead, w.on("entry", ahead, "author", object{"b.golden": "B"}))
		}, 0, "approved by reviewer"},
		{"the entry does more than the request", func(w *world) {
			w.labelled(plain + ":" + w.digest(w.lostA))
			w.opened("author", w.lostA, plain+":"+w.digest(w.lostA))
			w.queued(w.base, w.lostB)
		}, 1, "has lapsed"},
	})
}

func TestGitHubWithNoToken(t *testing.T) {
	inOrganisation := func(w *world) {
		w.startedBy("labeled", "reviewer")
		w.event["repository"] = object{"owner": object{"type": "Organization"}}
	}
	digest := func(w *world) { w.labelled(plain + ":" + w.digest(w.lostB)) }
	play(t, func(w *world) { onGitHub(w); w.env["GITHUB_TOKEN"] = "" }, []story{
		{"the plain label", func(*world) {}, 1, "without GITHUB_TOKEN"},
		{"the digest", digest, 1, "without GITHUB_TOKEN"},
		{"the plain label on trust", func(w *world) { w.approval("trust-label: true") }, 0, "not verified"},
		{"the digest on trust", func(w *world) { w.approval("trust-label: true"); digest(w) }, 0, "not verified"},
		{"the label's own run", func(w *world) { w.startedBy("labeled", "reviewer") }, 0, "approved by reviewer"},
		{"where triage can label", inOrganisation, 1, "write access this job cannot check"},
		{"where triage can label, by one listed", func(w *world) { inOrganisation(w); w.approval("approvers: [reviewer]") }, 0, "approved by reviewer"},
	})
}

func TestOtherEventsAndForges(t *testing.T) {
	onMain := func(name string) func(w *world) {
		return func(w *world) {
			w.env["GITHUB_EVENT_NAME"], w.env["GITHUB_REF"], w.env["GITHUB_SHA"] = name, "refs/heads/main", w.base
			delete(w.event, "pull_request")
		}
	}
	stories := []story{
		{"schedule", onMain("schedule"), 0, "Nothing needs"},
		{"a comment, with a base", func(w *world) { onMain("issue_comment")(w); w.options.Base = "main" }, 2, "pass --base and --head"},
		{"a comment, with both commits", func(w *world) {
			onMain("issue_comment")(w)
			w.options.Base, w.options.Head = "main", "feature"
		}, 1, "need a person's review"},
		{"started by hand on a branch", func(w *world) {
			onMain("workflow_dispatch")(w)
			w.env["GITHUB_REF"], w.env["GITHUB_SHA"] = "refs/heads/feature", w.lostB
		}, 1, "A push has no labels"},
		{"Gitea", func(w *world) { w.env["GITHUB_API_URL"] += "/api/v1" }, 1, "Guard cannot ask Gitea or Forgejo"},
		{"Forgejo, on trust", func(w *world) { w.env["FORGEJO_ACTIONS"] = "true"; w.approval("trust-label: true") }, 0, "not verified"},
	}
	for _, name := range []string{"issue_comment", "workflow_run", "workflow_dispatch", "repository_dispatch", "check_suite", "one_of_tomorrow"} {
		stories = append(stories, story{name, onMain(name), 2, name + " event is not a change to check"})
	}
	play(t, onGitHub, stories)
}

func TestApprovedCommitThatCannotBeFetched(t *testing.T) {
	from := func(url func(w *world) string) func(w *world) {
		return func(w *world) {
			w.approval("")
			w.git("remote", "set-url", "origin", url(w))
			w.answers[activity] = list{{"after": w.lostB, "timestamp": at(11)}, {"after": absent, "timestamp": at(9)}}
		}
	}
	itself := from(func(w *world) string { return w.dir })
	play(t, onGitHub, []story{
		{"it is gone", itself, 1, "approve again"},
		{"the server gives only its tips", func(w *world) { itself(w); w.git("config", "protocol.version", "0") }, 1, "approve again"},
		{"the job has no credentials", from(func(w *world) string { return w.server.URL + "/repo.git" }), 1, "approve again"},
		{"the server is down", from(func(w *world) string { return filepath.Join(w.dir, "nowhere") }), 75, "could not fetch"},
	})
}

func TestEditsThatCannotChangeAPassRunNoTests(t *testing.T) {
	runs := func(conclusions ...string) func(w *world) {
		return func(w *world) {
			all := list{{"id": 9, "status": "in_progress"}}
			for i, conclusion := range conclusions {
				all = append(all, object{"id": i, "status": "completed", "conclusion": conclusion, "started_at": at(11)})
			}
			w.answers["/repos/team/repo/commits/"+w.lostB+"/check-runs"] = object{"total_count": len(all), "check_runs": all}
		}
	}
	since := func(event object) func(w *world) {
		return func(w *world) { w.answers[events] = append(w.answers[events].(list), event) }
	}
	const spared, ran = "No test was run again", "the tests ran"
	play(t, func(w *world) {
		onGitHub(w)
		w.event["action"], w.env["GITHUB_JOB"] = "edited", "guard-verify"
		w.options.Extend = func(context.Context, *gate.Check) error { return errors.New(ran) }
		runs("failure", "success")(w)
	}, []story{
		{"a title", func(*world) {}, 0, spared},
		{"another label", func(w *world) { w.event["action"], w.event["label"] = "labeled", object{"name": "bug"} }, 0, spared},
		{"the approval label", func(w *world) { w.startedBy("unlabeled", "reviewer") }, 2, ran},
		{"a new target", func(w *world) { w.event["changes"] = object{"base": object{"ref": object{"from": "retired"}}} }, 2, ran},
		{"a push", func(w *world) { w.event["action"] = "synchronize" }, 2, ran},
		{"run again by hand", func(w *world) { w.env["GITHUB_RUN_ATTEMPT"] = "2" }, 2, ran},
		{"after a failure", runs("success", "failure"), 2, ran},
		{"after a cancelled run", runs("success", "cancelled"), 2, ran},
		{"with no earlier run", runs(), 2, ran},
		{"after a removal that no run saw", since(labelEvent("unlabeled", plain, "reviewer", 12)), 2, ran},
		{"after a retarget that no run saw", since(object{"event": "base_ref_changed", "created_at": at(12)}), 2, ran},
		{"checks cannot be read", func(w *world) { delete(w.answers, "/repos/team/repo/commits/"+w.lostB+"/check-runs") }, 2, ran},
	})
}
