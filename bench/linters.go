package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// lint times linters that have seen none of the module's tests. A first, untimed run fills the build cache.
func (b *bench) lint(dir string, commands ...command) error {
	for i := range commands {
		commands[i].before = func() error {
			return errors.Join(os.RemoveAll(lintCache(dir)), edit(dir, "*/*/*0_test.go", fmt.Sprint("\n// ", time.Now().UnixNano())))
		}
	}
	for _, c := range commands[:2] {
		if _, err := c.run(); err != nil {
			return err
		}
	}
	return b.race(commands...)
}

func lintCache(dir string) string { return filepath.Join(dir, ".git", "lint-cache") }

func (b *bench) vettool(dir string) error {
	// Flags are part of go vet's cache key, so a new value makes it visit every dependency again, and compile none.
	cold := func(label, fresh string, flags ...string) command {
		args := slices.Concat([]string{"go", "vet", fresh}, flags, []string{"./..."})
		return command{label: label, dir: dir, args: args, before: func() error {
			args[2] = fmt.Sprint(fresh, "=x", time.Now().UnixNano())
			return nil
		}}
	}
	vet, testcount := cold("go vet", "-printf.funcs"), "-vettool="+b.tool("testcount")
	if _, err := vet.run(); err != nil { // It fills the build cache.
		return err
	}
	fmt.Println(" with nothing in vet's cache")
	if err := b.race(vet, cold("testcount", "-labels", testcount), cold("testcount -base=main", "-labels", testcount, "-base=main")); err != nil {
		return err
	}
	fmt.Println(" after an edit to one test file")
	warm := b.after(dir, func() error { return edit(dir, firstTest, fmt.Sprint("\n// ", time.Now().UnixNano())) }, "go vet", "go vet", "go vet")
	for i, flags := range [][]string{nil, {testcount}, {testcount, "-base=main"}} {
		warm[i].label, warm[i].args = []string{"go vet", "testcount", "testcount -base=main"}[i], slices.Concat(warm[i].args, flags, []string{"./..."})
		if _, err := warm[i].run(); err != nil {
			return err
		}
	}
	return b.race(warm...)
}

func (b *bench) plugin(dir string) error {
	const config = `{version: "2", linters: {settings: {custom: {testcount: {type: module, settings: {base: main}}}}}}`
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, ".git", "plugin.yml"), []byte(config), 0o666),
		execute("plugin/golangci", "go", "build", "-o", b.tool("golangci-lint"), "."))
	if err != nil {
		return err
	}
	standard, plugin := b.command(dir, "golangci-lint run --allow-parallel-runners --no-config"), b.command(dir, "golangci-lint run --allow-parallel-runners -c .git/plugin.yml -E testcount")
	standard.label, plugin.label = "golangci-lint, standard set", "golangci-lint, standard set and testcount"
	return b.lint(dir, standard, plugin)
}
