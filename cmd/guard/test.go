package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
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
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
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

// thenGoFlags allows n arguments, and go test's flags after "--".
func thenGoFlags(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args = args[:dash]
		}
		if len(args) > n {
			return fmt.Errorf("unexpected argument %q. Usage: %s", args[n], cmd.UseLine())
		} else if len(args) < n {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

func testCommand() *cobra.Command {
	var o local.TestOptions
	var list bool
	var format string
	formats := []report.Format{report.Text, report.JSON}
	cmd := &cobra.Command{
		Use:   "test [flags] [PACKAGES] [GO TEST FLAGS]",
		Short: "Run the tests that the change affects, and write a proof if they pass",
		Example: `  guard test                          test what the files on disk affect
  guard test --staged                 test exactly the index, for a partial commit
  guard test --base main --list       print the packages, and why
  guard test --full -race             test everything, uncached
  guard test -v -run TestFee ./fee    as go test does; a part of the tests gives no proof`,
		Annotations: map[string]string{takesGoFlags: "yes"},
	}
	cmd.RunE = inCheckout(func(ctx context.Context, l *local.Loop, args []string) error {
		if _, err := report.ParseFormat(format, formats); err != nil {
			return err
		}
		if o.Base == "" && cmd.Flags().Changed("base") {
			return errors.New("--base is empty: give it a revision, or leave it out")
		}
		line := gotool.Parse(args)
		if o.Packages, o.Flags = line.Packages, line.Flags(); list {
			return l.List(ctx, o, format == string(report.JSON), cmd.ErrOrStderr())
		} else if cmd.Flags().Changed("format") {
			return errors.New("--format is for --list")
		}
		return l.Test(ctx, o)
	})
	flags := cmd.Flags()
	flags.BoolVar(&o.Full, "full", false, "test every package, without the test cache")
	flags.BoolVar(&o.Staged, "staged", false, "test exactly the index")
	flags.StringVar(&o.Tree, "tree", "", "test exactly the tree or commit `ID`")
	flags.StringVar(&o.Base, "base", "", "select by the change since the merge base with `REV` (default: the last commit known to pass)")
	flags.BoolVar(&list, "list", false, "print the selected packages and why, and run nothing")
	formatFlag(cmd, &format, formats)
	cmd.MarkFlagsMutuallyExclusive("staged", "tree")
	return cmd
}
