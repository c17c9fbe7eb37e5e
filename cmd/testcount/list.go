package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/lint/census"
	"github.com/testguard/testguard/internal/version"
)

func listCommand() *cobra.Command {
	var asJSON, eachTest, withChecks bool
	cmd := &cobra.Command{
		Use:   "testcount [packages]",
		Short: "List the tests in Go packages",
		Long: `testcount lists what go test would treat as a test: functions, suite methods,
Ginkgo specs, examples with output, fuzz targets and benchmarks.

Packages are named as for the go tool. Files of every platform and build tag are
listed. Nothing is compiled, so the code need not build.

Exit status: 0, or 2 for wrong usage or a test file that cannot be read.`,
		Example: `  testcount ./...              a row for each test file, and totals
  testcount -v ./vault         each test by name
  testcount -checks ./vault    each test's cases and checks
  testcount -json ./...        the same for scripts
  testcount net/http           any import path

  go vet -vettool="$(command -v testcount)" -base=origin/main ./...`,
		Version:           version.String(),
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: completeFolders,
		SilenceErrors:     true,
		SilenceUsage:      true,
		RunE: func(cmd *cobra.Command, patterns []string) error {
			dir, folders, err := match(patterns)
			if err != nil {
				return err
			}
			taken, unreadable := census.Take(dir, folders, withChecks)
			if asJSON {
				return errors.Join(report.WriteJSON(cmd.OutOrStdout(), taken), unreadable)
			}
			if withChecks {
				return errors.Join(taken.WriteChecks(cmd.OutOrStdout()), unreadable)
			}
			return errors.Join(taken.WriteTable(cmd.OutOrStdout(), eachTest), unreadable)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVarP(&eachTest, "verbose", "v", false, "list each test below its file")
	cmd.Flags().BoolVar(&withChecks, "checks", false, "list each test's cases and checks, as source text")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see %s --help", err, cmd.CommandPath())
	})
	return cmd
}

func completeFolders(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}
