package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/local/setup"
)

func initCommand() *cobra.Command {
	var o setup.Options
	var approvers string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write the settings, the CI jobs and the agent policy, or install the git hooks",
		Args:  noArguments,
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if o.Forge != "" && o.Forge != setup.GitHub && o.Forge != setup.GitLab {
			return fmt.Errorf("unknown forge %q: give github or gitlab", o.Forge)
		}
		if cmd.Flags().Changed("approvers") {
			if o.Approvers, err = setup.ParseApprovers(approvers); err != nil {
				return err
			}
		}
		// With --hooks, the project's files are written only if a flag asks for something in them.
		asksForJobs := o.From != "" || o.Forge != "" || o.Protected
		asksForSettings := o.Solo || o.Approvers != nil
		o.Files = !o.Hooks || asksForJobs || asksForSettings
		return statusOf(setup.Init(cmd.Context(), o, cmd.OutOrStdout()))
	}
	flags := cmd.Flags()
	flags.StringVar(&o.From, "from", "", "where CI builds guard from: `SOURCE` is URL@REV, or a folder of this repository")
	flags.StringVar(&approvers, "approvers", "", "let only the accounts in this comma-separated `LIST` approve")
	flags.BoolVar(&o.Protected, "protected", false, "also write the jobs that a change cannot edit")
	flags.StringVar((*string)(&o.Forge), "forge", "", "write the jobs for `FORGE`, github or gitlab (default: the remote's)")
	flags.BoolVar(&o.Solo, "solo", false, "let a change's author approve it, for a sole maintainer")
	flags.BoolVar(&o.Hooks, "hooks", false, "install the git hooks in this clone, and write nothing else")
	flags.BoolVar(&o.DryRun, "dry-run", false, "say what would change, and change nothing")
	flags.BoolVar(&o.Uninstall, "uninstall", false, "remove what init wrote and nobody has edited; with --hooks, only the hooks")
	return cmd
}
