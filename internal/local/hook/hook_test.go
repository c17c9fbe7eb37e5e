package hook

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/proof"
	"github.com/testguard/testguard/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

func open(r scripttest.Repo, out io.Writer) *local.Loop {
	l, err := local.Open(r.Context(), r.Dir, out)
	r.Check(err)
	r.Cleanup(l.Close)
	return l
}

func TestEventsOfEachAgent(t *testing.T) {
	for text, want := range map[string]string{
		`{"hook_event_name": "UserPromptSubmit"}`:                                  "claude starts",
		`{"hook_event_name": "SubagentStop"}`:                                      "claude ends",
		`{"hook_event_name": "Stop", "stop_hook_active": true}`:                    "claude ends, and is over",
		`{"hook_event_name": "PreToolUse"}`:                                        "claude",
		`{"hook_event_name": "BeforeAgent", "timestamp": "now"}`:                   "gemini starts",
		`{"hook_event_name": "stop", "conversation_id": "c"}`:                      "cursor ends",
		`{"hook_event_name": "stop", "conversation_id": "c", "loop_count": 1}`:     "cursor ends, and is over",
		`{"hook_event_name": "stop", "conversation_id": "c", "status": "aborted"}`: "cursor ends, and is over",
		`{"sessionId": "s", "timestamp": 1, "prompt": ""}`:                         "copilot starts",
		`{"sessionId": "s", "timestamp": 1}`:                                       "copilot ends",
	} {
		var e event
		if err := json.Unmarshal([]byte(text), &e); err != nil {
			t.Fatal(err)
		}
		got := e.sender(Agents[0]).Name
		if e.starts() {
			got += " starts"
		} else if e.ends() {
			got += " ends"
		}
		if e.isOver() {
			got += ", and is over"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestFeedbackFitsWhatAnAgentTakes(t *testing.T) {
	text := describe(slices.Repeat([]finding.Finding{{Rule: finding.TestRemoved, Path: "a_test.go", Message: "TestA is gone"}}, 1000))
	if len(text+demand) > 10_000 || !strings.HasSuffix(text, " more: run guard to see them.\n") {
		t.Errorf("got %d bytes, which end in %q", len(text), text[len(text)-50:])
	}
}

func TestWhichPushedRefsAreChecked(t *testing.T) {
	t.Setenv("PRE_COMMIT_REMOTE_BRANCH", "")
	r := scripttest.NewRepo(t)
	old, head := r.Commit("old"), r.Commit("head")
	l := open(r, io.Discard)
	branch := "refs/heads/main " + head + " refs/heads/main 0\n"
	oldTag := "refs/tags/v1 " + old + " refs/tags/v1 0\n"
	for refs, want := range map[string][]string{
		branch: {"refs/heads/main"},
		branch + "HEAD " + head + " refs/heads/copy 0\n":  {"refs/heads/main"},
		"main@{1 day ago} " + old + " refs/heads/old 0\n": {"main@{1 day ago}"},
		"(delete) 0000 refs/heads/gone " + old + "\n":     nil,
		oldTag:          {"refs/tags/v1"},
		oldTag + branch: {"refs/heads/main"},
	} {
		tips, err := pushedTips(l, strings.NewReader(refs))
		var got []string
		for _, tip := range tips {
			got = append(got, tip.ref)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", refs, got, err, want)
		}
	}
}

func TestPreCommitAsksForAProofOfExactlyTheStagedTree(t *testing.T) {
	r := scripttest.NewRepo(t)
	r.Write("go.mod", "module m\n")
	r.Write("m.go", "package m\n\nimport _ \"embed\"\n\n//go:embed help.md\nvar help string\n")
	r.Commit("base")
	var out strings.Builder
	l := open(r, &out)
	expect := func(refusal string) {
		t.Helper()
		out.Reset()
		r.Git("add", "-A")
		if err := PreCommit(t.Context(), l); errors.Is(err, local.ErrRefused) != (refusal != "") || refusal == "" && err != nil || !strings.Contains(out.String(), refusal) {
			t.Errorf("got %v and %q, want the refusal %q", err, &out, refusal)
		}
	}
	expect("")
	r.Write("README.md", "A document.")
	expect("")
	r.Write("help.md", "One that is embedded.")
	expect("guard test --staged")
	r.Check(l.Proofs.Add(proof.Proof{Tree: r.Git("write-tree"), Time: time.Now().Add(time.Hour)}))
	expect("dated in the future")
	r.Check(l.Proofs.Add(proof.Proof{Tree: r.Git("write-tree"), Time: time.Now()}))
	expect("")
	r.Write("README.md", "Another.")
	expect("no test run has passed on exactly")
}

func TestATurnStoresNoStrayDump(t *testing.T) {
	r := scripttest.NewRepo(t)
	r.Write("tracked.bin", "")
	r.Commit("base")
	for _, name := range []string{"tracked.bin", "dump [1].bin", "testdata/large.bin"} {
		r.Write(name, strings.Repeat("x", change.MaxSize+1))
	}
	r.Write("small.bin", "x")
	var started turn
	r.Check(started.begin(open(r, io.Discard)))
	if got := r.Git("diff", "--name-only", "HEAD", started.Start); got != "small.bin\ntestdata/large.bin\ntracked.bin" {
		t.Errorf("the turn starts with these changes:\n%s", got)
	}
}
