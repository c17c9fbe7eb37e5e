package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/local"
)

func tcrCommand() *cobra.Command {
	var message string
	var revertTests bool
	cmd := &cobra.Command{
		Use:   "tcr -m MESSAGE [flags] [-- GO TEST FLAGS]",
		Short: "Test, then commit or revert",
		Long: `Tcr tests what the uncommitted work affects. If that passes, it commits the work
as "tcr: MESSAGE", unless the tests check less than at HEAD. If it fails, it saves
the work under refs/guard/attempts and reverts all but the tests.`,
		Args: thenGoFlags(0),
		RunE: inCheckout(func(ctx context.Context, l *local.Loop, args []string) error {
			if strings.TrimSpace(message) == "" {
				return errors.New("the commit needs a message: guard tcr -m MESSAGE")
			}
			return l.TCR(ctx, message, revertTests, args)
		}),
	}
	cmd.Flags().StringVarP(&message, "message", "m", "", "the commit's `MESSAGE`")
	cmd.Flags().BoolVar(&revertTests, "revert-tests", false, "on a failure, revert test files and their data too")
	return cmd
}
