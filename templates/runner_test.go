//go:build unix

package templates

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// A runner plays jobs as a forge's does: each in a fresh clone, with a cache that outlives it.
type runner struct {
	*testing.T
	dir string // holds the repositories "source" and "project"
	env map[string]string
}

func (r runner) path(name string) string { return filepath.Join(r.dir, name) }

func (r runner) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r runner) try(dir, script string, env map[string]string) (string, error) {
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, os.Environ()
	for _, vars := range []map[string]string{r.env, env} {
		for name, value := range vars {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (r runner) sh(dir, script string) string {
	r.Helper()
	out, err := r.try(r.path(dir), script, nil)
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(out)
}

func (r runner) checkout() string {
	dir := r.TempDir()
	r.sh(".", "git clone -q --depth=1 -b change file://$PWD/project "+dir)
	return dir
}

// gitLab runs a job of a pipeline, and returns its log.
func (r runner) gitLab(jobs Jobs, name string) (string, error) {
	var pipeline map[string]struct {
		Before []string `yaml:"before_script"`
		Script []string
		Cache  struct{ Policy string }
	}
	r.must(yaml.Unmarshal([]byte(jobs.GitLab()), &pipeline))
	dir, job, parent := r.checkout(), pipeline[name], pipeline[".guard"]
	r.sh(".", "mkdir -p cache; cp -R cache/. "+dir)
	log, err := r.try(dir, strings.Join(slices.Concat(parent.Before, job.Script), "\n"), map[string]string{"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"})
	if cmp.Or(job.Cache.Policy, parent.Cache.Policy) == "pull-push" && err == nil {
		r.sh(".", "rm -r cache; mkdir cache; cp -R "+dir+"/.guard-cache cache")
	}
	return log, err
}

type step struct {
	ID, If, Uses, Run string
	With, Env         map[string]string
}

// gitHub runs a job of a workflow, and returns its log. The repository "source" stands for any action of guard's.
func (r runner) gitHub(jobs Jobs, name string) (string, error) {
	var workflow struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []step }
	}
	r.must(yaml.Unmarshal([]byte(jobs.GitHub()), &workflow))
	dir, temp, log := r.checkout(), r.TempDir(), ""
	context := map[string]string{"github.base_ref": "main", "runner.temp": temp, "secrets.GUARD_SOURCE_TOKEN": r.env["SECRET"]}
	for steps := workflow.Jobs[name].Steps; len(steps) > 0; steps = steps[1:] {
		s, outputs := steps[0], filepath.Join(r.TempDir(), "outputs")
		cached, path := r.path("cache/"+expand(s.With["key"], context)), expand(s.With["path"], context)
		switch {
		case s.If != "" && evaluate(s.If, context) == "":
		case strings.Contains(s.Uses, "guard@"):
			var action struct{ Runs struct{ Steps []step } }
			text, err := os.ReadFile("../action.yml")
			r.must(errors.Join(err, yaml.Unmarshal(text, &action)))
			context["inputs.args"], steps = s.With["args"], slices.Insert(steps, 1, action.Runs.Steps...)
		case strings.HasPrefix(s.Uses, "actions/cache/restore@"):
			if _, err := os.Stat(cached); err == nil {
				context["steps."+s.ID+".outputs.cache-hit"] = "true"
				r.must(os.CopyFS(path, os.DirFS(cached)))
			}
		case strings.HasPrefix(s.Uses, "actions/cache/save@"):
			r.must(os.CopyFS(cached, os.DirFS(path)))
		case strings.HasPrefix(s.Uses, "actions/setup-go@") && s.With["go-version-file"] == "":
			r.Error("the job's own Go was replaced")
		case s.Run != "":
			env := map[string]string{"RUNNER_TEMP": temp, "GITHUB_OUTPUT": outputs, "GITHUB_ACTION_PATH": r.path("source")}
			maps.Copy(env, workflow.Env)
			maps.Copy(env, s.Env)
			for name, value := range env {
				env[name] = expand(value, context)
			}
			out, err := r.try(dir, s.Run, env)
			if log += out; err != nil {
				return log, err
			}
			text, _ := os.ReadFile(outputs) // Most steps have none.
			for line := range strings.Lines(string(text)) {
				name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
				context["steps."+s.ID+".outputs."+name] = value
			}
		}
	}
	return log, nil
}

func expand(text string, context map[string]string) string {
	return regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(m string) string { return evaluate(m[3:len(m)-2], context) })
}

// evaluate knows the expressions that the files use. False is "".
func evaluate(expression string, context map[string]string) string {
	if left, right, ok := strings.Cut(expression, " || "); ok {
		return cmp.Or(evaluate(left, context), evaluate(right, context))
	}
	if left, right, ok := strings.Cut(expression, " && "); ok {
		return only(evaluate(left, context) != "", evaluate(right, context))
	}
	words := strings.Fields(expression)
	if len(words) == 1 {
		return context[words[0]]
	}
	return only((context[words[0]] == strings.Trim(words[2], "'")) == (words[1] == "=="), "true")
}
