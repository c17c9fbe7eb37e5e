package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxGrowth is how many times the CPU time or the memory may grow when the input grows ten times.
const maxGrowth = 15

// A dimension is one way in which an input can be large.
type dimension struct {
	name     string
	usual    int // large enough that starting the process is a small part of the cost, where real inputs get that large
	generate func(n int) input
	stops    bool
	line     string // the command, if not plain guard on the two branches
	stdin    string
	prepare  func(dir string, n int) error // if set, the files are checked out, and it edits them
}

var dimensions = []dimension{
	{name: "files/changed", usual: 500, generate: changedFiles},
	{name: "files/unchanged", usual: 2000, generate: twoFilesAmong},
	{name: "files/of-one-package", usual: 300, generate: onePackage, stops: true},
	{name: "packages/changed", usual: 300, generate: packages, stops: true},
	{name: "packages/moved", usual: 300, generate: movedPackages},
	{name: "packages/with-one-helper", usual: 300, generate: sharedHelper, stops: true},

	{name: "tests/renamed", usual: 500, generate: renamed},
	{name: "tests/renamed-and-edited", usual: 500, generate: edited},
	{name: "tests/replaced", usual: 500, generate: removed, stops: true},
	{name: "tests/into-a-table", usual: 500, generate: toTable},
	{name: "tests/subtests-under-a-skip", usual: 500, generate: skipped, stops: true},
	{name: "tests/ginkgo-specs", usual: 500, generate: specs, stops: true},
	{name: "tests/suite-methods", usual: 500, generate: methods},

	{name: "rows/one-changed", usual: 1000, generate: table, stops: true},
	{name: "rows/all-changed", usual: 500, generate: allRows, stops: true},
	{name: "rows/refused", usual: 20_000, generate: table, stops: true}, // Ten times that is past the limit.

	{name: "checks/inputs-and-values", usual: 200, generate: checks, stops: true},
	{name: "checks/reordered", usual: 200, generate: reorderedChecks},
	{name: "checks/after-steps", usual: 200, generate: steps},
	{name: "checks/after-early-returns", usual: 100, generate: earlyReturns, stops: true},
	{name: "values/joined-string", usual: 1000, generate: joined, stops: true},
	{name: "values/literal", usual: 1000, generate: literal, stops: true},
	{name: "values/assignments", usual: 200, generate: assignments},
	{name: "values/nested-branches", usual: 10, generate: nestedBranches},

	{name: "helpers/chain", usual: 100, generate: deep, stops: true},
	{name: "helpers/recursive", usual: 100, generate: recursive, stops: true},
	{name: "helpers/levels-of-ten-calls", usual: 4, generate: levels, stops: true},
	{name: "helpers/calls-at-four-levels", usual: 2, generate: wide, stops: true},

	{name: "code/renamed-functions", usual: 300, generate: renamedFunctions},
	{name: "code/new-branches", usual: 300, generate: branches},
	{name: "code/new-table", usual: 2000, generate: codeTable},

	{name: "goldens/changed", usual: 1000, generate: goldens, stops: true},
	{name: "goldens/moved", usual: 1000, generate: movedGoldens},
	{name: "goldens/extended", usual: 500, generate: extendedGoldens},
	{name: "goldens/blocks", usual: 2000, generate: blocks},
	{name: "goldens/lines", usual: 10_000, generate: golden, stops: true},
	{name: "goldens/json-objects", usual: 5000, generate: jsonGolden, stops: true},

	{name: "ci/tests-under-a-filter", usual: 500, generate: runner, stops: true},
	{name: "ci/make-targets", usual: 100, generate: targets, stops: true},
	{name: "ci/workflows", usual: 50, generate: workflows, stops: true},
	{name: "ci/jobs", usual: 100, generate: jobs, stops: true},
	{name: "ci/needed-jobs", usual: 25, generate: neededJobs, stops: true},
	{name: "ci/steps", usual: 100, generate: jobSteps, stops: true},
	{name: "ci/matrix-entries", usual: 25, generate: matrix, stops: true}, // GitHub allows 256.
	{name: "ci/gitlab-jobs", usual: 100, generate: gitlabJobs, stops: true},
	{name: "ci/script-lines", usual: 100, generate: script, stops: true},

	{name: "findings/text", usual: 500, generate: bent, stops: true},
	{name: "findings/why", usual: 500, generate: bent, stops: true, line: onBranches + " --why"},
	{name: "findings/markdown", usual: 500, generate: bent, stops: true, line: onBranches + " --format markdown"},
	{name: "findings/sarif", usual: 500, generate: bent, stops: true, line: onBranches + " --format sarif"},

	{name: "commits/on-the-branch", usual: 40, generate: commits},
	{name: "commits/replayed", usual: 300, generate: commits, line: "guard replay main..change"},

	{name: "checkout/files", usual: 2000, generate: unchanged, line: "guard", prepare: addTest},
	{name: "checkout/untracked-files", usual: 2000, generate: small, line: "guard", prepare: addUntrackedFiles},
	{name: "checkout/untracked-megabytes", usual: 20, generate: small, line: "guard", prepare: addDump},
	{name: "selection/files", usual: 2000, generate: unchanged, line: "guard test --list", prepare: editCode},
	{name: "selection/importers", usual: 100, generate: imports, line: "guard test --list", prepare: editCode},
	{name: "selection/untracked-files", usual: 500, generate: small, line: "guard test --list", prepare: addUntrackedFiles},
	{name: "selection/untracked-megabytes", usual: 20, generate: small, line: "guard test --list", prepare: addDump},
	{name: "agent-hook/untracked-megabytes", usual: 20, generate: small, line: "guard hook claude", stdin: atAPrompt, prepare: addDump},
	{name: "accepted/findings", usual: 500, generate: small, line: "guard", prepare: acceptFindings},
	{name: "testcount/files", usual: 500, generate: unchanged, line: "testcount lint ./...", prepare: addTest},
	{name: "testcount/rows", usual: 2000, generate: table, line: "testcount -checks ./...", prepare: addTest},
	{name: "testcount/tests", usual: 1000, generate: bent, line: "testcount lint -advisory ./...", prepare: addTest},
}

const onBranches = "guard --base main --head change"

// small is the same few files at any size.
func small(int) input { return unchanged(20) }

func addTest(dir string, _ int) error  { return edit(dir, firstTest, newTest) }
func editCode(dir string, _ int) error { return edit(dir, firstFile, "// Edited.") }

func addUntrackedFiles(dir string, n int) error {
	for i := range n {
		if err := os.WriteFile(filepath.Join(dir, numbered("run#.log", i)), []byte(numbered("run #\n", i)), 0o666); err != nil {
			return err
		}
	}
	return editCode(dir, n)
}

// acceptFindings commits n tests, changes what each expects, and accepts that.
func acceptFindings(dir string, n int) error {
	name := filepath.Join(dir, firstTest)
	return errors.Join(os.WriteFile(name, []byte(testHeader+repeat(n, alikeTest)), 0o666),
		gitAsBench(dir, "commit", "-qam", "tests"), execute(dir, "git", "branch", "-f", "main"),
		os.WriteFile(name, []byte(testHeader+repeat(n, bentTest)), 0o666), execute(dir, "guard", "accept"))
}

// addDump leaves a file that git cannot compress.
func addDump(dir string, megabytes int) error {
	file, err := os.Create(filepath.Join(dir, "dump.bin"))
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, rand.Reader, int64(megabytes)<<20)
	return errors.Join(err, file.Close(), editCode(dir, 0))
}

func (b *bench) growth() (all []scenario) {
	for _, d := range dimensions {
		all = append(all, scenario{"growth/" + d.name, func() error { return b.grow(d) }})
	}
	return all
}

// grow compares the usual size with ten times that, and fails if the cost grows faster than the input.
func (b *bench) grow(d dimension) error {
	var commands []command
	for _, n := range []int{d.usual, 10 * d.usual} {
		c, err := b.prepared(d, n)
		if err != nil {
			return err
		}
		commands = append(commands, c)
	}
	stored := sizeOf(filepath.Join(commands[1].dir, ".git"))
	all, err := b.rounds(commands...)
	if err != nil {
		return err
	}
	usual, large := all[0], all[1]
	cpu, memory := large.cpu()/usual.cpu(), float64(large.peak())/float64(max(usual.peak(), 1))
	fmt.Printf("  %6d and %-7d CPU %7.0f and %7.0f ms %5.1fx   %4d and %4d MB %5.1fx  n=%d",
		d.usual, 10*d.usual, usual.cpu(), large.cpu(), cpu, usual.peak()/1e6, large.peak()/1e6, memory, len(large))
	if written := sizeOf(filepath.Join(commands[1].dir, ".git")) - stored; written >= 1e6 {
		fmt.Printf("  wrote %d MB to .git", written/1e6)
	}
	if max(cpu, memory) > maxGrowth {
		fmt.Printf("  OVER %d\n", maxGrowth)
		return fmt.Errorf("ten times the input takes %.0f times the CPU time and %.0f times the memory", cpu, memory)
	}
	fmt.Println()
	return nil
}

// prepared returns the dimension's command, on an input of size n.
func (b *bench) prepared(d dimension, n int) (command, error) {
	in := d.generate(n)
	if d.prepare != nil { // No other scenario may see the edits.
		in.name = fmt.Sprint(d.name, "-", n)
	}
	dir, err := b.make(in)
	if err == nil && d.prepare != nil {
		err = errors.Join(checkOut(dir), d.prepare(dir, n))
	}
	c := b.command(dir, cmp.Or(d.line, onBranches))
	c.stops, c.stdin = d.stops, d.stdin
	return c, err
}

// sizeOf adds up the files below dir that can be read.
func sizeOf(dir string) (bytes int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}
