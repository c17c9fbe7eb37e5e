package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A scenario prints a row for each command, with its time as a multiple of the first row's.
type scenario struct {
	name string
	run  func() error
}

func (b *bench) scenarios() []scenario {
	return append([]scenario{
		{"start-up", func() error {
			return b.race(b.command(".", "git --version"), b.command(".", "guard --version"), b.command(".", "testcount -help"))
		}},
		{"commits/two-files-among", b.againstPeer(twoFilesAmong, 500, false)},
		{"commits/files", b.againstPeer(changedFiles, 1000, false)},
		{"commits/goldens", b.againstPeer(goldens, 1000, true)},
		{"commits/table", b.againstPeer(table, 1000, true)},
		{"commits/renamed", b.againstPeer(renamed, 500, false)},
		{"commits/renamed-and-edited", b.againstPeer(edited, 500, false)},
		{"replay", b.replay},
		{"working-tree/small", b.inCheckout(files(200, 0), b.workingTree)},
		{"working-tree/large", b.inCheckout(files(30_000, 0), b.workingTree)},
		{"selection/small", b.inCheckout(files(200, 0), b.selection)},
		{"selection/large", b.inCheckout(files(30_000, 0), b.selection)},
		{"testcount/small", b.inCheckout(files(200, 0), b.testcount)},
		{"testcount/large", b.inCheckout(files(2000, 0), b.testcount)},
		{"formats", b.formats},
		{"loop/test", b.withTests("test", b.test)},
		{"loop/hooks", b.withTests("hooks", b.hooks)},
		{"loop/tcr", b.withTests("tcr", b.tcr)},
		{"verify", b.withTests("verify", b.verify)},
		{"vettool", b.inCheckout(files(200, 2), b.vettool)},
		{"plugin", b.inCheckout(files(200, 2), b.plugin)},
		{"planting", b.planting},
		{"history", b.history},
		{"accuracy", b.accuracy},
	}, b.growth()...)
}

// command splits a command line, in which the project's tools stand for the ones just built.
func (b *bench) command(dir, line string) command {
	args := strings.Fields(line)
	if slices.Contains([]string{"guard", "testcount", "golangci-lint"}, args[0]) {
		args[0] = b.tool(args[0])
	}
	return command{label: line, dir: dir, args: args}
}

// rivals returns guard and its baseline on one change.
func (b *bench) rivals(dir, base, head string) (guard, peer command) {
	guard = b.command(dir, "guard --base "+base+" --head "+head)
	peer = command{label: "peer", dir: dir, args: slices.Concat(b.peer, guard.args[1:]), either: true}
	if len(b.peer) == 0 {
		peer = command{label: "git diff", dir: dir, args: []string{"git", "diff", base, head, "--"}}
	}
	guard.label = "guard"
	return guard, peer
}

// againstPeer times a change of size n, and one of ten times that size.
func (b *bench) againstPeer(generate func(n int) input, n int, stops bool) func() error {
	return func() error {
		var commands []command
		for _, size := range []int{n, 10 * n} {
			dir, err := b.make(generate(size))
			if err != nil {
				return err
			}
			guard, peer := b.rivals(dir, "main", "change")
			guard.stops = stops
			guard.label, peer.label = fmt.Sprint(guard.label, ", ", size), fmt.Sprint(peer.label, ", ", size)
			commands = append(commands, guard)
			if size < 10_000 { // A peer that starts a process for each file would take minutes.
				commands = append(commands, peer)
			}
		}
		return b.race(commands...)
	}
}

func (b *bench) replay() error {
	dir, err := b.make(commits(3000))
	if err != nil {
		return err
	}
	return b.race(b.command(dir, "guard replay -n 300"), b.command(dir, "git log -p -n 300"), b.command(dir, "guard replay -n 3000"))
}

// inCheckout runs a scenario in a clean working tree.
func (b *bench) inCheckout(in input, run func(dir string) error) func() error {
	return func() error {
		dir, err := b.make(in)
		if err != nil {
			return err
		}
		if err := checkOut(dir); err != nil {
			return err
		}
		return run(dir)
	}
}

func checkOut(dir string) error {
	if err := execute(dir, "git", "reset", "-q", "--hard"); err != nil {
		return err
	}
	// git reads again each file that is as new as the index, until the index is rewritten in a later second.
	time.Sleep(time.Second)
	return execute(dir, "git", "update-index", "--refresh", "--force-write-index")
}

// edit appends a line to each file that matches pattern.
func edit(dir, pattern, line string) error {
	names, err := filepath.Glob(filepath.Join(dir, pattern))
	for _, name := range names {
		old, readErr := os.ReadFile(name)
		err = errors.Join(err, readErr, os.WriteFile(name, append(old, line+"\n"...), 0o666))
	}
	return err
}

const (
	atAPrompt = `{"hook_event_name": "UserPromptSubmit"}`
	firstFile = "area0/fee0/fee0.go"
	firstTest = "area0/fee0/fee0_test.go"
	newTest   = "\nfunc TestNew(t *testing.T) {\n\tif got, _ := Fee0x0(9); got != 10 {\n\t\tt.Error(got)\n\t}\n}"
)

func (b *bench) workingTree(dir string) error {
	status, guard, staged := b.command(dir, "git status"), b.command(dir, "guard"), b.command(dir, "guard --staged")
	fmt.Println(" nothing changed")
	if err := errors.Join(b.race(status, guard), edit(dir, firstTest, newTest), execute(dir, "git", "add", firstTest)); err != nil {
		return err
	}
	prompt, stop := b.command(dir, "guard hook claude"), b.command(dir, "guard hook claude")
	prompt.label, prompt.stdin = prompt.label+", at a prompt", atAPrompt
	stop.label, stop.stdin = stop.label+", at a stop", `{"hook_event_name": "Stop"}`
	refusal := b.command(dir, "guard hook pre-commit")
	refusal.label, refusal.stops = refusal.label+", with no proof", true
	fmt.Println(" one file changed")
	return b.race(status, guard, staged, prompt, stop, refusal)
}

func (b *bench) selection(dir string) error {
	if err := edit(dir, firstFile, "// Edited."); err != nil {
		return err
	}
	return b.race(b.command(dir, "go list -test ./..."), b.command(dir, "guard test --list"))
}

func (b *bench) testcount(dir string) error {
	return b.race(b.command(dir, "gofmt -l ."), b.command(dir, "testcount ./..."), b.command(dir, "testcount -checks ./..."), b.command(dir, "testcount lint ./..."))
}
