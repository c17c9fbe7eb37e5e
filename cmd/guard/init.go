package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/local/setup"
)

func initCommand() *cobra.Command {
	var o setup.Options
	var from string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write the settings, the CI jobs and the agent policy, or install the git hooks",
		Args:  noArguments,
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if o.Forge != "" && o.Forge != "github" && o.Forge != "gitlab" {
			return fmt.Errorf("unknown forge %q: give github or gitlab", o.Forge)
		}
		if cmd.Flags().Changed("from") {
			if o.Source, err = setup.ParseSource(from); err != nil {
				return err
			}
		}
		// With --hooks, the project's files are written only if a flag asks for something in them.
		o.Files = !o.Hooks || from != "" || o.Solo || o.Forge != ""
		return statusOf(setup.Init(cmd.Context(), o, cmd.OutOrStdout()))
	}
	flags := cmd.Flags()
	flags.StringVar(&from, "from", "", "where CI installs guard from, as `URL@REV`")
	flags.StringVar(&o.Forge, "forge", "", "write the jobs for `FORGE`, github or gitlab (default: the remote's)")
	flags.BoolVar(&o.Solo, "solo", false, "let a change's author approve it, for a sole maintainer")
	flags.BoolVar(&o.Hooks, "hooks", false, "install the git hooks in this clone, and write nothing else")
	flags.BoolVar(&o.DryRun, "dry-run", false, "say what would change, and change nothing")
	flags.BoolVar(&o.Uninstall, "uninstall", false, "remove what init wrote and nobody has edited; with --hooks, only the hooks")
	return cmd
}
