package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/version"
)

func rootCommand() *cobra.Command {
	var flags checkFlags
	var dir string
	root := &cobra.Command{
		Use:   "guard",
		Short: "Stop a change that makes the tests check less, until a person approves it",
		Long: `Guard compares what the tests check before and after a change, and stops one
that loses or alters a check until a person approves it.

In a GitHub or GitLab job it takes the commits and labels from the job. Elsewhere
it compares the working tree with the point at which the branch left its target.

Exit status: 0 nothing stops, or all is approved; 1 a finding needs review;
2 wrong usage, settings or repository; 75 something could not be fetched.`,
		Example: `  guard                              check the working tree
  guard --staged                     check what the next commit would hold
  guard --base main --head feature   check one branch
  guard --format json                print the findings for a script`,
		Version:       version.String(),
		Args:          noArguments,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := refuseEmpty(cmd); err != nil || dir == "" {
				return err
			}
			if err := os.Chdir(dir); err != nil { // As with git -C, every command then works in that folder.
				return fmt.Errorf("cannot enter the folder %q given to -C: %w", dir, errors.Unwrap(err))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := flags.options(cmd)
			if err != nil {
				return err
			}
			result, err := gate.Run(cmd.Context(), options)
			if err != nil {
				return err
			}
			local.Excuse(cmd.Context(), &result)
			return flags.finish(cmd, result)
		},
	}
	root.PersistentFlags().StringVarP(&dir, "directory", "C", "", "run as if started in `DIR`")
	cobra.CheckErr(root.MarkPersistentFlagDirname("directory"))
	flags.register(root)
	root.SuggestionsMinimumDistance = 2
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		verifyCommand(),
		replayCommand(),
		explainCommand(),
		testCommand(),
		tcrCommand(),
		attemptsCommand(),
		acceptCommand(),
		e2eCommand(),
		hookCommand(),
		initCommand(),
		doctorCommand(),
		versionCommand(),
	)
	complete(root)
	return root
}

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q: did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("unexpected argument %q: see %s --help", args[0], cmd.CommandPath())
}

// refuseEmpty keeps an unset variable in a script from quietly making a command work on something else.
func refuseEmpty(cmd *cobra.Command) error {
	for name, value := range map[string]string{"base": "a revision", "head": "a revision", "tree": "a tree or a commit", "since": "a date", "from": "URL@REV or a folder"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty: give it %s, or leave it out", name, value)
		}
	}
	return nil
}
