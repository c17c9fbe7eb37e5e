package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/hook"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Run as a git or Claude Code hook",
		Args:  noArguments,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "pre-commit",
		Short: "Refuse a commit without a fresh proof for its tree",
		Args:  noArguments,
		RunE:  inCheckout(func(ctx context.Context, l *local.Loop, _ []string) error { return hook.PreCommit(ctx, l) }),
	}, &cobra.Command{
		Use:   "commit-msg FILE",
		Short: "Add the reason that guard accept was given to a commit's message",
		Args:  cobra.ExactArgs(1),
		RunE:  inAnyCheckout(func(_ context.Context, l *local.Loop, args []string) error { return hook.CommitMsg(l, args[0]) }),
	}, &cobra.Command{
		Use:   "pre-push [REMOTE [URL]]",
		Short: "Run lint and every test, and show what guard will say in CI",
		Args:  cobra.MaximumNArgs(2),
		RunE: inCheckout(func(ctx context.Context, l *local.Loop, _ []string) error {
			return hook.PrePush(ctx, l, cmd.InOrStdin())
		}),
	}, &cobra.Command{
		Use:   "claude",
		Short: "Hand findings back to a Claude Code agent once, then tell the user",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// To Claude Code, 2 means "block" and 1 is an error that the user sees.
			feedback, err := hook.Claude(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
			if err != nil {
				cmd.PrintErrln("guard:", report.Plain(err.Error()))
				return exitStatus(1)
			}
			if feedback != "" {
				cmd.PrintErr(feedback)
				return exitStatus(2)
			}
			return nil
		},
	})
	return cmd
}
