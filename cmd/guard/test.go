package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/gotool"
	"github.com/testguard/testguard/internal/local"
)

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
