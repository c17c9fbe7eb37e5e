package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const maxRounds = 21

// A command is one thing to time.
type command struct {
	label    string
	dir      string
	args     []string
	stdin    string
	stdout   io.Writer     // nil drops the output
	patience time.Duration // a minute, if zero
	stops    bool          // it must exit 1
	either   bool          // it may exit 0 or 1
	before   func() error  // runs before each round, untimed
}

// A sample is one run of a command.
type sample struct {
	wall    time.Duration
	cpu     time.Duration // with its children's
	peak    int64         // bytes resident in its largest process
	stopped bool
}

// run fails on an unexpected exit status, so that an early error is never timed as a fast answer.
func (c command) run() (sample, error) {
	if c.before != nil {
		if err := c.before(); err != nil {
			return sample{}, err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(c.patience, time.Minute))
	defer cancel()
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = c.dir, strings.NewReader(c.stdin), &stderr, time.Second
	cmd.Stdout = c.stdout
	cmd.Env = append(cmd.Environ(), "GOLANGCI_LINT_CACHE="+lintCache(c.dir), "GIT_CONFIG_GLOBAL="+os.DevNull)
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return sample{}, err
	}
	s, status := sample{wall: time.Since(start), cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, cmd.ProcessState.ExitCode()
	s.stopped = status == 1
	isVerdict, isExpected := status == 0 || status == 1, c.either || s.stopped == c.stops
	if !isVerdict || !isExpected {
		return s, fmt.Errorf("%s in %s: unexpected %s after %s: %.500s", strings.Join(c.args, " "), c.dir, cmd.ProcessState, s.wall, stderr.String())
	}
	s.peak = peakMemory(cmd.ProcessState)
	return s, nil
}

// rounds runs the commands in turn, round after round, so that a noisy machine slows all alike.
func (b *bench) rounds(commands ...command) ([]samples, error) {
	forgetPeakMemory()
	all := make([]samples, len(commands))
	for round, start := 0, time.Now(); round == 0 || round < maxRounds && time.Since(start) < b.budget; round++ {
		for i, c := range commands {
			s, err := c.run()
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], s)
		}
	}
	return all, nil
}

// race prints a row for each command, with the first as the reference.
func (b *bench) race(commands ...command) error {
	all, err := b.rounds(commands...)
	for i := range all {
		printRow(commands[i].label, all[i], all[0])
	}
	return err
}

// printRow shows the peak memory, and the median times with their multiples of the reference's.
func printRow(label string, s, reference samples) {
	fmt.Printf("  %-48s %9.1f ms %7.2fx   CPU %9.1f ms %7.2fx %5d MB  n=%d\n",
		label, s.wall(), s.wall()/reference.wall(), s.cpu(), s.cpu()/reference.cpu(), s.peak()/1e6, len(s))
}

// samples are the runs of one command. Their times are medians, in milliseconds.
type samples []sample

func (all samples) wall() float64 { return all.median(func(s sample) time.Duration { return s.wall }) }
func (all samples) cpu() float64  { return all.median(func(s sample) time.Duration { return s.cpu }) }

func (all samples) median(of func(sample) time.Duration) float64 {
	times := make([]time.Duration, len(all))
	for i, s := range all {
		times[i] = of(s)
	}
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]).Seconds() * 1e3 / 2
}

func (all samples) peak() (peak int64) {
	for _, s := range all {
		peak = max(peak, s.peak)
	}
	return peak
}
