package plant

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gotool"
)

// shopJob returns a job on testdata/shop.txtar, whose change deletes old_test.go and adds client/.
func shopJob(t *testing.T) Job {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "shop.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root, old := filepath.Join(dir, "root"), filepath.Join(dir, "old")
	lay := func(without string) error {
		if err := os.CopyFS(root, files); err != nil {
			return err
		}
		return os.RemoveAll(filepath.Join(root, without))
	}
	if err := lay("client"); err != nil {
		t.Fatal(err)
	}
	tool := gotool.Runner{Root: root}
	return Job{
		Tool: tool, Runner: tool, Temp: t.TempDir(), Budget: 10 * time.Minute, Say: t.Logf,
		Spares: func(name string) bool { return name == "spared.go" },
		ToHead: func(context.Context) (string, error) {
			if err := os.Rename(root, old); err != nil {
				return "", err
			}
			return old, lay("old_test.go")
		},
	}
}

func loss(test string) Loss {
	return Loss{Dir: ".", Flags: []string{"-run=" + gotool.Pattern(test)}, Fits: func([]string) bool { return true }}
}

// One job asks all the questions, so that they share its three builds.
func TestRun(t *testing.T) {
	ofAnotherCheck := loss("TestOldFits")
	ofAnotherCheck.Fits = func([]string) bool { return false }
	losses := []struct {
		name string
		Loss
		want  *finding.Unnoticed
		tries bool
	}{
		{"only the old test catches the bug", loss("TestOldFits"), &finding.Unnoticed{Path: "shop.go", Line: 5, Before: "!(n > 10)", After: "true"}, true},
		{"a test of another package catches it too", loss("TestOldIsFree"), nil, true},
		{"it fails another check than the lost one", ofAnotherCheck, nil, true},
		{"only the old test runs the line", loss("TestOldRuns"), &finding.Unnoticed{Path: "shop.go", Line: 12, Lines: []int{12}}, true},
		{"the old test fails anyway", loss("TestOldRed"), nil, false},
		{"the code is spared", loss("TestOldSpared"), nil, false},
	}
	job := shopJob(t)
	job.Changed = map[string]map[int]bool{"shop.go": {14: true, 16: true}}
	for _, l := range losses {
		job.Losses = append(job.Losses, l.Loss)
	}
	result, err := Run(t.Context(), job)
	if err != nil || result.OutOfTime || result.Withdrawn > 0 || result.Troubles != nil {
		t.Fatalf("got %+v, %v", result, err)
	}
	for i, l := range losses {
		e := result.Evidence[i]
		if diff := cmp.Diff(l.want, e.Unnoticed); diff != "" || e.Unfinished || e.Tried > 0 != l.tries {
			t.Errorf("%s: got %+v\n%s", l.name, e, diff)
		}
	}
	want := []Gap{{finding.Unnoticed{Path: "shop.go", Line: 16, Before: "n > 0", After: "false"}, "Unchecked"}}
	if diff := cmp.Diff(want, result.Gaps); diff != "" {
		t.Error(diff)
	}
	if result.Caught == 0 || result.Missed == 0 || result.Undecided+result.Left > 0 {
		t.Errorf("of the bugs in the changed lines, got %+v", result)
	}
}

func TestRunningOutOfTimeIsNoError(t *testing.T) {
	job := shopJob(t)
	job.Budget, job.Losses = time.Nanosecond, []Loss{loss("TestOldFits")}
	result, err := Run(t.Context(), job)
	if diff := cmp.Diff(Result{OutOfTime: true, Evidence: []Evidence{{Unfinished: true}}}, result); diff != "" || err != nil {
		t.Errorf("got %v\n%s", err, diff)
	}
}

func TestNoProgramStartsWithoutItsWrapper(t *testing.T) {
	for want, runner := range map[string]gotool.Runner{
		"test.command is not go test":  {Command: []string{"gotestsum", "--"}},
		"the tests are run with -exec": {Flags: []string{"-exec", "jail"}},
	} {
		if _, err := Run(t.Context(), Job{Runner: runner, Budget: time.Minute}); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
