// Package setup wires guard into a repository, takes it out again, and checks the wiring.
package setup

import (
	"context"
	"io"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/e2e"
	"github.com/testguard/testguard/internal/settings"
)

// Options are the choices of guard init.
type Options struct {
	Files     bool // the settings, the CI jobs and the agent policy
	Hooks     bool
	From      string   // where CI gets guard; "" to keep the recorded source
	Forge     Forge    // "" to find out
	Approvers []string // nil to keep the list
	Protected bool     // also the jobs that a change cannot edit
	Solo      bool
	DryRun    bool
	Uninstall bool
}

// Init writes the files and the hooks that o asks for. Uninstalling the files removes the hooks too.
func Init(ctx context.Context, o Options, out io.Writer) error {
	l, err := local.Locate(ctx, "", out)
	if err != nil {
		return err
	}
	defer l.Close()
	p := &plan{Loop: l, Options: o}
	// Broken settings make the hooks refuse every commit, so they must not bar the way out.
	if l.Settings, err = local.ReadSettings(l.Root); err != nil && !o.Uninstall {
		return err
	} else if err != nil {
		l.Settings = settings.Default()
	}
	if o.From != "" {
		if p.source, err = givenSource(l, o.From); err != nil {
			return err
		}
	}
	refused := false
	if o.Files {
		if refused, err = p.files(ctx); err != nil {
			return err
		}
	}
	if o.Hooks || o.Uninstall {
		left := p.left
		isInTheWay := p.hooks()
		refused = refused || isInTheWay || p.left > left
	}
	if err := p.apply(); err != nil {
		return err
	}
	if o.Hooks && !o.DryRun && !o.Uninstall {
		prime(l)
	}
	if refused {
		return local.ErrRefused
	}
	return nil
}

// files reports whether one that the gate cannot do without was left alone.
func (p *plan) files(ctx context.Context) (refused bool, err error) {
	tree, err := p.Repo.WorkTree()
	if err != nil {
		return false, err
	}
	runners, err := ci.Read(tree, ci.ScriptFolders...)
	if err != nil {
		return false, err
	}
	p.settings(tree, runners)
	p.jobs(ctx, runners)
	refused = p.left > 0
	p.policy()
	if len(p.edits) > 0 && !p.DryRun && !p.Uninstall {
		p.note("Commit these files. Each clone then runs guard init --hooks, and guard doctor checks the result.")
		p.note("On the forge, create the label %s, and let no change merge unless guard's job passes.", p.Settings.Approval.Label)
	}
	return refused, nil
}

// Deposit deposits a story's E2E test. With the first, the jobs that guard init wrote gain the one that runs it.
func Deposit(ctx context.Context, l *local.Loop, story string, flags []string) error {
	earlier, _ := e2e.Read(l.Root) // The deposit reports a broken list.
	if err := l.Deposit(ctx, story, flags); err != nil || len(earlier) > 0 {
		return err
	}
	p := &plan{Loop: l}
	tree, err := p.Repo.WorkTree()
	if err != nil {
		return err
	}
	runners, err := ci.Read(tree)
	if err != nil || runsE2E(runners) || len(gateJobs(runners)) == 0 {
		return err
	}
	switch source, untouched := unstamp(writtenJobs(l, p.forge())); {
	case p.forge() == GitHub && source.URL != "":
		p.gitHubE2E(p.choices(source), true)
	case untouched:
		p.gitLab(p.choices(source), true)
	default:
		l.Say("No CI job runs this test yet: add one that runs guard e2e.")
		return nil
	}
	p.note("Commit that too, and let the job guard-e2e decide whether a change may merge.")
	return p.apply()
}
