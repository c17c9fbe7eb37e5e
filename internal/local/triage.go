package local

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/load/folder"
	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/local/e2e"
	"github.com/testguard/testguard/internal/sets"
)

// triage prints each failure: its layer, file and test, its output, and how to run it alone.
func (l *Loop) triage(b *bench, choices []affected.Choice, result gotool.Result) {
	var built []string
	for _, p := range result {
		i := slices.IndexFunc(choices, func(c affected.Choice) bool { return c.Module == p.Module && c.ImportPath == p.ImportPath })
		dir := p.Module
		if i >= 0 {
			dir = choices[i].Dir
		}
		failed := p.Leaves(gotool.Failed)
		switch {
		case p.Status == gotool.NotBuilt && !slices.Contains(built, p.Output): // one error can block many packages
			built = append(built, p.Output)
			l.failure(b, p.Module, dir, "build", gotool.Test{Output: p.Output})
		case p.FailedOutsideTests():
			l.failure(b, p.Module, dir, "", gotool.Test{Output: p.Output})
		case endedEarly(p) && !b.runner.Line().Reports():
			l.Remark("Note: TestMain in %s ran no test.", dir)
		}
		for i, test := range failed {
			if i == 0 && strings.Contains(p.Output, "panic: ") { // a time-out is reported for the package
				test.Output += p.Output
			}
			l.failure(b, p.Module, dir, "", test)
		}
	}
}

// endedEarly reports whether a package's tests exited 0 before the testing package could start them.
func endedEarly(p gotool.Outcome) bool {
	return p.Status == gotool.Skipped && len(p.Tests) == 0 && strings.Contains(p.Output, "ok  \t") && !strings.Contains(p.Output, "PASS\n")
}

func (l *Loop) failure(b *bench, module, dir, layer string, test gotool.Test) {
	where, found := dir, e2e.LayerOf(l.Settings.E2E, dir+"/", nil)
	root, _, _ := strings.Cut(test.Name, "/")
	if t := e2e.Find(b.runner.Root, dir, root); t != nil {
		where, found = fmt.Sprintf("%s:%d", t.File.Path, t.Line()), e2e.LayerOf(l.Settings.E2E, t.File.Path, t.File)
	}
	if at := regexp.MustCompile(`(?m)^\s+([^\s/]+_test\.go:\d+): `).FindStringSubmatch(test.Output); at != nil && test.Name != "" {
		where = path.Join(dir, at[1])
	}
	if layer == "" {
		layer = found.String()
	}
	l.Say("")
	l.Say("%s", strings.TrimSpace(fmt.Sprintf("FAIL %s %s %s", layer, where, test.Name)))
	for line := range strings.Lines(test.Output) {
		if !strings.HasPrefix(strings.TrimSpace(line), "--- FAIL: "+test.Name) {
			l.Say("    %s", strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "    "))
		}
	}
	l.Say("    rerun: %s", l.rerun(b, module, dir, test.Name))
}

// rerun returns the command that runs one test, from the current folder.
func (l *Loop) rerun(b *bench, module, dir, test string) string {
	target := gotool.Target{Packages: []string{gotool.Local(module, dir)}, Flags: []string{"-count=1"}}
	if test != "" {
		target.Flags = append(target.Flags, "-run", gotool.Pattern(test))
	}
	runner := b.runner
	runner.Flags = slices.DeleteFunc(slices.Clone(runner.Flags), func(flag string) bool { return strings.HasPrefix(flag, overlayFlag) })
	command := Shell(runner.Args(target)...)
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	if to := folder.Relative(here, l.Path(module)); to != "." {
		return fmt.Sprintf("(cd %s && %s)", Shell(to), command)
	}
	return command
}

func tally(result gotool.Result) string {
	text := report.Plural(result.Count(gotool.Passed), "test") + " passed"
	for _, status := range []gotool.Status{gotool.Failed, gotool.Skipped} {
		if n := result.Count(status); n > 0 {
			text += fmt.Sprintf(", %s %s", report.Number(n), status)
		}
	}
	if broken := sets.Where(result, func(p gotool.Outcome) bool { return p.Status == gotool.NotBuilt || p.FailedOutsideTests() }); len(broken) > 0 {
		text += fmt.Sprintf(", %s could not run", report.Plural(len(broken), "package"))
	}
	return text
}
