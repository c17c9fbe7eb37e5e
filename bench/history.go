package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// A label says what a change does to the tests. See labels/README.md.
type label struct{ repo, verdict, worth, why string }

// A change is two commits of a real repository, and once it is timed, the two tools' runs on it.
type change struct {
	dir, base, head string
	label           label
	guard, peer     sample
}

// history compares guard with the peer on the labelled changes, and on each repository's last commits.
func (b *bench) history() error {
	areNamed := b.clones != "" || b.labels != defaultLabels
	hasLabels := areNamed || b.mayFetch && len(b.repositories) == 0
	if !hasLabels && len(b.repositories) == 0 {
		fmt.Println("  not run, since it would fetch 30 repositories: give -run history, -clones, or repositories as arguments")
	}
	if hasLabels {
		changes, _, err := b.labelled()
		if err != nil {
			return err
		}
		if err := b.compare(b.labels, changes, nil); err != nil {
			return err
		}
	}
	for _, dir := range b.repositories {
		changes, err := b.lastCommits(dir)
		if err != nil {
			return err
		}
		replay := b.command(dir, fmt.Sprint("guard replay -n ", len(changes)))
		if err := b.compare(dir, changes, &replay); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) lastCommits(dir string) ([]change, error) {
	out, err := exec.Command("git", "-C", dir, "rev-list", "--first-parent", "-n", fmt.Sprint(b.commits+1), "HEAD").Output()
	if err != nil {
		return nil, fmt.Errorf("listing the commits of %s: %w", dir, err)
	}
	var changes []change
	for ids := strings.Fields(string(out)); len(ids) > 1; ids = ids[1:] {
		changes = append(changes, change{dir: dir, base: ids[1], head: ids[0]})
	}
	return changes, nil
}

// compare runs both tools on each change, and now and then a replay of them all.
func (b *bench) compare(title string, changes []change, replay *command) error {
	if len(changes) == 0 {
		return fmt.Errorf("%s holds no changes", title)
	}
	var guards, peers, replays []sample
	var loop sample
	var baseline string
	for i := range changes {
		c := &changes[i]
		guard, peer := b.rivals(c.dir, c.base, c.head)
		guard.either, baseline = true, peer.label
		// Neither tool pays for reading the objects from disk first.
		warmErr := execute(c.dir, "git", "diff", "--shortstat", "--no-renames", c.base, c.head, "--")
		var guardErr, peerErr, replayErr error
		c.guard, guardErr = guard.run()
		c.peer, peerErr = peer.run()
		if replay != nil && i%100 == len(changes)%100/2 {
			replays = append(replays, sample{})
			replays[len(replays)-1], replayErr = replay.run()
		}
		if err := cmp.Or(warmErr, guardErr, peerErr, replayErr); err != nil {
			return err
		}
		guards, peers = append(guards, c.guard), append(peers, c.peer)
		loop.wall, loop.peak = loop.wall+c.peer.wall, max(loop.peak, c.peer.peak)
	}
	fmt.Printf(" %s\n", title)
	printRow("guard, median", guards, guards)
	printRow(baseline+", median", peers, guards)
	for _, worst := range []struct {
		label string
		cost  func(change) float64
	}{
		{"slowest for guard", func(c change) float64 { return c.guard.wall.Seconds() }},
		{"slowest for " + baseline, func(c change) float64 { return c.peer.wall.Seconds() }},
		{"guard's worst ratio", func(c change) float64 { return c.guard.wall.Seconds() / c.peer.wall.Seconds() }},
	} {
		c := slices.MaxFunc(changes, func(x, y change) int { return cmp.Compare(worst.cost(x), worst.cost(y)) })
		fmt.Printf("  %s: %s %.12s\n", worst.label, c.dir, c.head)
		printRow("  guard", []sample{c.guard}, []sample{c.guard})
		printRow("  "+baseline, []sample{c.peer}, []sample{c.guard})
	}
	if replay != nil {
		printRow(replay.label, replays, replays)
		printRow(baseline+" in a loop", []sample{loop}, replays)
	}
	if len(b.peer) > 0 {
		printDifferences(changes)
	}
	return nil
}

func printDifferences(changes []change) {
	var onlyGuard, onlyPeer []string
	for _, c := range changes {
		if id := fmt.Sprintf("%.10s", c.head); c.guard.stopped && !c.peer.stopped {
			onlyGuard = append(onlyGuard, id)
		} else if c.peer.stopped && !c.guard.stopped {
			onlyPeer = append(onlyPeer, id)
		}
	}
	fmt.Printf("  only guard stops %d: %s\n", len(onlyGuard), strings.Join(onlyGuard, " "))
	fmt.Printf("  only the peer stops %d: %s\n", len(onlyPeer), strings.Join(onlyPeer, " "))
}
