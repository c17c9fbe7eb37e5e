package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testguard/testguard/internal/scripttest"
)

// inRepository enters a new repository with these files. Its parent folder is the test's too.
func inRepository(t *testing.T, files map[string]string) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_ALLOW_PROTOCOL", "file:http")
	t.Chdir(t.TempDir())
	runGit(t, "init", "-q", "-b", "main", "repo")
	t.Chdir("repo")
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		must(t, os.WriteFile(name, []byte(text), 0o666))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runGit(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.Command("git", append([]string{"-c", "user.name=u", "-c", "user.email=u@example.com"}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// runInit returns all that guard init says, its error included.
func runInit(t *testing.T, o Options) string {
	var out strings.Builder
	o.Files = !o.Hooks
	if err := Init(t.Context(), o, &out); err != nil {
		out.WriteString("error: " + err.Error())
	}
	return out.String()
}

func read(name string) string {
	text, _ := os.ReadFile(name)
	return string(text)
}

func TestJobsJoinAnyPipeline(t *testing.T) {
	const job, remote = "t:\n  script: [make]\n", "include: {project: a/b, file: c.yml}\n"
	for name, tt := range map[string]struct{ text, stage string }{
		"no stages":            {job, "test"},
		"only a comment":       {"# to do\n", "test"},
		"spec header":          {"spec:\n  inputs: {a: {default: x}}\n---\nstages: [build, check]\n", "build"},
		"a stage from input":   {"spec:\n  inputs: {a: {default: x}}\n---\nstages: ['$[[ inputs.a ]]', check]\n", "check"},
		"end mark":             {"---\n" + job + "... # done\n", "test"},
		"an empty second part": {job + "---\n", "test"},
		"nested stages":        {".s: &s [a, b]\nstages: [*s, c]\n", "a"},
		"stages by reference":  {".s: {list: [a]}\nstages: !reference [.s, list]\n", "a"},
		"stages by merge":      {".s: &s {stages: [a]}\n<<: *s\n", "a"},
		"a repeated key":       {"stages: [a]\nstages: [b]\n", "b"},
		"an odd stage":         {"stages: [.pre, 'unit: #1']\n", `"unit: #1"`},
		"no ordinary stage":    {"stages: [.pre, .post]\n", ".post"},
		"included stages":      {"include: [{local: /ci/stages.yml}]\n", "included"},
		"included by pattern":  {"include: 'ci/**.yml'\n", "included"},
		"over included stages": {remote + "stages: [own]\n", "own"},
		"unknown stages":       {remote, ".post"},
		"a job's stage":        {remote + ".hidden: {stage: unused}\nt: {stage: lint, script: [make]}\n", "lint"},
		"a job's default":      {remote + job, "test"},
		"Windows":              {"\ufeffstages: [a]\r\n...\r\n", "a"},
	} {
		t.Run(name, func(t *testing.T) {
			inRepository(t, map[string]string{pipelineFile: tt.text, "ci/stages.yml": "include: ci/stages.yml\nstages: [included]\n"})
			out, text := runInit(t, Options{}), withLF(read(pipelineFile))
			config, err := configOf(text)
			if err != nil || fields(config, 0)["guard"] == nil || !strings.Contains(text, "\n  stage: "+tt.stage+"\n") {
				t.Fatalf("want guard in the stage %s; got %v:\n%s\n%s", tt.stage, err, out, text)
			}
			if out := runInit(t, Options{}); !strings.HasPrefix(out, "Nothing to change") {
				t.Errorf("a second run said: %s", out)
			}
			runInit(t, Options{Uninstall: true})
			if diff := cmp.Diff(tt.text, read(pipelineFile)); diff != "" {
				t.Errorf("after --uninstall: %s", diff)
			}
		})
	}
}

func TestPipelineThatCannotTakeJobsIsKept(t *testing.T) {
	for text, want := range map[string]string{
		"{t: {script: [make]}}\n":          "no job can be added",
		"  t:\n    script: [make]\n":       "no job can be added",
		"- t\n":                            "does not hold keys and values",
		"t: [\n":                           "did not find expected",
		"guard: {script: [make]}\n":        "already has a job called guard",
		"include: other.yml\n":             "already has a job called .guard",
		"# guard: begin\nt: {script: a}\n": "is missing",
	} {
		inRepository(t, map[string]string{pipelineFile: text, "other.yml": ".guard: {image: x}\n"})
		if out := runInit(t, Options{}); !strings.Contains(out, want) || read(pipelineFile) != text || exists("AGENTS.md") {
			t.Errorf("%q: want %q and no change; got %s", text, want, out)
		}
	}
}

func TestUninstallKeepsJobsThatOthersNeed(t *testing.T) {
	for _, use := range []string{"extends: .guard", "needs: [{job: guard}]", "script: [!reference [.guard, before_script]]"} {
		inRepository(t, nil)
		runInit(t, Options{Forge: GitLab})
		text := read(pipelineFile) + "mine: {" + use + "}\n"
		must(t, os.WriteFile(pipelineFile, []byte(text), 0o666))
		if out := runInit(t, Options{Uninstall: true}); !strings.Contains(out, "since mine refers to them") || read(pipelineFile) != text {
			t.Errorf("%s: %s", use, out)
		}
	}
}

func TestOtherEncodingsAreLeftAlone(t *testing.T) {
	for _, text := range []string{"\xff\xfe#\x00\n\x00", "#\x00\n\x00", "# caf\xe9\n"} {
		for _, name := range []string{"AGENTS.md", ".claude/settings.json", pipelineFile} {
			inRepository(t, map[string]string{name: text})
			out := runInit(t, Options{Forge: GitLab})
			failed := strings.Contains(out, "error:")
			if !strings.Contains(out, "Left "+name+" alone, since it is not UTF-8") || !exists(".guard.yml") || failed != (name == pipelineFile) {
				t.Errorf("%s with %q: %s", name, text, out)
			}
			if runInit(t, Options{Uninstall: true}); read(name) != text {
				t.Errorf("%s went from %q to %q", name, text, read(name))
			}
		}
	}
}

func TestNothingIsWrittenOutside(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("makes symbolic links")
	}
	for link, target := range map[string]string{
		".github": "../outside", ".claude": "../outside", ".git/hooks": "../../outside", "AGENTS.md": "../outside/mine",
		".guard.yml": "../outside/new", ".github/workflows": "../.git/info", "CLAUDE.md": "../outside/mine",
	} {
		inRepository(t, map[string]string{"../outside/mine": "mine\n"})
		must(t, os.RemoveAll(link))
		must(t, os.MkdirAll(filepath.Dir(link), 0o777))
		must(t, os.Symlink(target, link))
		out := runInit(t, Options{Forge: GitHub}) + runInit(t, Options{Hooks: true})
		files, err := os.ReadDir("../outside")
		if err != nil || len(files) != 1 || read("../outside/mine") != "mine\n" || exists(".git/info/guard.yml") {
			t.Errorf("%s: got %v, %v:\n%s", link, files, err, out)
		}
	}
}

func TestFileKeepsItsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("checks file modes")
	}
	inRepository(t, map[string]string{"docs/agents.md": "mine\n"})
	must(t, os.Chmod("docs/agents.md", 0o640))
	must(t, os.Symlink("docs/agents.md", "AGENTS.md"))
	out := runInit(t, Options{})
	info, err := os.Stat("docs/agents.md")
	if err != nil || info.Mode() != 0o640 || !isLink("AGENTS.md") || !strings.HasPrefix(read("AGENTS.md"), "mine\n\n<!-- guard") {
		t.Errorf("got %v, %v:\n%s", info, err, out)
	}
}

func TestFailedWriteChangesNothing(t *testing.T) {
	inRepository(t, map[string]string{"first": "old", "file": ""})
	err := write([]edit{
		{new: "new", perm: 0o666, place: place{".", "first"}},
		{new: "new", perm: 0o666, place: place{".", "file/second"}},
	})
	if drafts, _ := filepath.Glob("first?*"); err == nil || read("first") != "old" || len(drafts) > 0 {
		t.Errorf("got %v, %q and the drafts %v", err, read("first"), drafts)
	}
}

// servePrivately commits each of these folders beside the repository, and serves them to git's credential helper alone.
func servePrivately(t *testing.T, names ...string) (server string) {
	top, err := filepath.Abs("..")
	must(t, err)
	for _, name := range names {
		dir := filepath.Join(top, name)
		runGit(t, "init", "-q", "-b", "main", dir)
		runGit(t, "-C", dir, "add", "-A")
		runGit(t, "-C", dir, "commit", "-qm", "first")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(top, "config"))
	runGit(t, "config", "--global", "credential.helper", "!f() { echo username=u; echo password=sesame; }; f")
	return scripttest.PrivateGit(t, top, "sesame")
}

func TestSources(t *testing.T) {
	inRepository(t, map[string]string{
		"../source/cmd/guard/main.go": "", "../other/README": "", ".gitignore": "ignored\n",
		"ignored/go.mod": "", "ignored/cmd/guard/main.go": "", "my tools/go.mod": "", "my tools/cmd/guard/main.go": "",
	})
	server := servePrivately(t, "source", "other")
	for _, owner := range []string{"us", "them"} {
		runGit(t, "config", "--global", "--add", "url."+server+"/source.insteadOf", "https://github.com/"+owner+"/testguard")
	}
	runGit(t, "remote", "add", "origin", "git@github.com:us/shop.git")
	for _, tt := range []struct{ from, says, writes string }{
		{server + "/source@main", "It is private: store a token", "secrets.GUARD_SOURCE_TOKEN"},
		{"https://github.com/them/testguard@main", "It is private: store a token", "secrets.GUARD_SOURCE_TOKEN"},
		{"https://github.com/us/testguard@main", "It is private: allow access", "uses: us/testguard@main"},
		{server + "/source@v9", "Warning: .* remote ref v9", "GUARD_REV: v9"},
		{server + "/other@main", "Warning: .* no folder cmd/guard", "/other"},
		{"my tools/", "^Updated", "GUARD_SOURCE: ./my tools\n"},
		{"ignored", "error: git tracks no go.mod in ./ignored", ""},
		{"../source", "error: .* outside this repository", ""},
		{"./absent", "error: .* does not exist", ""},
	} {
		out := runInit(t, Options{From: tt.from})
		warned := strings.Contains(out, "Warning")
		if !regexp.MustCompile(tt.says).MatchString(out) || !strings.Contains(read(workflowFile), tt.writes) || warned != strings.HasPrefix(tt.says, "Warning") {
			t.Errorf("--from %s: want %q, and %q in the jobs; got:\n%s", tt.from, tt.says, tt.writes, out)
		}
		if out := runInit(t, Options{}); !strings.HasPrefix(out, "Nothing to change") {
			t.Errorf("after --from %s, a plain run said: %s", tt.from, out)
		}
	}
}

func TestDoctorKnowsWhatAPrivateSourceNeeds(t *testing.T) {
	inRepository(t, map[string]string{"../source/cmd/guard/main.go": ""})
	runInit(t, Options{Forge: GitHub, From: servePrivately(t, "source") + "/source@main"})
	for _, want := range []string{"ok +source: .* It is private", "problem +source: .* no credentials for it"} {
		var out strings.Builder
		if err := Doctor(t.Context(), &out); !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("want %q; got %v:\n%s", want, err, &out)
		}
		must(t, os.WriteFile(workflowFile, []byte(strings.ReplaceAll(read(workflowFile), "secrets.", "vars.")), 0o666))
	}
}

func TestApproversJoinAnySettings(t *testing.T) {
	for text, want := range map[string]string{
		"# ours\n":                           "# ours\napproval:\n  approvers: [\"ana\", \"1\"]\n",
		"approval:\n  label: ok":             "approval:\n  label: ok\n  approvers: [\"ana\", \"1\"]\n",
		"approval:\n  approvers: [bo] # x\n": "approval:\n  approvers: [\"ana\", \"1\"] # x\n",
		"approval: {label: ok}\nhooks:\n":    "approval: {label: ok, approvers: [\"ana\", \"1\"]}\nhooks:\n",
	} {
		inRepository(t, map[string]string{".guard.yml": text})
		if out := runInit(t, Options{Approvers: []string{"ana", "1"}}); read(".guard.yml") != want {
			t.Errorf("%q became %q:\n%s", text, read(".guard.yml"), out)
		}
	}
}
