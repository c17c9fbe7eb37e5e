package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/local/affected"
	"github.com/testguard/testguard/internal/sets"
)

// A doubt is something that the tests may have seen, and that is no part of the
// tree or of its usual build. One mechanism settles them all: the packages that it
// can reach run again in a private copy of the tree, where it is absent.
type doubt struct {
	what     string
	advice   string
	packages affected.Selection
}

// A watch lists the files and folders that were written since it began.
type watch func() (files, folders []string)

func (l *Loop) watch(b *bench) (watch, error) {
	if b.copy != nil { // Only the tests themselves write there.
		return func() (_, _ []string) { return nil, nil }, nil
	}
	return l.Watch(b.project.Files)
}

// confirm makes sure that p's pass is its tree's own. It returns the ignored files that the pass may rest on.
func (l *Loop) confirm(ctx context.Context, p *plan, written watch) ([]string, error) {
	doubts, err := l.doubtsOfTheDisk(p, written)
	if err != nil {
		return nil, err
	}
	if users, _ := p.project.Users(p.Selection, p.added); len(p.added) > 0 {
		doubts = append(doubts, doubt{"what only this run's flags compile (" + Few(p.added) + ")", "If the flags are the project's own, put them in test.flags.", users})
	}
	lent, strays, err := p.ignoredInUse()
	if err != nil {
		return nil, err
	}
	if users, _ := p.project.Users(p.Selection, strays); len(strays) > 0 {
		doubts = append(doubts, doubt{"what git ignores or cannot hold (" + Few(strays) + ")",
			"Commit it, with git add -f if need be. If CI makes or fetches it, list it in test.inputs.", users})
	}
	return lent, l.runAgain(ctx, p, doubts, strays)
}

func (l *Loop) doubtsOfTheDisk(p *plan, written watch) (doubts []doubt, err error) {
	if p.copy != nil {
		return nil, nil
	}
	const again = "Run again."
	if err := l.unchanged(p.disk); errors.Is(err, ErrChanged) && p.isExact {
		return []doubt{{"the files that changed during the run", again, p.Selection}}, nil
	} else if err != nil {
		return nil, err
	}
	// The disk holds the tree again, but need not have done so all along.
	if files, folders := written(); len(files) > 0 {
		doubts = append(doubts, doubt{"what was written during the run (" + Few(files) + ")", again, p.Selection})
	} else if len(folders) > 0 {
		doubts = append(doubts, doubt{"the files that came and went during the run (in " + Few(folders) + ")", again, p.reachedFrom(folders)})
	}
	dirty, err := p.dirty()
	if len(dirty) > 0 {
		doubts = append(doubts, doubt{"the uncommitted work in a submodule (" + Few(dirty) + ")", "Commit it there first.", p.Selection})
	}
	return doubts, err
}

// reachedFrom returns the part of p that an unknown file in one of the folders can reach.
func (p *plan) reachedFrom(folders []string) affected.Selection {
	var files []string
	for _, folder := range folders {
		files = append(files, path.Join(folder, "unknown.go"))
	}
	if s, err := p.project.Select(p.listing, files); err == nil {
		return p.Only(func(c affected.Choice) bool { return s.Has(c.Dir) })
	}
	return p.Selection
}

// runAgain runs the packages in doubt again, with the usual flags, in a copy without the strays.
func (l *Loop) runAgain(ctx context.Context, p *plan, doubts []doubt, strays []string) error {
	inTheCopy := map[string]bool{}
	for _, name := range sets.Without(p.listing.GoFiles(), slices.Concat(strays, p.added)) {
		inTheCopy[path.Dir(name)] = true
	}
	var what, advice []string
	again := map[string]bool{}
	for _, d := range doubts {
		packages := d.packages.Only(func(c affected.Choice) bool { return inTheCopy[c.Dir] }).Packages
		for _, c := range packages {
			again[c.Dir] = true
		}
		if len(packages) > 0 {
			what, advice = append(what, d.what), append(advice, d.advice)
		}
	}
	if len(again) == 0 {
		return nil
	}
	selection := p.Only(func(c affected.Choice) bool { return again[c.Dir] })
	lacking := strings.Join(what, " and ")
	l.Say("Testing %d of them again, in a temporary copy without %s.", len(selection.Packages), lacking)
	clean := *p.bench
	if err := l.moveToCopy(ctx, &clean, strays); err != nil {
		return err
	}
	defer clean.close()
	clean.runner = p.plain
	clean.runner.Root = clean.copy.Root
	result, err := clean.runner.Run(ctx, selection.Targets(clean.runner, p.skip)...)
	if err != nil {
		return fmt.Errorf("without %s, %w", lacking, err)
	}
	if !result.Failed() {
		return nil
	}
	l.triage(&clean, selection.Packages, result)
	return cmp.Or(l.revoke(p.tree), l.Refuse("No proof, because the tests fail without %s. %s", lacking, strings.Join(advice, " ")))
}
