package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/local"
)

func attemptsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attempts",
		Short: "List the work that guard tcr has reverted, or bring it back",
		Example: `  guard attempts
  guard attempts restore 20270102-135631-5dd2c1c`,
		Args:                       noArguments,
		SuggestionsMinimumDistance: 2,
		RunE:                       inAnyCheckout(func(_ context.Context, l *local.Loop, _ []string) error { return l.ListAttempts() }),
	}
	cmd.AddCommand(&cobra.Command{
		Use:               "restore ID",
		Short:             "Bring an attempt back, without overwriting later work",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: attempts,
		RunE:              inAnyCheckout(func(ctx context.Context, l *local.Loop, args []string) error { return l.RestoreAttempt(ctx, args[0]) }),
	}, &cobra.Command{
		Use:               "delete ID...",
		Short:             "Remove attempts for good",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: attempts,
		RunE:              inAnyCheckout(func(_ context.Context, l *local.Loop, args []string) error { return l.DeleteAttempts(args) }),
	})
	return cmd
}

// attempts completes an attempt's id.
func attempts(cmd *cobra.Command, _ []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if l, err := local.Locate(cmd.Context(), directory(cmd), io.Discard); err == nil {
		defer l.Close()
		all, _ := l.Attempts() // A shell has no place for an error.
		for _, a := range all {
			ids = append(ids, cobra.CompletionWithDesc(a.ID, a.Message))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
