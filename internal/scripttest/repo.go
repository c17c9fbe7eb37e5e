package scripttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// gitEnv gives git an identity, and keeps it from the user's settings and from the network.
var gitEnv = []string{
	"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
	"GIT_ALLOW_PROTOCOL=file:http", // The addresses that tests name in other schemes are never asked.
	"GIT_AUTHOR_NAME=author", "GIT_AUTHOR_EMAIL=author@example.com",
	"GIT_COMMITTER_NAME=author", "GIT_COMMITTER_EMAIL=author@example.com",
}

// Main runs the tests of a package that calls git itself.
func Main(m *testing.M) {
	// Under a git hook, these would point the tests at the user's repository.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	for _, variable := range gitEnv {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

// A Repo is a repository for one test of a package that uses Main.
type Repo struct {
	*testing.T
	Dir string
}

// NewRepo returns a repository on the branch main, with no commit.
func NewRepo(t *testing.T) Repo {
	r := Repo{t, t.TempDir()}
	r.Git("init", "-q", "-b", "main", "--template=")
	return r
}

// Check ends the test on an error.
func (r Repo) Check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// Git runs a command that must succeed, and returns its output.
func (r Repo) Git(args ...string) string {
	r.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stderr = r.Dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		r.Fatalf("git %q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Write writes a file, and makes its folder if need be.
func (r Repo) Write(name, content string) {
	r.Helper()
	name = filepath.Join(r.Dir, filepath.FromSlash(name))
	r.Check(os.MkdirAll(filepath.Dir(name), 0o777))
	r.Check(os.WriteFile(name, []byte(content), 0o666))
}

// WriteAll writes each file of a txtar archive.
func (r Repo) WriteAll(archive string) {
	r.Helper()
	for _, f := range txtar.Parse([]byte(archive)).Files {
		r.Write(f.Name, string(f.Data))
	}
}

// Remove removes files and folders.
func (r Repo) Remove(names ...string) {
	r.Helper()
	for _, name := range names {
		r.Check(os.RemoveAll(filepath.Join(r.Dir, filepath.FromSlash(name))))
	}
}

// Commit commits every file, and returns the commit's id.
func (r Repo) Commit(message string) string {
	r.Helper()
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", message)
	return r.Git("rev-parse", "HEAD")
}
