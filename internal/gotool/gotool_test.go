package gotool_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/testguard/testguard/internal/gotool"
)

func runner(t *testing.T) gotool.Runner {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/outcomes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	if err := os.CopyFS(root, files); err != nil {
		t.Fatal(err)
	}
	return gotool.Runner{Root: root, Flags: []string{"-vet=off"}}
}

func TestRunJudgesByEvents(t *testing.T) {
	t.Setenv("GIT_INDEX_FILE", "index")
	t.Setenv("FORGE_TOKEN", "secret")
	r := runner(t)
	r.Hide = []string{"*_TOKEN"}
	result, err := r.Run(t.Context(),
		gotool.Target{Module: ".", Packages: []string{"./..."}},
		gotool.Target{Module: "outside", Packages: []string{"./..."}})
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]gotool.Status{}
	for _, p := range result {
		got[p.ImportPath] = p.Status
		if p.Status == gotool.NotBuilt && !strings.Contains(p.Output, "undefined: missing") {
			t.Errorf("%s: output %q lacks the compiler's error", p.ImportPath, p.Output)
		}
	}
	want := map[string]gotool.Status{
		"m/broken": gotool.NotBuilt, "m/blocked": gotool.NotBuilt,
		"m/hidden": gotool.Failed, "m/exits": gotool.Failed,
		"m/skips": gotool.Skipped, "m/neverruns": gotool.Skipped,
		"outside": gotool.Passed,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRunWithoutAVerdictIsAnError(t *testing.T) {
	target := gotool.Target{Module: ".", Packages: []string{"./skips"}}
	r := runner(t)
	for _, command := range [][]string{{"go", "test", "-count=many"}, {"git", "version", "--"}, {"no-such-program"}} {
		r.Command = command
		if _, err := r.Run(t.Context(), target); err == nil {
			t.Errorf("%v: no error", command)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := runner(t).Run(ctx, target); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func TestFlags(t *testing.T) {
	r := gotool.Runner{Flags: []string{"-tags", "a", "-race", "--tags=b,c", "-args", "-mod=x"}}
	if got, want := r.BuildFlags(), []string{"-tags=b,c", "-race=true"}; !slices.Equal(got, want) {
		t.Errorf("BuildFlags = %q, want %q", got, want)
	}
	got := strings.Join(r.Args(gotool.Target{Packages: []string{"./a"}, Flags: []string{"-run", gotool.Pattern("TestA/1+1", "TestB")}}), " ")
	if want := `go test ./a -tags a -race --tags=b,c -run ^TestA$/^1\+1$|^TestB$ -args -mod=x`; got != want {
		t.Errorf("Args = %s, want %s", got, want)
	}
}

func TestStrippingKeepsTheLinkersOtherFlags(t *testing.T) {
	for _, tt := range []struct{ command, flags, goFlags, want string }{
		{"", "", "", "-ldflags= -s -w"},
		{"go test -race", "", "-mod=mod", "-ldflags= -s -w"},
		{"", "-ldflags=-X=a.b=c", "-ldflags=-X=a.b=d", "-ldflags=-X=a.b=c -s -w"},
		{"", "", "-ldflags=-X=a.b=d", ""},
		{"./test.sh", "", "", ""},
		{"go", "", "", ""},
	} {
		r := gotool.Runner{Root: t.TempDir(), Command: strings.Fields(tt.command), Flags: strings.Fields(tt.flags), Env: []string{"GOFLAGS= " + tt.goFlags}}
		if got := strings.Join(r.Stripping(t.Context()), " "); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}
