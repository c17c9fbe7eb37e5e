package gate_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/testguard/testguard/internal/gate"
)

type (
	object = map[string]any
	list   = []object
)

// A world is a repository, a job and the forge that the job asks. The repository is its own
// remote. In a row on main's tip, the change has three commits: lostA, typo, and lostB, its head.
type world struct {
	*testing.T
	dir                      string
	base, lostA, typo, lostB string

	env     map[string]string
	event   object
	answers map[string]any // by path: JSON, or an HTTP status
	server  *httptest.Server
	options gate.Options
}

// newRepository returns the world that each case starts from. Its branch "retired" holds lostB already.
func newRepository(t *testing.T) world {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	w := world{T: t, dir: t.TempDir()}
	w.git("init", "-q", "-b", "main")
	w.git("remote", "add", "origin", ".")
	w.base = w.commit("author", object{"a.golden": "a", "b.golden": "b"})
	w.git("checkout", "-q", "-b", "feature")
	w.lostA = w.commit("author", object{"a.golden": "A"})
	w.typo = w.commit("author", object{"README": "mended"})
	w.lostB = w.commit("author", object{"b.golden": "B"})
	w.git("branch", "retired")
	return w
}

func (w *world) git(args ...string) string {
	w.Helper()
	out, err := exec.Command("git", append([]string{"-C", w.dir, "-c", "user.name=u", "-c", "user.email=u@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) write(path, text string) string {
	w.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		w.Fatal(err)
	}
	return path
}

func (w *world) commit(author string, files object) string {
	for name, text := range files {
		w.write(filepath.Join(w.dir, name), fmt.Sprintln(text))
	}
	w.git("add", "-A")
	w.git("commit", "-q", "-m", "work", "--author", author+" <"+author+"@example.com>")
	return w.git("rev-parse", "HEAD")
}

// on commits to a copy of the repository, on top of rev, and moves a branch there.
func (w *world) on(branch, rev, author string, files object) string {
	dir := w.TempDir()
	if err := os.CopyFS(dir, os.DirFS(w.dir)); err != nil {
		w.Fatal(err)
	}
	w.dir = dir
	w.git("checkout", "-q", "-B", branch, rev)
	return w.commit(author, files)
}

// approval merges settings into the target.
func (w *world) approval(settings string) {
	w.on("main", "main", "admin", object{".guard.yml": "approval: {" + settings + "}"})
}

// ServeHTTP answers for a token that comes in the header of its kind.
func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	answer, known := w.answers[r.URL.Path]
	jobMayRead := regexp.MustCompile(`/merge_requests/7(/notes)?$`).MatchString(r.URL.Path)
	allowed := r.Header.Get("Authorization") == "Bearer secret" || r.Header.Get("Private-Token") == "secret" ||
		r.Header.Get("Job-Token") == "of-the-job" && jobMayRead
	switch status, isStatus := answer.(int); {
	case !allowed:
		http.Error(out, "{}", http.StatusUnauthorized)
	case !known:
		http.Error(out, "{}", http.StatusNotFound)
	case isStatus:
		http.Error(out, "{}", status)
	default:
		if err := json.NewEncoder(out).Encode(answer); err != nil {
			w.Error(err)
		}
	}
}

// getenv returns the job's variables.
func (w *world) getenv() func(string) string {
	if w.event != nil {
		payload, err := json.Marshal(w.event)
		if err != nil {
			w.Fatal(err)
		}
		w.env["GITHUB_EVENT_PATH"] = w.write(filepath.Join(w.TempDir(), "event.json"), string(payload))
	}
	return func(name string) string { return w.env[name] }
}

// run returns guard's exit status, and what it prints.
func (w *world) run() (int, string) {
	w.options.Dir, w.options.Getenv = w.dir, w.getenv()
	r, err := gate.Run(w.Context(), w.options)
	if err != nil {
		return gate.ExitStatus(err), err.Error()
	}
	var text strings.Builder
	if err := r.Write(&text, "text"); err != nil {
		w.Fatal(err)
	}
	if r.Verdict == "stop" {
		return gate.ExitStop, text.String()
	}
	return gate.ExitPass, text.String()
}

// digest names the findings at a commit.
func (w *world) digest(head string) string {
	r, err := gate.Run(w.Context(), gate.Options{Dir: w.dir, Base: w.base, Head: head})
	if err != nil {
		w.Fatal(err)
	}
	return r.Digest
}

// A story alters a world, and says how guard ends in it.
type story struct {
	name   string
	alter  func(w *world)
	status int
	says   string
}

func play(t *testing.T, start func(w *world), stories []story) {
	repository := newRepository(t)
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			w := repository
			w.T, w.server = t, httptest.NewServer(&w)
			defer w.server.Close()
			start(&w)
			s.alter(&w)
			if status, text := w.run(); status != s.status || !strings.Contains(text, s.says) {
				t.Errorf("got status %d, want %d and %q:\n%s", status, s.status, s.says, text)
			}
		})
	}
}

// at returns a time on the day of the review.
func at(hour int) time.Time { return time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC) }

const (
	plain  = "goldens-reviewed"
	zeros  = "0000000000000000000000000000000000000000"
	absent = "1234567890123456789012345678901234567890"
)
