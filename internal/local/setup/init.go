// Package setup wires guard into a repository, takes it out again, and checks the wiring.
package setup

import (
	"context"
	"io"

	"github.com/testguard/testguard/internal/compare/runner/ci"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/settings"
	"github.com/testguard/testguard/templates"
)

// Options are the choices of guard init.
type Options struct {
	Files     bool // the settings, the CI jobs and the agent policy
	Hooks     bool
	Source    templates.Source // zero to keep the recorded one
	Forge     string           // "github", "gitlab", or "" to find out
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
	if o.Files {
		if err := p.files(); err != nil {
			return err
		}
	}
	refused := (o.Hooks || o.Uninstall) && p.hooks()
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

func (p *plan) files() error {
	tree, err := p.Repo.WorkTree()
	if err != nil {
		return err
	}
	runners, err := ci.Read(tree, ci.ScriptFolders...)
	if err != nil {
		return err
	}
	p.settings(tree, runners)
	p.jobs(runners)
	p.policy()
	if len(p.edits) > 0 && !p.DryRun && !p.Uninstall {
		p.note("Commit these files. Each clone then runs guard init --hooks, and guard doctor checks the result.")
	}
	return nil
}
