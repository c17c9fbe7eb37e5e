// Bench times each of testguard's features, as whole processes, beside its
// baselines. Run it from the project's root.
//
//	go run ./bench -peer 'python3 /path/to/peer.py'
//	go run ./bench -peer '...' -run 'files|table'
//	go run ./bench -run growth
//	go run ./bench -peer '...' -run history -n 300 /path/to/clone...
//	go run ./bench -peer '...' -run 'history|accuracy' -clones '/clones/{owner}/{name}'
//	go run ./bench -gremlins /path/to/gremlins -run planting /path/to/clone/package...
//
// The peer is any command that takes --base and --head, and exits 1 to stop.
// The scenarios history and accuracy use the changes in the folder labels. If
// -run names one and -clones is not given, it fetches their repositories.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A bench holds the options and the scratch folder of one run.
type bench struct {
	peer, gremlins []string
	labels, clones string
	origin, cache  string // where repositories are fetched from, and kept
	mayFetch       bool   // -run names a scenario that needs them
	repositories   []string
	commits        int
	budget         time.Duration
	scratch        string
	made           map[string]bool
}

func main() {
	b := &bench{made: map[string]bool{}}
	peer := flag.String("peer", "", "the `command` to compare guard with, its paths absolute (default: git diff)")
	gremlins := flag.String("gremlins", "", "the `command` that is gremlins, for the scenario planting")
	only := flag.String("run", "", "run the scenarios whose names match `regexp`; history and accuracy are those on real repositories")
	flag.StringVar(&b.labels, "labels", defaultLabels, "a tab-separated `file` of changes, with the columns repo, base, head and verdict")
	flag.StringVar(&b.clones, "clones", "", "the `path` of each labelled repository, with {owner} and {name} (default: fetch them)")
	flag.StringVar(&b.origin, "origin", "https://github.com/{owner}/{name}", "the `address` to fetch each labelled repository from")
	userCache, _ := os.UserCacheDir() // without one, the folder is made here
	flag.StringVar(&b.cache, "cache", filepath.Join(userCache, "testguard-bench"), "the `folder` that keeps the fetched repositories")
	flag.IntVar(&b.commits, "n", 300, "how many first-parent `commits` to take from each repository")
	flag.DurationVar(&b.budget, "time", 3*time.Second, "start no new round of a scenario after this long")
	flag.StringVar(&b.scratch, "keep", "", "leave the tools and inputs in this new `folder`, for profiling")
	flag.Parse()
	b.peer, b.gremlins, b.repositories = strings.Fields(*peer), strings.Fields(*gremlins), flag.Args()
	// A pattern such as "commits" or "." must not start a large download.
	b.mayFetch = strings.Contains(*only, "accuracy") || strings.Contains(*only, "history")
	if err := b.run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(only string) error {
	selected, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.scratch == "" {
		b.scratch, err = os.MkdirTemp("", "testguard-bench")
		defer os.RemoveAll(b.scratch) //nolint:errcheck // Only tidiness.
	} else if b.scratch, err = filepath.Abs(b.scratch); err == nil {
		err = os.Mkdir(b.scratch, 0o777)
	}
	if err != nil {
		return err
	}
	// Inside a CI job, guard and the peer would look for the job's commits.
	foreign := regexp.MustCompile(`^(CI$|CI_|GIT_|GITHUB_|GITLAB_)`)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); foreign.MatchString(name) {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	// git's hooks must find the guard that is built here.
	err = errors.Join(err, os.Setenv("PATH", b.tool("")+string(os.PathListSeparator)+os.Getenv("PATH")))
	if err := errors.Join(err, execute(".", "go", "build", "-o", b.tool("")+"/", "./cmd/...")); err != nil {
		return err
	}
	var failures []error
	ran := false
	for _, s := range b.scenarios() {
		if selected.MatchString(s.name) {
			ran = true
			fmt.Printf("\n%s\n", s.name)
			if err := s.run(); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
			}
		}
	}
	if !ran {
		return fmt.Errorf("no scenario matches %q", only)
	}
	return errors.Join(failures...)
}

func (b *bench) tool(name string) string { return filepath.Join(b.scratch, "bin", name) }

// execute runs a command that is not timed.
func execute(dir string, args ...string) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return nil
}

func gitAsBench(dir string, args ...string) error {
	return execute(dir, append([]string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"}, args...)...)
}
