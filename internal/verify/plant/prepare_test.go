package plant

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/scripttest"
	"github.com/testguard/testguard/internal/verify/plant/lab"
)

// listed returns a search in a module that holds an archive's files.
func listed(t *testing.T, archive string) *search {
	root, err := filepath.EvalSymlinks(t.TempDir())
	r := scripttest.Repo{T: t, Dir: root}
	r.Check(err)
	r.WriteAll("-- go.mod --\nmodule m\n\ngo 1.26\n" + archive)
	tool := gotool.Runner{Root: root}
	s := &search{Job: Job{Tool: tool, Say: t.Logf, Spares: func(string) bool { return false }}}
	s.lab, err = lab.New(t.Context(), tool, tool, t.TempDir())
	r.Check(err)
	r.Check(s.list(t.Context(), []string{"."}))
	return s
}

func TestAPackageIsHeldByTheTestsThatImportItHoweverFar(t *testing.T) {
	s := listed(t, `
-- core/core.go --
package core
-- core/core_test.go --
package core
-- api/api.go --
package api; import _ "m/core"
-- user/user.go --
package user
-- user/user_test.go --
package user_test; import _ "m/api"
-- far/far_test.go --
package far; import _ "m/user"
-- addon/go.mod --
module addon

go 1.26

require m v0.0.0

replace m => ../
-- addon/addon_test.go --
package addon; import _ "m/core"
`)
	expect := func(got []string, want string) {
		t.Helper()
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
	expect(s.graph.testers("core"), "core addon user")
	expect(s.nearest([]string{"user"}), "user api core")
	expect(s.nearest([]string{"far"}), "far user")
	if err := os.Truncate(filepath.Join(s.Tool.Root, "api", "api.go"), maxSource+1); err != nil {
		t.Fatal(err)
	}
	expect(s.nearest([]string{"user"}), "user api")
}

func TestABugThatDoesNotCompileCostsOnlyItsLine(t *testing.T) {
	for _, name := range []string{"fee.go", "late-fee.go", "тариф 1.go"} {
		s := listed(t, "-- "+name+" --\npackage m\n\nfunc Low(n int) bool { return n < 1 }\n\nfunc High(n int) bool { return n > 9 }\n")
		if err := s.plant(t.Context(), []string{"."}, nil); err != nil {
			t.Fatal(err)
		}
		// The compiler meets a fault on the line of High.
		f := s.files[0]
		f.Source = append(f.Source[:len(f.Source)-1], "; var _ = missing\n"...)
		if err := s.overlay(); err != nil {
			t.Fatal(err)
		}
		_, complaint := s.lab.Build(t.Context(), ".", ".")
		if complaint == nil || !s.withdraw(complaint.Error()) || s.withdraw(complaint.Error()) {
			t.Errorf("%s: the bugs must go once, for %v", name, complaint)
		}
		for _, b := range s.bugs {
			if isOut := b.Function == "High"; slices.Contains(f.bugs, b) == isOut || b.fate == undecided != isOut {
				t.Errorf("%s: the bug in %s has the fate %d", name, b.Function, b.fate)
			}
		}
	}
}
