package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// touch edits the files that match pattern in a way that no cache has seen.
func touch(dir, pattern string) error {
	return edit(dir, pattern, fmt.Sprint("\n// ", time.Now().UnixNano()))
}

// raceWarm is race, after an untimed run of each command that fills the caches.
func (b *bench) raceWarm(commands ...command) error {
	for _, c := range commands {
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
	warm := func(label string, flags ...string) command {
		args := slices.Concat([]string{"go", "vet"}, flags, []string{"./..."})
		return command{label: label, dir: dir, args: args, before: func() error { return touch(dir, firstTest) }}
	}
	return b.raceWarm(warm("go vet"), warm("testcount", testcount), warm("testcount -base=main", testcount, "-base=main"))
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
	// The linters have seen none of the module's tests.
	standard.before = func() error { return errors.Join(os.RemoveAll(lintCache(dir)), touch(dir, "*/*/*0_test.go")) }
	plugin.before = standard.before
	return b.raceWarm(standard, plugin)
}
