package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/local"
)

func acceptCommand() *cobra.Command {
	var reason local.Reason
	cmd := &cobra.Command{
		Use:   "accept",
		Short: "Record that you mean the current findings, so that local commands stop repeating them",
		Args:  noArguments,
		RunE:  inCheckout(func(ctx context.Context, l *local.Loop, _ []string) error { return l.Accept(ctx, reason) }),
	}
	cmd.Flags().Var(&reason, "reason", "tell the reviewer why, with `TEXT` in a Guard-Reason trailer of the next commit")
	return cmd
}
