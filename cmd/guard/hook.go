package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/hook"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Run as a hook of git or of a coding agent",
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
	})
	for _, agent := range hook.Agents {
		cmd.AddCommand(agentCommand(agent))
	}
	return cmd
}

func agentCommand(agent hook.Agent) *cobra.Command {
	return &cobra.Command{
		Use:   agent.Name,
		Short: "Hand findings back to " + agent.Title + " once, then tell the user",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			answer, err := agent.Answer(cmd.Context(), cmd.InOrStdin())
			if err != nil { // To an agent, the usual 2 means "block", and 1 is an error that the user sees.
				answer = hook.Answer{Stderr: "guard: " + report.Plain(err.Error()) + "\n", Status: 1}
			}
			if answer.Stdout != "" {
				_, _ = io.WriteString(cmd.OutOrStdout(), answer.Stdout) // The output itself reports a failure.
			}
			cmd.PrintErr(answer.Stderr)
			return exitStatus(answer.Status)
		},
	}
}
