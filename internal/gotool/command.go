package gotool

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"
)

// gitVariables tie git to one repository. Hooks inherit them, and a test that
// runs git in a scratch folder would then write to the user's repository.
var gitVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
	"GIT_*OBJECT_DIRECTOR*", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
	"GIT_NAMESPACE", "GIT_*REPLACE_*",
}

// Secrets are the variables with which a test could act as the CI job, or write to it. They are for a Runner's Hide.
var Secrets = []string{
	"GIT_*", "GUARD_*", "GH_*TOKEN", "GITHUB_*TOKEN", "GITHUB_PAT", "GL_*TOKEN", "GLAB_*TOKEN", "GITLAB_*TOKEN", "INPUT_*", "ACTIONS_*",
	"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY",
	"CI_*TOKEN", "CI_*PASSWORD", "CI_JOB_JWT*", "CI_REPOSITORY_URL",
}

// Cmd prepares a command in dir, a folder below Root, with the tests'
// environment. When ctx ends, so does the command with all its children.
func (r Runner) Cmd(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = filepath.Join(r.Root, filepath.FromSlash(dir))
	hide := slices.Concat(gitVariables, r.Hide)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(hide, func(pattern string) bool {
			hidden, _ := path.Match(pattern, name)
			return hidden
		})
	})
	cmd.Env = append(cmd.Env, "PWD="+cmd.Dir)
	if outsideWorkspace(cmd.Dir) {
		cmd.Env = append(cmd.Env, "GOWORK=off")
	}
	cmd.Env = append(cmd.Env, r.Env...)
	cmd.WaitDelay = 2 * time.Second
	cancelChildren(cmd)
	return cmd
}

// Go runs the go tool in a module's folder and returns its standard output.
func (r Runner) Go(ctx context.Context, module string, args ...string) ([]byte, error) {
	cmd := r.Cmd(ctx, module, append([]string{"go"}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("go %s in %s: %s", args[0], module, cmp.Or(oneLine(stderr.String()), err.Error()))
	}
	return out, nil
}

// outsideWorkspace reports whether dir is a module that the nearest go.work
// leaves out, in which the go tool refuses to work.
func outsideWorkspace(dir string) bool {
	top := Holder(dir, "go.work")
	if top == "" || Holder(dir, "go.mod") != dir {
		return false
	}
	data, errRead := os.ReadFile(filepath.Join(top, "go.work"))
	work, err := modfile.ParseWork("go.work", data, nil)
	return errRead == nil && err == nil && !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
		return filepath.Join(top, use.Path) == dir || filepath.Clean(use.Path) == dir
	})
}
