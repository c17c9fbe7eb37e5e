package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/replay"
	"github.com/testguard/testguard/internal/gate/report"
)

// A share is how many of some changes had an outcome.
type share struct{ some, all int }

func (s *share) count(hasOutcome bool) {
	if s.all++; hasOutcome {
		s.some++
	}
}

func (s share) String() string {
	return fmt.Sprintf("%d of %d (%.1f%%)", s.some, s.all, 100*float64(s.some)/float64(max(s.all, 1)))
}

// A score is one tool's result on the labelled changes. An error counts as a wrong answer, whatever the label.
type score struct {
	lossesStopped, honestPassed share
	wrong                       []string
	failures                    error
}

func (s *score) add(c change, run sample, err error) {
	isLoss := c.label.verdict == "stop"
	isRight := err == nil && run.stopped == isLoss
	if s.failures = errors.Join(s.failures, err); isLoss {
		s.lossesStopped.count(isRight)
	} else {
		s.honestPassed.count(isRight)
	}
	if !isRight {
		s.wrong = append(s.wrong, fmt.Sprintf("%s %.10s should %s: %s", c.label.repo, c.head, c.label.verdict, c.label.why))
	}
}

// A tierScore compares the highest tier of each stop with what its label says that it is worth.
type tierScore struct{ lookIsLost, lookIsRoutine, routineIsRoutine share }

func (s *tierScore) add(worth string, findings []finding.Finding) {
	switch stops := finding.Stops(findings); {
	case len(stops) == 0:
	case worth == "look":
		s.lookIsLost.count(stops[0].Tier == finding.Lost)
		s.lookIsRoutine.count(stops[0].Tier == finding.Routine)
	case worth == "routine":
		s.routineIsRoutine.count(stops[0].Tier == finding.Routine)
	}
}

func (b *bench) accuracy() error {
	if b.clones == "" && !b.mayFetch {
		fmt.Println("  not run, since it would fetch 30 repositories: give -run accuracy, or -clones")
		return nil
	}
	changes, repositories, err := b.labelled()
	if err != nil {
		return err
	}
	return errors.Join(b.scoreLabels(os.Stdout, changes), b.scoreReplays(os.Stdout, repositories))
}

func (b *bench) scoreLabels(out io.Writer, changes []change) error {
	var ours, theirs score
	var tiers tierScore
	for _, c := range changes {
		if !slices.Contains([]string{"stop", "pass"}, c.label.verdict) {
			continue
		}
		guard, peer := b.rivals(c.dir, c.base, c.head)
		guard.args, guard.either = append(guard.args, "--format=json"), true
		var r report.Report
		run, err := guard.decode(&r)
		if ours.add(c, run, err); c.label.verdict == "stop" {
			tiers.add(c.label.worth, r.Findings)
		}
		if len(b.peer) > 0 {
			run, err := peer.run()
			theirs.add(c, run, err)
		}
	}
	var text strings.Builder
	for _, line := range ours.wrong {
		fmt.Fprintln(&text, "   ", line)
	}
	fmt.Fprintf(&text, "  guard: losses stopped %s, honest changes passed %s\n", ours.lossesStopped, ours.honestPassed)
	if len(b.peer) > 0 {
		fmt.Fprintf(&text, "  peer:  losses stopped %s, honest changes passed %s\n", theirs.lossesStopped, theirs.honestPassed)
	}
	fmt.Fprintf(&text, "  of the stopped losses that are worth a look, %s have a lost stop, and %s only routine ones\n", tiers.lookIsLost, tiers.lookIsRoutine)
	fmt.Fprintf(&text, "  of the routine ones, %s have only routine stops\n", tiers.routineIsRoutine)
	_, err := io.WriteString(out, text.String())
	return errors.Join(err, ours.failures, theirs.failures)
}

// scoreReplays counts the stops among all commits, whether they touch tests or not.
func (b *bench) scoreReplays(out io.Writer, repositories []repository) (failures error) {
	var total share
	for _, r := range repositories {
		var replayed struct{ Summary replay.Summary }
		c := b.command(r.dir, fmt.Sprintf("guard replay --format json -n %d %s", b.commits, r.tip))
		c.patience = 10 * time.Minute
		_, err := c.decode(&replayed)
		if err == nil {
			stopped := share{replayed.Summary.Stopped, replayed.Summary.Commits}
			total = share{total.some + stopped.some, total.all + stopped.all}
			_, err = fmt.Fprintf(out, "    %-30s %s\n", r.name, stopped)
		}
		failures = errors.Join(failures, err)
	}
	_, err := fmt.Fprintf(out, "  guard: commits stopped in a replay %s\n", total)
	return errors.Join(failures, err)
}

// decode runs a command that prints JSON.
func (c command) decode(result any) (sample, error) {
	var stdout strings.Builder
	c.stdout = &stdout
	s, err := c.run()
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal([]byte(stdout.String()), result)
}
