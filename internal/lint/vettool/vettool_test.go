package vettool

import (
	"archive/zip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

// flawed has two checks that only log, each of which has a fix.
const flawed = `package a

import "testing"

func TestOne(t *testing.T) {
	if Double(1) != 2 {
		t.Logf("got %d, want 2", Double(1))
	}
}

func TestTwo(t *testing.T) {
	if Double(2) != 4 {
		t.Logf("got %d, want 4", Double(2))
	}
}
`

// A run is one go vet: a checkout, and the folder that the calls for its packages share.
type run struct {
	scripttest.Repo
	work string
}

func newRun(t *testing.T) run {
	r := run{scripttest.NewRepo(t), t.TempDir()}
	r.WriteAll("-- go.mod --\nmodule m\n-- a/a.go --\npackage a\n\nfunc Double(n int) int { return 2 * n }\n-- b/b.go --\npackage b\n-- a/a_test.go --\n" + flawed)
	r.Commit("base")
	return r
}

// unit describes the package in dir as go vet does.
func (r run) unit(dir string) unit {
	r.Helper()
	out, err := os.MkdirTemp(r.work, "b")
	r.Check(err)
	u := unit{ID: "m/" + dir, Dir: filepath.Join(r.Dir, dir), VetxOutput: filepath.Join(out, "facts"), Stdout: filepath.Join(out, "stdout"), FixArchive: filepath.Join(out, "fix.zip")}
	u.GoFiles, err = filepath.Glob(filepath.Join(u.Dir, "*.go"))
	r.Check(err)
	return u
}

// call returns what the tool leaves for go vet to print.
func (r run) call(u unit, flags ...string) (string, error) {
	r.Helper()
	config := filepath.Join(filepath.Dir(u.VetxOutput), "vet.cfg")
	data, err := json.Marshal(u)
	r.Check(err)
	r.Check(os.WriteFile(config, data, 0o666))
	err = Run(append(flags, config), io.Discard)
	out, _ := os.ReadFile(u.Stdout) // A call that fails leaves none.
	return string(out), err
}

// findings returns the file, line and rule of each diagnostic on a package.
func (r run) findings(dir string, flags ...string) (lines []string) {
	r.Helper()
	u := r.unit(dir)
	out, err := r.call(u, flags...)
	r.Check(err)
	var printed map[string]map[string]results
	r.Check(json.Unmarshal([]byte(out), &printed))
	for _, d := range printed[u.ID]["testcount"] {
		rule, _, _ := strings.Cut(d.Message, ":")
		lines = append(lines, filepath.Base(d.Posn[:strings.LastIndex(d.Posn, ":")])+" "+rule)
	}
	if exists(u.VetxOutput) {
		r.Errorf("%s has a file of facts, so go vet would replay its findings", dir)
	}
	return lines
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func TestGoVetsCallsAreToldFromAPersons(t *testing.T) {
	for args, want := range map[string]bool{"-flags": true, "-V=full": true, "-base=main /tmp/b001/vet.cfg": true, "": false, "lint ./...": false, "-checks -flags": false} {
		if Asked(strings.Fields(args)) != want {
			t.Errorf("%q: want %v", args, want)
		}
	}
}

func TestGoVetIsToldWhichFlagsTakeValues(t *testing.T) {
	var out strings.Builder
	var flags []struct {
		Name string
		Bool bool
	}
	if err := Run([]string{"-flags"}, &out); err != nil || json.Unmarshal([]byte(out.String()), &flags) != nil {
		t.Fatalf("got %s, %v", &out, err)
	}
	var got []string
	for _, f := range flags {
		got = append(got, f.Name+map[bool]string{false: "="}[f.Bool])
	}
	if want := strings.Fields("base= diff disable= enable= fix json labels="); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheSwitchesChooseTheRules(t *testing.T) {
	r := newRun(t)
	both := []string{"a_test.go:7 cannot-fail", "a_test.go:13 cannot-fail"}
	for flags, want := range map[string][]string{"": both, "-disable=never-runs,cannot-fail": nil, "-disable=all -enable=cannot-fail": both} {
		if got := r.findings("a", strings.Fields(flags)...); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", flags, got, want)
		}
	}
}

func TestWhatCannotBeAnsweredIsAnError(t *testing.T) {
	r := newRun(t)
	for flag, want := range map[string]string{"-base=": "name a revision", "-enable=nothing": "unknown rule", "-nonesuch": "not defined"} {
		if _, err := r.call(r.unit("a"), flag); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", flag, err, want)
		}
	}
	fromOlderGo := r.unit("a")
	fromOlderGo.Stdout = ""
	if _, err := r.call(fromOlderGo); err == nil || !strings.Contains(err.Error(), "needs Go 1.26") {
		t.Errorf("with an older Go, got %v", err)
	}
	r.Write("b/b.go", "package b\n\nfunc (")
	if _, err := r.call(r.unit("b")); err == nil || !strings.Contains(err.Error(), "b.go:3") {
		t.Errorf("with a syntax error, got %v", err)
	}
}

func TestFixesAreLeftForGoVetToApply(t *testing.T) {
	r := newRun(t)
	diff, err := r.call(r.unit("a"), "-fix", "-diff")
	if err != nil || strings.Count(diff, "\n-\t\tt.Logf(") != 2 || strings.Count(diff, "\n+\t\tt.Errorf(") != 2 {
		t.Errorf("got %v, and the diff:\n%s", err, diff)
	}
	u := r.unit("a")
	_, err = r.call(u, "-fix")
	r.Check(err)
	archive, err := zip.OpenReader(u.FixArchive)
	r.Check(err)
	defer archive.Close() //nolint:errcheck // Only read.
	if len(archive.File) != 1 || archive.File[0].Name != filepath.Join(u.Dir, "a_test.go") {
		t.Fatalf("the archive holds %v", archive.File)
	}
	file, err := archive.File[0].Open()
	r.Check(err)
	if fixed, err := io.ReadAll(file); err != nil || string(fixed) != strings.ReplaceAll(flawed, "Logf", "Errorf") {
		t.Errorf("got %v, and the file:\n%s", err, fixed)
	}
	if edited := r.Git("status", "--short"); edited != "" {
		t.Errorf("the tool itself edited %s", edited)
	}
}

func TestThePackagesOfARunShareOneComparison(t *testing.T) {
	r := newRun(t)
	r.Write("a/a_test.go", strings.ReplaceAll(flawed, "Logf", "Errorf"))
	r.Commit("mend")
	r.Remove("a/a_test.go")
	if got := r.findings("b", "-base=main"); got != nil {
		t.Errorf("b has a's findings: %q", got)
	}
	r.Commit("too late for this run")
	if got, want := r.findings("a", "-base=main"), []string{"a.go:2 test-file-deleted"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	r.work = t.TempDir()
	if got := r.findings("a", "-base=main"); got != nil {
		t.Errorf("the next run still has %q", got)
	}
}

func TestABaseThatCannotBeUsedFailsOnePackageOfARun(t *testing.T) {
	r := newRun(t)
	if _, err := r.call(r.unit("b"), "-base=mian"); err == nil || !strings.Contains(err.Error(), "cannot compare with the base mian") {
		t.Errorf("got %v", err)
	}
	if got := r.findings("a", "-base=mian"); len(got) != 2 {
		t.Errorf("the next package must still have its own findings, and has %q", got)
	}
}

func TestGoVetMayKeepOnlyTheAnswersThatCannotChange(t *testing.T) {
	r := newRun(t)
	elsewhere := t.TempDir()
	t.Setenv("GOROOT", elsewhere)
	for name, c := range map[string]struct {
		dir, version, file string
		want               bool
	}{
		"the standard library":          {filepath.Join(elsewhere, "src", "fmt"), "", "print.go", true},
		"a downloaded module":           {filepath.Join(elsewhere, "lib@v1.0.0"), "v1.0.0", "lib.go", true},
		"a downloaded module's tests":   {filepath.Join(elsewhere, "lib@v1.0.0"), "v1.0.0", "lib_test.go", false},
		"a replaced module":             {filepath.Join(elsewhere, "lib"), "v1.0.0", "lib.go", false},
		"a module cache that git holds": {filepath.Join(r.Dir, "lib@v1.0.0"), "v1.0.0", "lib.go", false},
		"the user's own package":        {filepath.Join(r.Dir, "b"), "", "b.go", false},
	} {
		u := r.unit("b")
		u.VetxOnly, u.Dir, u.ModuleVersion, u.GoFiles = true, c.dir, c.version, []string{filepath.Join(c.dir, c.file)}
		if _, err := r.call(u); err != nil || exists(u.VetxOutput) != c.want {
			t.Errorf("%s: got %v, want facts: %v", name, err, c.want)
		}
	}
}
