package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/setup"
)

func e2eCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "e2e [flags] [-- GO TEST FLAGS]",
		Short: "Require every deposited end-to-end test to pass",
		Args:  thenGoFlags(0),
		RunE:  inCheckout(func(ctx context.Context, l *local.Loop, args []string) error { return l.E2E(ctx, args) }),
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "deposit STORY [flags] [-- GO TEST FLAGS]",
		Short: "Write a failing test for a story, or commit the one that passes",
		Args:  thenGoFlags(1),
		RunE: inCheckout(func(ctx context.Context, l *local.Loop, args []string) error {
			return setup.Deposit(ctx, l, args[0], args[1:])
		}),
	})
	return cmd
}
