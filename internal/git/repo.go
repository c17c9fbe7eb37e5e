// Package git reads changes from a git repository. The git binary supplies
// the bytes, so every repository shape that git supports works; go-git only
// decodes them.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"unicode"
)

// A Repo is an open repository. It is safe for concurrent use.
type Repo struct {
	// Remotes are asked in order for what the clone lacks, before its own remote.
	Remotes []string

	ctx      context.Context
	dir, git string
	objects  objects
	listings listings
	config   func() (map[string]string, error)
	root     func() (string, error)
}

// Open starts reading the repository that holds dir ("" is the current folder).
// To save a round trip, a folder outside any repository is reported by the
// first read. The caller must call Close.
func Open(ctx context.Context, dir string) (*Repo, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, errors.New("git is not on PATH: install git, or add it to the job's image")
	}
	r := &Repo{ctx: ctx, dir: dir, git: git}
	r.root = sync.OnceValues(r.readRoot)
	r.config = sync.OnceValues(r.readConfig)
	r.objects.repo = r
	if err := r.objects.start(); err != nil {
		return nil, err
	}
	return r, nil
}

// Close ends the repository's git process. Its trees cannot be read afterwards.
func (r *Repo) Close() { r.objects.close() }

// Command prepares a git command in the folder that the repository was opened
// in. The environment is passed through, since hooks name their index in it.
func (r *Repo) Command(args ...string) *exec.Cmd { return r.command(r.ctx, args...) }

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.git, append([]string{"--no-replace-objects"}, args...)...)
	cmd.Dir = r.dir
	return cmd
}

// Git runs a git command and returns its output without the final newline.
func (r *Repo) Git(args ...string) (string, error) { return Output(r.Command(args...)) }

// Output runs a prepared command as Git does. Its error is a *GitError.
func Output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), &GitError{Code: cmd.ProcessState.ExitCode(), Stderr: stderr.String(), cause: err}
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}

// A GitError is a failed git command.
type GitError struct {
	Code   int // the exit status, or -1
	Stderr string
	cause  error
}

func (e *GitError) Unwrap() error { return e.cause }

// Error gives git's own words on one line.
func (e *GitError) Error() string {
	if strings.Contains(e.Stderr, "not a git repository") {
		return "not a git repository: run guard inside one, or name one with -C DIR"
	}
	var said strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(e.Stderr, "fatal: ", "")) {
		if words := strings.Fields(line); len(words) > 0 {
			if said.Len() > 0 && unicode.IsUpper(rune(words[0][0])) && !strings.HasSuffix(said.String(), ".") {
				said.WriteString(".")
			}
			said.WriteString(" " + strings.Join(words, " "))
		}
	}
	if said.Len() > 0 {
		return "git:" + withoutCredentials(said.String())
	}
	return "git: " + e.cause.Error()
}

// exited reports whether err is git's exit with this status.
func exited(err error, code int) bool {
	failure, ok := errors.AsType[*GitError](err)
	return ok && failure.Code == code
}

// Root returns the absolute path of the working tree's top folder.
func (r *Repo) Root() (string, error) { return r.root() }

func (r *Repo) readRoot() (string, error) {
	out, err := r.Git("rev-parse", "--is-inside-work-tree", "--show-toplevel")
	inside, root, _ := strings.Cut(out, "\n")
	if err != nil && inside == "false" {
		return "", errors.New("this repository has no working tree: name the commit to check with --head REV")
	}
	return filepath.FromSlash(root), err
}

// Config returns a git setting, or "". The section and the name in key must be lower case.
func (r *Repo) Config(key string) (string, error) {
	config, err := r.config()
	return config[key], err
}

func (r *Repo) readConfig() (map[string]string, error) {
	out, err := r.Git("config", "-z", "--list")
	if err != nil {
		return nil, fmt.Errorf("reading git's settings: %w", err)
	}
	config := map[string]string{}
	for _, record := range Records(out) {
		key, value, _ := strings.Cut(record, "\n")
		config[key] = value
	}
	return config, nil
}

// Records splits the output of a command run with -z.
func Records(out string) []string {
	fields := strings.Split(out, "\x00")
	return fields[:len(fields)-1]
}
