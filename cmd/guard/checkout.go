package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/local"
)

type loopFunc func(ctx context.Context, l *local.Loop, args []string) error

// inCheckout makes a command's RunE of a function that works in the current checkout.
func inCheckout(run loopFunc) func(*cobra.Command, []string) error { return opened(local.Open, run) }

// inAnyCheckout is inCheckout for what must work while the settings are broken.
func inAnyCheckout(run loopFunc) func(*cobra.Command, []string) error {
	return opened(local.Locate, run)
}

func opened(open func(context.Context, string, io.Writer) (*local.Loop, error), run loopFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := interruptible(cmd)
		defer stop()
		l, err := open(ctx, "", cmd.OutOrStdout())
		if err != nil {
			return err
		}
		defer l.Close()
		return statusOf(run(ctx, l, args))
	}
}

func statusOf(err error) error {
	if errors.Is(err, local.ErrRefused) {
		return exitStatus(gate.ExitStop)
	}
	return err
}

// interruptible returns a context that a signal ends, so that the command can stop its tests and tidy up.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
