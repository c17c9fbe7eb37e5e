package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	maxRounds = 21
	patience  = time.Minute
)

// A command is one thing to time.
type command struct {
	label  string
	dir    string
	args   []string
	stdin  string
	stops  bool         // it must exit 1
	either bool         // it may exit 0 or 1
	before func() error // runs before each round, untimed
}

// A sample is one run of a command.
type sample struct {
	wall    time.Duration
	peak    int64 // bytes resident in its largest process
	stopped bool
}

// run fails on an unexpected exit status, so that an early error is never timed as a fast answer.
func (c command) run() (sample, error) {
	if c.before != nil {
		if err := c.before(); err != nil {
			return sample{}, err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = c.dir, strings.NewReader(c.stdin), &stderr, time.Second
	cmd.Env = append(cmd.Environ(), "GOLANGCI_LINT_CACHE="+lintCache(c.dir), "GIT_CONFIG_GLOBAL="+os.DevNull)
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return sample{}, err
	}
	s, status := sample{wall: time.Since(start)}, cmd.ProcessState.ExitCode()
	if s.stopped = status == 1; status < 0 || status > 1 || s.stopped != c.stops && !c.either {
		return s, fmt.Errorf("%s in %s: unexpected %s after %s: %.500s", strings.Join(c.args, " "), c.dir, cmd.ProcessState, s.wall, stderr.String())
	}
	s.peak = peakMemory(cmd.ProcessState)
	return s, nil
}

// race runs the commands in turn, round after round, so that a noisy machine slows all alike.
func (b *bench) race(commands ...command) error {
	samples := make([][]sample, len(commands))
	for round, start := 0, time.Now(); round == 0 || round < maxRounds && time.Since(start) < b.budget; round++ {
		for i, c := range commands {
			s, err := c.run()
			if err != nil {
				return err
			}
			samples[i] = append(samples[i], s)
		}
	}
	for i, c := range commands {
		printRow(c.label, samples[i], samples[0])
	}
	return nil
}

// printRow shows the median time, the peak memory, and the time as a multiple of the reference's.
func printRow(label string, samples, reference []sample) {
	var peak int64
	for _, s := range samples {
		peak = max(peak, s.peak)
	}
	wall := median(samples)
	fmt.Printf("  %-44s %10.1f ms %5d MB %8.2fx  n=%d\n", label, wall.Seconds()*1e3, peak/1e6, wall.Seconds()/median(reference).Seconds(), len(samples))
}

func median(samples []sample) time.Duration {
	walls := make([]time.Duration, len(samples))
	for i, s := range samples {
		walls[i] = s.wall
	}
	slices.Sort(walls)
	return (walls[(len(walls)-1)/2] + walls[len(walls)/2]) / 2
}
