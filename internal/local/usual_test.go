package local

import (
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/gotool"
)

func TestWhichRunsDepartFromTheUsualOne(t *testing.T) {
	effects := map[gotool.Effect]string{gotool.Filters: "filters", gotool.Alters: "alters", gotool.Selects: "selects", gotool.Unknown: "is unknown"}
	for _, tt := range []struct{ own, given, env, want string }{
		{given: "-v -count=3 -shuffle on -timeout 1m -failfast"},
		{given: "-run TestFee", want: "-run filters"},
		{given: "-short=false -skip="},
		{given: "-args -test.short", want: "-test.short filters"},
		{given: "-testify.m=Fee -ginkgo.v", want: "-testify.m filters"},
		{given: "-vet=off", want: "-vet alters"},
		{given: "-vet=all -ldflags=-s"},
		{given: "-ldflags=-X=main.v=1", want: "-ldflags alters"},
		{given: "-update", want: "-update is unknown"},
		{given: "-tags=slim", want: "-tags selects"},
		{own: "-tags=slim -short", given: "-tags=slim -short"},
		{own: "-race", given: "-race=false", want: "-race alters"},
		{env: "GOFLAGS=-short -v", want: "-short filters"},
		{own: "-tags=own", env: "GOFLAGS=-tags=other"},
		{env: "CGO_ENABLED=0", want: "CGO_ENABLED=0 selects"},
		{given: "-run", want: "-run needs a value"},
		{given: "-c", want: "-c runs no test: give it to go test itself"},
	} {
		t.Run(strings.TrimSpace(tt.own+" "+tt.given+" "+tt.env), func(t *testing.T) {
			t.Setenv("GOENV", "off")
			for _, name := range append(platform, "GOFLAGS") {
				t.Setenv(name, "")
			}
			if name, value, ok := strings.Cut(tt.env, "="); ok {
				t.Setenv(name, value)
			}
			b := &bench{flags: strings.Fields(tt.given), runner: gotool.Runner{Root: t.TempDir()}}
			b.settings.Test.Flags = strings.Fields(tt.own)
			u, err := usualBuild(t.Context(), b)
			var got []string
			for _, d := range u.departures {
				got = append(got, d.name+" "+effects[d.effect])
			}
			if err != nil {
				got = append(got, err.Error())
			}
			if strings.Join(got, ", ") != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
			if strings.Contains(u.toolchain, "-short") {
				t.Errorf("the usual toolchain is %q", u.toolchain)
			}
		})
	}
}

func TestWhyARunProvesNothing(t *testing.T) {
	for want, p := range map[string]*plan{
		"":                                      {},
		"-test.short leaves tests out":          {usual: usual{departures: []departure{{name: "-test.short", effect: gotool.Filters}}}},
		"-vet changes what is built or checked": {usual: usual{departures: []departure{{name: "-vet", effect: gotool.Alters}}}},
		"-update is no flag of go test, and may change what the tests check": {usual: usual{departures: []departure{{name: "-update", effect: gotool.Unknown}}}},
		"the change also affects api":                                        {unnamed: []string{"api"}},
	} {
		why, err := new(Loop).narrowing(t.Context(), p)
		if got, _, _ := strings.Cut(why, ". "); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", why, err, want)
		}
	}
}
