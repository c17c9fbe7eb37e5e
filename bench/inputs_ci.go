package main

import "fmt"

// These inputs grow in the files that run the tests.

const (
	workflowFile   = ".github/workflows/ci.yml"
	workflowHeader = "on: pull_request\njobs:\n"
)

// runner narrows the test command of a tree of n files, so that each test must be looked at.
func runner(n int) input {
	return input{fmt.Sprint("runner-", n), 2, func(commit int, put func(string, string)) {
		if commit == 0 {
			files(n, 0).write(0, put)
		} else {
			put("Makefile", "test:\n\tgo test -race -skip TestFee7x0 ./...\n")
		}
	}}
}

// weakened replaces -race by -short throughout a file that tests the packages fee0, fee1 and so on.
func weakened(name string, n int, path, content string) input {
	return replaced(name, n, path, content, "-race", "-short").beside(packages(n))
}

// targets is a chain of n make targets.
func targets(n int) input {
	return weakened("targets", n, "Makefile", "test: t0\n"+repeat(n, "t#: t@\n\tgo test -race ./fee#\n")+fmt.Sprintf("t%d:\n", n))
}

const testJob = "  test#:\n    runs-on: ubuntu-latest\n    steps:\n      - run: ./prepare #\n      - run: go test -race ./fee#\n"

func jobs(n int) input { return weakened("jobs", n, workflowFile, workflowHeader+repeat(n, testJob)) }

// neededJobs is a chain of n jobs, each of which waits for the next.
func neededJobs(n int) input {
	return weakened("needed-jobs", n, workflowFile, workflowHeader+repeat(n, testJob+"    needs: test@\n")+fmt.Sprintf("  test%d:\n    steps: [{run: echo}]\n", n))
}

func jobSteps(n int) input {
	return weakened("job-steps", n, workflowFile, workflowHeader+"  test:\n    steps:\n"+repeat(n, "      - run: ./prepare #\n      - run: go test -race ./fee#\n"))
}

func matrix(n int) input {
	return weakened("matrix", n, workflowFile, workflowHeader+"  test:\n    strategy:\n      matrix:\n        package:\n"+
		repeat(n, "          - fee#\n")+"    steps:\n      - run: go test -race ./${{ matrix.package }}\n")
}

// workflows weakens the make target that each of n workflows calls.
func workflows(n int) input {
	callers := twoVersions("", n, func(_ bool, put func(string, string)) {
		put(workflowFile, deleted)
		for i := range n {
			put(numbered(".github/workflows/test#.yml", i), workflowHeader+numbered("  test:\n    steps:\n      - run: make test PACKAGE=fee#\n", i))
		}
	})
	return weakened("workflows", n, "Makefile", "test:\n\tgo test -race ./$(PACKAGE)\n").beside(callers)
}

func gitlabJobs(n int) input {
	noWorkflow := twoVersions("", n, func(_ bool, put func(string, string)) { put(workflowFile, deleted) })
	return weakened("gitlab-jobs", n, ".gitlab-ci.yml", ".test:\n  script: go test -race ./$PACKAGE\n"+repeat(n, "test#:\n  extends: .test\n  variables: {PACKAGE: fee#}\n")).beside(noWorkflow)
}

// script is a shell script of n commands, which CI calls.
func script(n int) input {
	caller := twoVersions("", n, func(_ bool, put func(string, string)) { put("Makefile", "test:\n\t./test.sh\n") })
	return weakened("script", n, "test.sh", "set -e\n"+repeat(n, "P#=fee#\ngo test -race ./$P#\n")).beside(caller)
}
