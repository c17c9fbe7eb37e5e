package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/testguard/testguard/internal/gate/report"
)

// planting compares the cost of a planted bug with gremlins', on each package folder that was given as an argument.
func (b *bench) planting() error {
	if len(b.gremlins) == 0 {
		fmt.Println("  needs -gremlins, and packages' folders in clones")
		return nil
	}
	for i, folder := range b.repositories {
		clone := filepath.Join(b.scratch, fmt.Sprint("planting", i))
		dir, err := addedAgain(folder, clone)
		if err != nil {
			return err
		}
		var ours report.Report
		var theirs struct {
			Files []struct{ Mutations []struct{ Status string } }
		}
		out := clone + ".json"
		guard, err := costOf(clone, out, &ours, b.tool("guard"), "verify", "--base=base", "--head=HEAD", "--plant-time=15m", "--format=json", "--output="+out)
		if err != nil {
			return err
		}
		p := ours.Planting
		if ranAny := p != nil && p.Run > 0; !ranAny || p.Withdrawn > 0 || len(p.Troubles) > 0 {
			return fmt.Errorf("%s: not every bug could be built and run: %+v", folder, p)
		}
		gremlins, err := costOf(clone, out, &theirs, slices.Concat(b.gremlins, []string{"unleash", "--output=" + out, "./" + dir})...)
		if err != nil {
			return err
		}
		// On both sides, a bug that no test reaches is not run, and not counted.
		guard.bugs = ours.Planting.Run
		for _, file := range theirs.Files {
			for _, m := range file.Mutations {
				if m.Status != "NOT COVERED" {
					gremlins.bugs++
				}
			}
		}
		fmt.Println(" " + folder)
		guard.print("guard verify", guard)
		gremlins.print("gremlins", guard)
	}
	return nil
}

// addedAgain clones the repository that holds folder. The branch base lacks that package, and HEAD adds it in a form that no build cache has seen.
// The other packages lose their tests, which guard would run too and gremlins would not.
func addedAgain(folder, clone string) (dir string, _ error) {
	out, err := exec.Command("git", "-C", folder, "rev-parse", "--show-toplevel", "--show-prefix").Output()
	if err != nil {
		return "", fmt.Errorf("%s is in no clone: %w", folder, err)
	}
	top, dir, _ := strings.Cut(strings.TrimSuffix(string(out), "\n"), "\n")
	git := func(args ...string) error { return gitAsBench(clone, args...) }
	if err := execute(".", "git", "clone", "-q", "--shared", top, clone); err != nil {
		return "", err
	}
	// Both tools find the dependencies built.
	return dir, errors.Join(execute(clone, "go", "list", "-export", "-deps", "-test", "./"+dir),
		git("rm", "-q", "--ignore-unmatch", ":(glob)**/*_test.go", ":(exclude,glob)"+dir+"**"),
		git("rm", "-rq", "--cached", ":(glob)"+dir+"**/*.go"), git("commit", "-qm", "base"), git("branch", "base"),
		touch(clone, dir+"*.go"), git("add", "."), git("commit", "-qm", "head"))
}

// A cost is that of a whole process, with its children.
type cost struct {
	wall, cpu time.Duration
	bugs      int
}

// costOf runs a command, and decodes the JSON file that it writes.
func costOf(dir, file string, result any, args ...string) (cost, error) {
	cmd := exec.Command(args[0], args[1:]...)
	// Gremlins takes its time limit from a first run, which the test cache must not answer.
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -count=1")
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, out)
	}
	c := cost{wall: time.Since(start), cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	text, err := os.ReadFile(file)
	return c, errors.Join(err, json.Unmarshal(text, result), os.Remove(file))
}

func (c cost) print(label string, reference cost) {
	each := func(c cost) (wall, cpu float64) {
		return c.wall.Seconds() * 1e3 / float64(c.bugs), c.cpu.Seconds() * 1e3 / float64(c.bugs)
	}
	wall, cpu := each(c)
	referenceWall, referenceCPU := each(reference)
	fmt.Printf("  %-14s %5d bugs, each %8.1f ms %6.1fx, of CPU %8.1f ms %6.1fx\n", label, c.bugs, wall, wall/referenceWall, cpu, cpu/referenceCPU)
}
