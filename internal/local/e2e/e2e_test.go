package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testguard/testguard/internal/git/change"
	"github.com/testguard/testguard/internal/local/e2e"
	"github.com/testguard/testguard/internal/local/store"
	"github.com/testguard/testguard/internal/settings"
)

type files = map[string]string

func scan(t *testing.T, project files) (root string, _ e2e.Suite) {
	root = t.TempDir()
	var entries []change.Entry
	for name, text := range project {
		if err := store.Write(filepath.Join(root, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		entries = append(entries, change.Entry{Path: name})
	}
	return root, e2e.Scan(root, settings.E2E{}, []string{"."}, entries)
}

func testFile(build string, names ...string) string {
	text := "package suite\n\nimport \"testing\"\n"
	if build != "" {
		text = "//go:build " + build + "\n\n" + text
	}
	for _, name := range names {
		text += "\nfunc " + name + "(t *testing.T) {}\n"
	}
	return text
}

func TestSkeletonFollowsTheProject(t *testing.T) {
	for _, tt := range []struct {
		project           files
		story, path, want string
	}{
		{nil, "US-12 check out", "e2e/us_12_check_out_test.go", "func TestUS12CheckOut("},
		{nil, "1.2", "e2e/1_2_test.go", "func Test1_2("},
		{nil, "runs on windows", "e2e/runs_on_windows_story_test.go", "//go:build e2e\n"},
		{files{"fee/fee_test.go": testFile("", "TestFee")}, "US-1", "e2e/us_1_test.go", "package e2e\n"},
		{files{"db/a_integration_test.go": testFile("db", "TestIntegrationA")}, "US-1", "db/us_1_integration_test.go", "func TestIntegrationUS1("},
		{
			files{"db/a_test.go": testFile("integration"), "db/b_test.go": testFile("integration"), "test/e2e/a_test.go": testFile("slow", "TestE2E_A")},
			"US-1", "test/e2e/us_1_test.go", "//go:build slow\n\npackage suite\n",
		},
	} {
		_, suite := scan(t, tt.project)
		if path, text := suite.Convention().Skeleton(tt.story); path != tt.path || !strings.Contains(text, tt.want) {
			t.Errorf("got %s, want %s with %q:\n%s", path, tt.path, tt.want, text)
		}
	}
}

func TestAStoryFindsItsTests(t *testing.T) {
	_, suite := scan(t, files{
		"e2e/a_test.go":   testFile("", "TestUS1Login", "TestE2E_US_1", "TestUS12", "TestUS2") + "\n//guard:story US-2\nfunc TestUS1Marked(t *testing.T) {}\n",
		"fee/fee_test.go": testFile("", "TestUS1Unit"),
	})
	for story, want := range map[string][]string{"US-1": {"TestUS1Login", "TestE2E_US_1"}, "US-2": {"TestUS1Marked"}, "US-3": nil} {
		if got := suite.TestsFor(story).Tests(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", story, got, want)
		}
	}
}

func TestOnlyACheckThatCanFailCounts(t *testing.T) {
	for body, want := range map[string]bool{
		"":                                      false,
		"t.Log(run())":                          false,
		"t.Skip()\nif run() != 1 { t.Fatal() }": false,
		"if run() != 1 { t.Fatal() }":           true,
		"helper(t)":                             true,
	} {
		root, _ := scan(t, files{
			"e2e/a_test.go":      testFile("") + "func TestA(t *testing.T) {\n" + body + "\n}\n",
			"e2e/helper_test.go": testFile("") + "func helper(t *testing.T) { if run() != 1 { t.Fatal() } }\n",
		})
		if got := e2e.Checks(root, e2e.Find(root, "e2e", "TestA")); got != want {
			t.Errorf("%q: got %v", body, got)
		}
	}
}

func TestTagsAreThoseThatTheFileNeeds(t *testing.T) {
	for build, want := range map[string][]string{"": {"own"}, "own || e2e": {"own"}, "e2e && !short": {"own", "e2e"}} {
		root, _ := scan(t, files{"a_test.go": testFile(build, "TestA")})
		if got := e2e.Tags(e2e.Find(root, ".", "TestA"), []string{"own"}); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", build, got, want)
		}
	}
}

func TestDepositsAreReadBack(t *testing.T) {
	root := t.TempDir()
	read := func(text []byte) (e2e.Deposits, error) {
		if err := os.WriteFile(filepath.Join(root, settings.DepositsFile), text, 0o666); err != nil {
			t.Fatal(err)
		}
		return e2e.Read(root)
	}
	old := e2e.Deposits{{Story: `say "no": {é}`, Dir: "a b", Test: "TestA"}, {Story: "US-1", Dir: ".", Test: "TestOld"}}
	renewed := e2e.Deposits{{Story: "US-1", Dir: ".", Test: "TestNew"}}
	got, err := read(old.With(renewed).Text())
	if diff := cmp.Diff(e2e.Deposits{old[0], renewed[0]}, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
	for _, text := range []string{"story: a", "- {story: a, dir: e2e}", "- {story: a, dir: ../up, test: T}", "- {story: a, dir: ., test: T, skip: true}"} {
		if got, err := read([]byte(text)); err == nil {
			t.Errorf("%q is read as %v", text, got)
		}
	}
}
