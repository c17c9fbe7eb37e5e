package verify

import (
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/verify/plan"
)

// As in go test, "|" splits a pattern before "/" does.
func TestTheUsersOwnFlagsLeaveTestsOut(t *testing.T) {
	for flags, want := range map[string]struct{ notRun, pattern string }{
		"":                         {"", "^(TestBetween|TestHangs|TestLast)$"},
		"-run Between":             {"TestHangs: the flag -run leaves it out. TestLast: the flag -run leaves it out. ", "^(TestBetween)$"},
		"-run Between/none|Last":   {"TestHangs: the flag -run leaves it out. ", "^(TestLast)$|^TestBetween$/none"},
		"-skip Between/none|Hangs": {"TestHangs: the flag -skip leaves it out. ", "^(TestBetween|TestLast)$"},
	} {
		p := newPkg(plan.Package{Tests: []*plan.Test{plain("TestHangs"), plain("TestBetween"), plain("TestLast")}})
		v := &verification{packages: []*pkg{p}, runner: gotool.Runner{Flags: strings.Fields(flags)}}
		err, notRun := v.filter(), ""
		for _, test := range p.Tests {
			if why := p.notRun[test]; why != "" {
				notRun += test.Name + ": " + why + ". "
			}
		}
		selection := strings.Join(processOf(mixed, p.tried()...).selection(v.runner.Flags), " ")
		if err != nil || notRun != want.notRun || selection != "-run="+want.pattern {
			t.Errorf("%q: got %q and %q, %v; want %q", flags, notRun, selection, err, want)
		}
	}
	v := &verification{runner: gotool.Runner{Flags: []string{"-skip=("}}}
	if err := v.filter(); err == nil || !strings.Contains(err.Error(), "go test's flag -skip") {
		t.Errorf("with a broken pattern, got %v", err)
	}
}
