package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/templates"
)

const otherSources = "give a repository that the jobs can fetch, with guard init --from URL@REV; " +
	"or copy guard's source into this one, with guard init --from ./tools/guard"

// parseSource reads URL@REV, or a folder as the jobs record it.
func parseSource(text string) (templates.Source, error) {
	if regexp.MustCompile(`^\./[\pL\pN_./+ -]+$`).MatchString(text) {
		return templates.Source{URL: text}, nil
	}
	m := regexp.MustCompile(`^([\w/][\w.:/@~+%-]*)@(\w[\w./+-]*)$`).FindStringSubmatch(text)
	if m == nil || !isAddress(m[1]) {
		return templates.Source{}, fmt.Errorf("--from takes a git repository and a revision, as in %s, or a folder of this repository, as in ./tools/guard", templates.DefaultSource)
	}
	if regexp.MustCompile(`^https?://[^/]*@`).MatchString(text) {
		return templates.Source{}, errors.New("--from holds credentials, which would be committed: leave them out, and store the token as GUARD_SOURCE_TOKEN in CI")
	}
	return templates.Source{URL: m[1], Rev: m[2]}, nil
}

// isAddress is false for ssh://git, which is what an SSH address with no revision has before its last @.
func isAddress(url string) bool {
	hasRoot := strings.HasPrefix(url, "/") || strings.Contains(url, ":") || strings.HasPrefix(url, "github.com/")
	return hasRoot && !strings.HasSuffix(url, "//git")
}

// givenSource reads --from, in which a folder is relative to the current one.
func givenSource(l *local.Loop, text string) (templates.Source, error) {
	if info, err := os.Stat(text); err != nil || !info.IsDir() {
		source, err := parseSource(text)
		if source.IsFolder() {
			err = fmt.Errorf("--from names the folder %s, which does not exist", text)
		}
		return source, err
	}
	dir, absErr := filepath.Abs(text)
	dir, dirErr := filepath.EvalSymlinks(dir)
	root, rootErr := filepath.EvalSymlinks(l.Root)
	name, inside := below(root, dir)
	if errors.Join(absErr, dirErr, rootErr) != nil || !inside {
		return templates.Source{}, fmt.Errorf("--from names the folder %s, which is outside this repository: %s", text, otherSources)
	}
	source, err := parseSource("./" + filepath.ToSlash(name))
	if err != nil {
		return source, fmt.Errorf("--from names the folder %s, whose name a job cannot hold: use only letters, digits and . _ + - in it", text)
	}
	return source, checkFolder(l, source.URL)
}

// checkFolder requires that a commit would hold guard's source there, which rules out a submodule and an ignored folder.
func checkFolder(l *local.Loop, dir string) error {
	for _, part := range []string{"go.mod", "cmd/guard"} {
		if files, err := l.Git("ls-files", "--cached", "--others", "--exclude-standard", "--", dir+"/"+part); err != nil || files == "" {
			return errors.Join(fmt.Errorf("git tracks no %s in %s: copy the files of guard's repository there, without its .git", part, dir), err)
		}
	}
	return nil
}

// A reach is what came of fetching a source as a job would.
type reach struct {
	private bool  // the server asks for credentials
	err     error // with the user's own, if it does
}

func tryFetch(ctx context.Context, l *local.Loop, source templates.Source) reach {
	if source.IsFolder() {
		return reach{err: checkFolder(l, source.URL)}
	}
	err := fetchSource(ctx, l, source.Address(), source.Rev, "-c", "credential.helper=", "-c", "http.extraHeader=")
	if err == nil || !regexp.MustCompile(`terminal prompts disabled|Authentication failed|error: 40[13]`).MatchString(err.Error()) {
		return reach{err: err}
	}
	if source.OnGitHub() != "" && !strings.HasPrefix(source.URL, "git@") && !strings.HasPrefix(source.URL, "ssh:") {
		source.URL = source.Address()
	}
	return reach{private: true, err: fetchSource(ctx, l, source.URL, source.Rev)}
}

// fetchSource fetches a revision's folders into a scratch repository, with no prompt, and looks for guard in them.
func fetchSource(ctx context.Context, l *local.Loop, url, rev string, options ...string) (err error) {
	const limit = 20 * time.Second
	if url, err = l.Git("ls-remote", "--get-url", "--", url); err != nil { // The clone's settings may rewrite it.
		return err
	}
	scratch, err := os.MkdirTemp("", "guard-source")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	run := func(args ...string) error {
		cmd := exec.CommandContext(ctx, "git", append([]string{"--git-dir", scratch, "-c", "core.askPass="}, args...)...)
		cmd.Env = append([]string{"GIT_SSH_COMMAND=ssh -o BatchMode=yes"}, os.Environ()...) // The user's own comes later, and wins.
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "LC_ALL=C")
		cmd.WaitDelay = time.Second
		_, err := git.Output(cmd)
		return err
	}
	if err = run("init", "--quiet", "--bare"); err == nil {
		err = run(append(options, "fetch", "--quiet", "--no-auto-gc", "--depth=1", "--filter=blob:none", "--", url, rev)...)
	}
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("no answer in %v", limit)
	case err == nil && run("rev-parse", "--quiet", "--verify", "FETCH_HEAD:cmd/guard") != nil:
		return errors.New("it has no folder cmd/guard")
	}
	return err
}

// access says what the jobs need beyond the address, or is empty.
func (r reach) access(source templates.Source, forge Forge) string {
	const token = "a token that can only read it as GUARD_SOURCE_TOKEN"
	switch {
	case source.IsFolder():
		return ""
	case strings.HasPrefix(source.URL, "/") || strings.HasPrefix(source.URL, "file:"):
		return "It is a path on this machine, which the runners must have too."
	case !strings.HasPrefix(source.Address(), "http") && !strings.HasPrefix(source.URL, "git:"):
		return "It is an SSH address, for which the runners need a key; an https address takes a token."
	case !r.private:
		return ""
	case forge == GitLab:
		return "It is private. If it is on the same GitLab, add this project to its job token allowlist; if not, store " + token + ", a masked variable."
	case source.IsAction():
		return "It is private: allow access under its Settings, Actions, General. Only a private repository can use it; for a public one, copy guard in, with guard init --from ./tools/guard."
	}
	return "It is private: store " + token + ", a secret for Actions and for Dependabot. Pull requests from forks get no secrets."
}
