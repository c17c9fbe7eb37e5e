package gate_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
)

const (
	request     = "/api/v4/projects/1/merge_requests/7"
	notes       = request + "/notes"
	labelEvents = request + "/resource_label_events"
	pushEvents  = "/api/v4/projects/1/events"
)

func member(name string) object {
	id := map[string]int{"author": 1, "reviewer": 2}[name]
	if id == 0 {
		id = 3
	}
	return object{"id": id, "username": name}
}

func note(name, body string) object {
	return object{"author": member(name), "body": body, "created_at": at(10), "updated_at": at(10)}
}

func (w *world) command() string { return "guard approve " + w.digest(w.lostB) }

// onGitLab is a request in a private project, whose job has only its own token.
func onGitLab(w *world) {
	w.env = map[string]string{
		"CI_API_V4_URL": w.server.URL + "/api/v4", "CI_JOB_TOKEN": "of-the-job", "CI_PROJECT_ID": "1", "CI_PROJECT_VISIBILITY": "private",
		"CI_COMMIT_SHA": w.lostB, "CI_MERGE_REQUEST_PROJECT_ID": "1", "CI_MERGE_REQUEST_IID": "7",
		"CI_MERGE_REQUEST_DIFF_BASE_SHA": w.base, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
	}
	w.answers = map[string]any{
		request: object{"author": member("author"), "target_branch": "main", "source_branch": "feature", "source_project_id": 1, "sha": w.lostB},
		notes:   list{},
	}
}

func TestGitLabLabelsWithNoToken(t *testing.T) {
	with := func(settings string, label func(w *world) string) func(w *world) {
		return func(w *world) { w.approval(settings); w.env["CI_MERGE_REQUEST_LABELS"] = label(w) }
	}
	bare, digest := func(*world) string { return plain }, func(w *world) string { return plain + ":" + w.digest(w.lostB) }
	play(t, onGitLab, []story{
		{"the plain label", with("", bare), 1, `a reviewer comments "guard approve `},
		{"the digest", with("", digest), 1, "approval.trust-label is false"},
		{"the digest, as the first guard init left it", with("trust-label: false", digest), 1, "approval.trust-label is false"},
		{"the plain label on trust", with("trust-label: true", bare), 0, "not verified"},
		{"the digest on trust", with("trust-label: true", digest), 0, "not verified"},
		{"on trust, on an older server", func(w *world) { with("trust-label: true", bare)(w); w.answers[request] = http.StatusUnauthorized }, 0, "not verified"},
		{"given with --labels", func(w *world) { w.options.Labels = []string{plain} }, 0, "not verified"},
	})
}

func TestGitLabComment(t *testing.T) {
	by := func(name string) func(w *world) {
		return func(w *world) { w.answers[notes] = list{note(name, w.command())} }
	}
	saying := func(before, after string) func(w *world) {
		return func(w *world) { w.answers[notes] = list{note("reviewer", before+w.command()+after)} }
	}
	with := func(key string, value any) func(w *world) {
		return func(w *world) { w.answers[notes].(list)[0][key] = value }
	}
	afterPush := func(name string, before func(w *world) string) func(w *world) {
		return func(w *world) {
			added := note(name, "added 1 commit\n\n<ul><li>work</li></ul>\n\n[Compare with previous version](/team/repo/-/merge_requests/7/diffs?diff_id=2&start_sha="+before(w)+")")
			added["system"] = true
			w.answers[notes] = append(w.answers[notes].(list), added)
		}
	}
	visibility := func(value string) func(w *world) { return func(w *world) { w.env["CI_PROJECT_VISIBILITY"] = value } }
	const waysOut = "GUARD_GITLAB_TOKEN, and a reviewer adds the label goldens-reviewed; or have an administrator merge"
	play(t, func(w *world) { onGitLab(w); by("reviewer")(w) }, []story{
		{"a reviewer", func(*world) {}, 0, `approved by reviewer with the comment "guard approve `},
		{"as code, with a reason", saying("`", "`\r\n\r\nFees round down now."), 0, "approved by reviewer"},
		{"quoted", saying("> ", ""), 1, "a reviewer comments"},
		{"asked about", saying("", "?"), 1, "a reviewer comments"},
		{"other findings", func(w *world) { w.answers[notes] = list{note("reviewer", "guard approve "+w.digest(w.lostA))} }, 1, "A comment has lapsed"},
		{"no digest", func(w *world) { w.answers[notes] = list{note("reviewer", "guard approve 0")} }, 1, "A comment has lapsed"},
		{"edited", with("updated_at", at(11)), 1, "it was edited"},
		{"a system note", with("system", true), 1, "a reviewer comments"},
		{"the author", by("author"), 1, "the change's author"},
		{"the author, and then a reviewer", func(w *world) { w.answers[notes] = list{note("author", w.command()), note("reviewer", w.command())} }, 0, "approved by reviewer"},
		{"a token's user", by("project_1_bot_5f2c"), 1, "a bot"},
		{"a service account", by("service_account_group_9_ab"), 1, "a bot"},
		{"a name that ends like one", by("talbot"), 0, "approved by talbot"},
		{"a deleted account", by("ghost"), 1, "has been deleted"},
		{"one who pushed a finding", afterPush("reviewer", func(w *world) string { return w.typo }), 1, "counts as its author"},
		{"one who pushed no finding", afterPush("reviewer", func(w *world) string { return w.on("old", w.lostB, "author", object{"README": "old"}) }), 0, "approved by reviewer"},
		{"after the author's push", afterPush("author", func(w *world) string { return w.typo }), 0, "approved by reviewer"},
		{"one who wrote what a bot opened", func(w *world) {
			w.env["CI_COMMIT_SHA"] = w.on("feature", w.typo, "reviewer", object{"b.golden": "B"})
		}, 1, "counts as its author"},
		{"a public project", visibility("public"), 1, "guard init --approvers"},
		{"an internal project", visibility("internal"), 1, "where outsiders can comment"},
		{"a project of unknown kind", visibility(""), 1, "where outsiders can comment"},
		{"a private fork's pipeline", func(w *world) { w.env["CI_PROJECT_ID"] = "2" }, 1, "where outsiders can comment"},
		{"a public project's approver", func(w *world) { visibility("public")(w); w.approval("approvers: ['@Reviewer']") }, 0, "approved by reviewer"},
		{"a public project's outsider", func(w *world) { visibility("public")(w); w.approval("approvers: [lead]") }, 1, "not in approval.approvers"},
		{"the server refuses the request", func(w *world) { w.answers[request] = http.StatusUnauthorized }, 1, waysOut},
		{"the server refuses the notes", func(w *world) { w.answers[notes] = http.StatusForbidden }, 1, waysOut},
		{"the server hides the notes", func(w *world) { delete(w.answers, notes) }, 1, waysOut},
		{"the server refuses, and nothing is found", func(w *world) { delete(w.answers, request); w.env["CI_COMMIT_SHA"] = w.base }, 0, "0 files changed"},
		{"the server fails", func(w *world) { w.answers[notes] = http.StatusNotImplemented }, 75, "could not ask GitLab"},
		{"no token is passed on", func(w *world) { w.env["CI_JOB_TOKEN"] = "" }, 1, waysOut},
		{"retried after a retarget", func(w *world) {
			w.env["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"], w.env["CI_MERGE_REQUEST_DIFF_BASE_SHA"] = "retired", w.lostB
			w.answers[notes] = list{}
		}, 1, "leaves main"},
	})
}

func TestGitLabWithAToken(t *testing.T) {
	added := func(hour int) func(w *world) {
		return func(w *world) {
			label := object{"name": plain + ":" + w.digest(w.lostB)}
			w.answers[labelEvents] = list{{"action": "add", "label": label, "user": member("reviewer"), "created_at": at(hour)}}
		}
	}
	madeBy := func(name string) func(w *world) {
		return func(w *world) {
			w.answers[pushEvents] = list{
				{"author_username": "reviewer", "push_data": object{"ref": "another", "commit_to": w.lostB}},
				{"author_username": name, "push_data": object{"ref": "feature", "commit_to": w.lostB}},
			}
		}
	}
	commented := func(w *world) { w.answers[labelEvents], w.answers[notes] = list{}, list{note("reviewer", w.command())} }
	play(t, func(w *world) {
		onGitLab(w)
		w.env["GUARD_GITLAB_TOKEN"] = "secret"
		w.answers["/api/v4/users/2"] = object{"bot": false}
		w.answers[request+"/versions"] = list{
			{"base_commit_sha": w.base, "head_commit_sha": w.lostB, "created_at": at(9)},
			{"base_commit_sha": w.base, "head_commit_sha": w.lostA, "created_at": at(7)},
		}
		added(10)(w)
		madeBy("author")(w)
	}, []story{
		{"the digest", func(*world) {}, 0, "approved by reviewer"},
		{"an older label, renamed to the digest", added(8), 1, "does not cover 1 new finding"},
		{"one who pushed the branch", madeBy("reviewer"), 1, "counts as its author"},
		{"pushes cannot be asked", func(w *world) { w.answers[pushEvents] = http.StatusNotImplemented }, 75, "could not ask GitLab"},
		{"a comment", commented, 0, "with the comment"},
		{"a comment by a bot with a person's name", func(w *world) { commented(w); w.answers["/api/v4/users/2"] = object{"bot": true} }, 1, "a bot"},
	})
}

func TestGitLabsOwnAuthority(t *testing.T) {
	play(t, func(w *world) {
		onGitLab(w)
		server := httptest.NewTLSServer(w)
		w.Cleanup(server.Close)
		certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		w.env["CI_API_V4_URL"], w.env["CI_SERVER_TLS_CA_FILE"] = server.URL+"/api/v4", w.write(filepath.Join(w.TempDir(), "ca.pem"), string(certificate))
		w.answers[notes] = list{note("reviewer", w.command())}
	}, []story{
		{"is trusted", func(*world) {}, 0, "approved by reviewer"},
		{"is needed", func(w *world) { w.env["CI_SERVER_TLS_CA_FILE"] = "" }, 75, "certificate"},
		{"is missing", func(w *world) { w.env["CI_SERVER_TLS_CA_FILE"] += ".gone" }, 2, "cannot use CI_SERVER_TLS_CA_FILE"},
		{"is something else", func(w *world) { w.write(w.env["CI_SERVER_TLS_CA_FILE"], "text") }, 2, "no PEM certificate"},
	})
}
