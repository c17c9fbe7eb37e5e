package gate_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/report"
)

func TestWhatIsNewAfterADigestLapses(t *testing.T) {
	const newFirst = "CHANGED (new): an expected value or test data is edited\n\nb.golden:1: golden-changed (new since the approval)"
	const noneNew = "CHANGED: an expected value or test data is edited\n\na.golden:1: golden-changed: the golden changed\n    - a\n    + A\nb.golden:1: golden-changed: "
	comment := func(by string) func(w *world) {
		return func(w *world) { w.answers[notes] = list{note(by, "guard approve "+w.digest(w.lostA))} }
	}
	play(t, onGitLab, []story{
		{"a reviewer's comment", comment("reviewer"), 1, newFirst},
		{"the remark counts them", comment("reviewer"), 1, "with 1 new finding"},
		{"the author's own comment", comment("author"), 1, noneNew},
		{"a label that is vouched for", func(w *world) { w.options.Labels = []string{plain + ":" + w.digest(w.lostA)} }, 1, newFirst},
		{"a digest of no version", func(w *world) { w.options.Labels = []string{plain + ":" + zeros[:32]} }, 1, noneNew},
	})
}

func TestCommentIsKeptInPlace(t *testing.T) {
	const marker = "<!-- the report of guard -->\n"
	const gitHubComments = "/repos/team/repo/issues/7/comments"
	actions, person := object{"login": "github-actions[bot]", "type": "Bot"}, object{"login": "author", "type": "User"}
	gitHub := func(comments ...object) func(w *world) {
		return func(w *world) {
			onGitHub(w)
			w.answers["/user"], w.answers[gitHubComments] = http.StatusForbidden, append(list{}, comments...)
		}
	}
	gitLab := func(token string, comments ...object) func(w *world) {
		return func(w *world) {
			onGitLab(w)
			w.env["GUARD_GITLAB_TOKEN"], w.answers["/api/v4/user"], w.answers[notes] = token, member("guard"), append(list{}, comments...)
		}
	}
	numbered := func(o object) object { o["id"] = 5; return o }
	repository := newRepository(t)
	for _, tt := range []struct {
		name          string
		start         func(w *world)
		verdict       report.Verdict
		refuses       bool
		writes, fails string
	}{
		{"GitHub, the first", gitHub(), report.Stop, false, "POST " + gitHubComments, ""},
		{"GitHub, again", gitHub(object{"id": 5, "user": actions, "body": marker + "old"}), report.Pass, false, "PATCH /repos/team/repo/issues/comments/5", ""},
		{"GitHub, a person's copy", gitHub(object{"id": 5, "user": person, "body": marker}), report.Stop, false, "POST " + gitHubComments, ""},
		{"GitHub, a pass", gitHub(), report.Pass, false, "", ""},
		{"GitHub, a token that only reads", gitHub(), report.Stop, true, "POST " + gitHubComments, "pull-requests: write"},
		{"GitLab, the first", gitLab("secret"), report.Stop, false, "POST " + notes, ""},
		{"GitLab, again", gitLab("secret", numbered(note("guard", marker+"old"))), report.Stop, false, "PUT " + notes + "/5", ""},
		{"GitLab, a person's copy", gitLab("secret", numbered(note("author", marker))), report.Stop, false, "POST " + notes, ""},
		{"GitLab, the job's token", gitLab(""), report.Stop, false, "", "scope api"},
		{"GitLab, an older commit's job", func(w *world) { gitLab("secret")(w); w.env["CI_COMMIT_SHA"] = w.lostA }, report.Stop, false, "", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w, writes := repository, ""
			w.T, w.server = t, httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodGet {
					w.ServeHTTP(out, r)
					return
				}
				var sent struct{ Body string }
				if err := json.NewDecoder(r.Body).Decode(&sent); err != nil || !strings.HasPrefix(sent.Body, marker+"### guard: "+string(tt.verdict)) {
					t.Errorf("got the comment %q, %v", sent.Body, err)
				}
				if writes += r.Method + " " + r.URL.Path; tt.refuses {
					out.WriteHeader(http.StatusForbidden)
				}
				_, _ = out.Write([]byte("{}"))
			}))
			defer w.server.Close()
			tt.start(&w)
			err := gate.Comment(t.Context(), w.getenv(), "guard", report.Report{Verdict: tt.verdict})
			if writes != tt.writes || (err == nil) != (tt.fails == "") || err != nil && !strings.Contains(err.Error(), tt.fails) {
				t.Errorf("got %q and the error %v, want %q and %q", writes, err, tt.writes, tt.fails)
			}
		})
	}
}
