package setup

import (
	"github.com/testguard/testguard/internal/ci"
	"github.com/testguard/testguard/internal/loop"
)

// Init writes the settings, the CI jobs and the agent policy, or removes them with the hooks.
func Init(l *loop.Loop, o Options) error {
	tree, err := l.Repo.WorkTree()
	if err != nil {
		return err
	}
	runners, err := ci.Read(tree, ci.ScriptFolders...)
	if err != nil {
		return err
	}
	p := &plan{Loop: l, Options: o}
	p.settings(tree, runners)
	p.jobs(runners)
	p.policy()
	if o.Uninstall {
		p.hooks()
	} else if len(p.edits) > 0 && !o.DryRun {
		p.note("Commit these files. Each clone then runs guard init --hooks, and guard doctor checks the result.")
	}
	return p.apply()
}
