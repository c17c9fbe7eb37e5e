package gotool_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testguard/testguard/internal/gotool"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"-v -race -run X ./a ./b":       "[./a ./b] v=true race=true run=X",
		"./a --count 1 -test.short":     "[./a] count=1 short=true",
		"-run -v ./a":                   "[./a] run=-v",
		"-update ./a":                   "[] ?update=./a",
		"./a -update -db x -v=false":    "[./a] ?update=true ?db=x v=false",
		"./a -v ./b -short":             "[./a] v=true ?=./b",
		"-args -tags=x -test.run Y":     "[] args=true ?tags=x run=Y",
		"./a -- -short":                 "[./a] ?=--",
		"-test.tags=x -ginkgo.focus=up": "[] ?test.tags=x ?ginkgo.focus=up",
		"-run":                          "[] run=",
	} {
		words := strings.Fields(line)
		parsed := gotool.Parse(words)
		got := fmt.Sprint(parsed.Packages)
		for _, arg := range parsed.Args {
			if got += " "; arg.Effect == gotool.Unknown {
				got += "?"
			}
			got += arg.Name + "=" + arg.Value
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
		if len(parsed.Packages)+len(parsed.Flags()) != len(words) {
			t.Errorf("%s: words were lost: %q", line, parsed.Flags())
		}
	}
}

func TestTheTableAgreesWithGoHelp(t *testing.T) {
	for _, topic := range []string{"build", "test", "testflag"} {
		help, err := gotool.Runner{Root: t.TempDir()}.Go(t.Context(), ".", "help", topic)
		flags := regexp.MustCompile(`(?m)^\t-(\w+)( \S.*)?$`).FindAllStringSubmatch(string(help), -1)
		if err != nil || len(flags) == 0 {
			t.Fatalf("go help %s shows no flags: %v", topic, err)
		}
		for _, flag := range flags {
			if spec := gotool.Lookup(flag[1]); flag[1] != "args" && (spec.Effect == gotool.Unknown || spec.TakesValue != (flag[2] != "")) {
				t.Errorf("go help %s has %q, and the table %+v", topic, flag[0], spec)
			}
		}
	}
}

func TestAWrappersFlagsAreNotGoTests(t *testing.T) {
	r := gotool.Runner{Command: strings.Fields("docker run --rm -p 80 image go test -tags db"), Flags: []string{"-race"}}
	if got, want := r.Line().Flags(), []string{"-tags", "db", "-race"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
