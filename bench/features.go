package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/testguard/testguard/internal/gate/report"
)

// These scenarios run tests, with a warm build cache. Each command gets an edit of its own, so that none profits from another's work.

// withTests runs a scenario in a checkout of its own, whose tests have all been run once.
func (b *bench) withTests(name string, run func(dir string) error) func() error {
	in := twoVersions(name, 400, func(isHead bool, put func(string, string)) {
		if !isHead {
			put("README.md", "Fees.\n")
			put("area0/fee0/edited.go", "package fee\n\nvar edited int64\n")
		}
	}).beside(unchanged(400))
	return b.inCheckout(in, func(dir string) error {
		if err := b.do(dir, "git config user.name bench", "git config user.email bench@example.com", "go test ./..."); err != nil {
			return err
		}
		return run(dir)
	})
}

// do runs commands that are not timed.
func (b *bench) do(dir string, lines ...string) error {
	for _, line := range lines {
		if _, err := b.command(dir, line).run(); err != nil {
			return err
		}
	}
	return nil
}

// newCode edits one package in a way that no cache has seen.
func newCode(dir string) error {
	return edit(dir, firstFile, fmt.Sprintf("\nfunc init() { edited = %d }", time.Now().UnixNano()))
}

// after returns the commands of some lines, each of which runs after prepare.
func (b *bench) after(dir string, prepare func() error, lines ...string) (commands []command) {
	for _, line := range lines {
		c := b.command(dir, line)
		c.before = prepare
		commands = append(commands, c)
	}
	return commands
}

// test has three baselines: the test cache, no cache, and a person who knows which package to name.
func (b *bench) test(dir string) error {
	return b.race(b.after(dir, func() error { return newCode(dir) },
		"go test ./...", "go test -count=1 ./...", "go test ./area0/fee0", "guard test", "guard test --full")...)
}

// hooks times them as a user meets them, through git.
func (b *bench) hooks(dir string) error {
	err := b.do(dir, "go vet ./...", "guard init --hooks", "git init -q --bare ../hooks-remote", "git remote add backup ../hooks-remote", "git push --no-verify backup change")
	if err != nil {
		return err
	}
	proved := func() error { return errors.Join(newCode(dir), b.do(dir, "git add .", "guard test")) }
	document := func() error { return errors.Join(edit(dir, "README.md", "Edited."), b.do(dir, "git add .")) }
	committed := func() error {
		return errors.Join(newCode(dir), b.do(dir, "git add .", "guard test --full", "git commit -m edit"))
	}
	fmt.Println(" code, with a proof")
	err = b.race(b.after(dir, proved, "git commit --no-verify -m edit", "git commit -m edit")...)
	fmt.Println(" a document, which needs none")
	err = errors.Join(err, b.race(b.after(dir, document, "git commit --no-verify -m edit", "git commit -m edit")...))
	fmt.Println(" a push, with a full proof; the hook runs guard and go vet")
	return errors.Join(err, b.race(b.after(dir, committed, "git push --no-verify backup change", "go vet ./...", "git push backup change")...))
}

func (b *bench) tcr(dir string) error {
	commands := b.after(dir, func() error { return newCode(dir) }, "sh -c", "guard tcr -m edit")
	commands[0].label = "go test ./... && git commit -am edit"
	commands[0].args = append(commands[0].args, commands[0].label)
	return b.race(commands...)
}

// verify is timed on an edit to one package's code and to its tests' set-up. A person would run that package's tests twice: the new and the old.
func (b *bench) verify(dir string) error {
	edited := func() error {
		return errors.Join(b.do(dir, "git checkout ."), newCode(dir), edit(dir, firstTest, "\nfunc init() { edited = 0 }"))
	}
	commands := b.after(dir, edited, "sh -c", "guard verify --plant-time 0", "guard verify", "go test -count=1 ./...")
	commands[0].label = "the package's new tests, then its old ones"
	commands[0].args = append(commands[0].args, "go test ./area0/fee0 && git checkout -q "+firstTest+" && go test ./area0/fee0")
	return b.race(commands...)
}

// formats holds each report against the plain one, which in turn stands beside guard's baseline.
func (b *bench) formats() error {
	for _, findings := range []int{1, 500} {
		dir, err := b.make(bent(findings))
		if err != nil {
			return err
		}
		options := []string{"--why"}
		for _, format := range report.Formats {
			options = append(options, "--format "+string(format))
		}
		guard, peer := b.rivals(dir, "main", "change")
		guard.stops = true
		commands := []command{guard, peer}
		for _, option := range options {
			c := guard
			c.label, c.args = "guard "+option, strings.Fields(onBranches+" "+option)
			c.args[0] = guard.args[0]
			commands = append(commands, c)
		}
		fmt.Println(" " + report.Plural(findings, "finding"))
		if err := b.race(commands...); err != nil {
			return err
		}
	}
	return nil
}
