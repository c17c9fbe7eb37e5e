package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/local"
)

func tcrCommand() *cobra.Command {
	var o local.TCROptions
	cmd := &cobra.Command{
		Use:   "tcr -m MESSAGE [flags] [-- GO TEST FLAGS]",
		Short: "Test, then commit or revert",
		Long: `Tcr tests what the uncommitted work affects. If that passes, it commits the work
as "tcr: MESSAGE", unless the tests check less than at HEAD. If it fails, it reverts
the code and keeps the tests and notes. guard attempts brings reverted work back.`,
		Args: thenGoFlags(0),
		RunE: inCheckout(func(ctx context.Context, l *local.Loop, args []string) error {
			if strings.TrimSpace(o.Message) == "" {
				return errors.New("the commit needs a message: guard tcr -m MESSAGE")
			}
			o.Flags = args
			return l.TCR(ctx, o)
		}),
	}
	cmd.Flags().StringVarP(&o.Message, "message", "m", "", "the commit's `MESSAGE`")
	cmd.Flags().Var(&o.Reason, "reason", "tell the reviewer why the tests change, with `TEXT` in a Guard-Reason trailer")
	cmd.Flags().BoolVar(&o.RevertTests, "revert-tests", false, "on a failure, revert test files and their data too")
	return cmd
}
