package gotool

import (
	"encoding/json"
	"slices"
	"strings"

	"gotest.tools/gotestsum/testjson"
)

// A collector keeps what testjson does not: whose build failed, and why.
type collector struct {
	module   string
	progress testjson.EventFormatter
	builds   map[string]string // compiler output, by the package that was being built
	blockers map[string]string // for a package that could not be tested, its key in builds
	stray    strings.Builder   // lines that are not events
	printed  func(test, text string)
}

// Event implements testjson.EventHandler.
func (c *collector) Event(event testjson.TestEvent, execution *testjson.Execution) error {
	switch {
	case event.Action == testjson.ActionOutput && c.printed != nil:
		c.printed(event.Test, event.Output)
	case event.Action == testjson.ActionBuild:
		c.builds[event.ImportPath] += event.Output
	case event.Action == testjson.ActionFail && event.PackageEvent():
		var failure struct{ FailedBuild string }
		_ = json.Unmarshal(event.Bytes(), &failure) // testjson has decoded it once
		c.blockers[event.Package] = failure.FailedBuild
	case event.Action == testjson.ActionPass && event.PackageEvent() && len(execution.Package(event.Package).Failed) > 0:
		event.Action = testjson.ActionFail // TestMain hid the failure
	}
	return c.progress.Format(event, execution)
}

// Err implements testjson.EventHandler.
func (c *collector) Err(line string) error {
	c.stray.WriteString(line + "\n")
	return nil
}

func (c *collector) result(execution *testjson.Execution) Result {
	var result Result
	for _, name := range execution.Packages() {
		if name == "" {
			continue // build events
		}
		pkg := execution.Package(name)
		p := Outcome{Module: c.module, ImportPath: name, Status: Skipped, Output: output(pkg, 0), Tests: tests(pkg)}
		saysNotBuilt := strings.Contains(p.Output, " [build failed]") || strings.Contains(p.Output, " [setup failed]")
		switch {
		case c.blockers[name] != "" || len(p.Tests) == 0 && saysNotBuilt:
			p.Status, p.Output = NotBuilt, c.builds[c.blockers[name]]
		case pkg.Result() == testjson.ActionFail || len(p.Leaves(Failed)) > 0:
			p.Status = Failed
		case len(p.Leaves(Passed)) > 0:
			p.Status = Passed
		}
		result = append(result, p)
	}
	return result
}

func tests(pkg *testjson.Package) []Test {
	byID := make([]Test, pkg.Total+1)
	for status, cases := range map[Status][]testjson.TestCase{Passed: pkg.Passed, Failed: pkg.Failed, Skipped: pkg.Skipped} {
		for _, tc := range cases {
			if tc.Elapsed < 0 && strings.HasPrefix(tc.Test.Name(), "Benchmark") {
				continue // a benchmark that succeeds has no closing event
			}
			byID[tc.ID] = Test{Name: tc.Test.Name(), Status: status}
			if status != Passed {
				byID[tc.ID].Output = output(pkg, tc.ID)
			}
		}
	}
	if pkg.Result() == "" && len(pkg.Failed) == 0 && len(pkg.Passed) > 0 {
		// When the process exits 0 inside a test, the package's pass is reported as that test's.
		last := &byID[pkg.Passed[len(pkg.Passed)-1].ID]
		last.Status, last.Output = Failed, "the test process exited before this test ended\n"
	}
	return slices.DeleteFunc(byID, func(t Test) bool { return t.Name == "" })
}

func output(pkg *testjson.Package, id int) string {
	var all, kept strings.Builder
	_ = pkg.WriteOutputTo(&all, id) // a Builder cannot fail
	for line := range strings.Lines(all.String()) {
		if !strings.HasPrefix(line, "=== ") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
