package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/analyzer/quality"
	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/lint"
	"github.com/testguard/testguard/internal/lint/qualitypass"
)

// errFindings ends a run that has printed its findings.
var errFindings = errors.New("findings")

func lintCommand() *cobra.Command {
	var options lint.Options
	var asJSON, backlog bool
	cmd := &cobra.Command{
		Use:   "lint [packages]",
		Short: "Find tests that never run or cannot fail",
		Long: `lint finds what is wrong with tests as they stand, in files of every platform and tag.
A comment "// test-quality:allow REASON" on or above a line silences it.
` + ruleList() + `
Exit status: 0, 1 for a finding that is not advisory, or 2 for wrong usage or a
test file that cannot be read.`,
		Example: `  testcount lint ./...                           the default rules
  testcount lint -advisory ./...                 also show the advisory ones
  testcount lint -enable order-coupling ./...    let one of them fail the run
  testcount lint -backlog ./...                  the five most important findings`,
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, patterns []string) error {
			options.Advisory = options.Advisory || backlog
			shown, binding, err := options.Rules()
			if err != nil {
				return err
			}
			dir, folders, err := match(patterns)
			if err != nil {
				return err
			}
			result, unreadable := lint.Run(dir, folders, shown, binding)
			write := result.WriteText
			if backlog {
				result = result.Backlog()
				write = result.WriteRows
			}
			if asJSON {
				err = report.WriteJSON(cmd.OutOrStdout(), result)
			} else {
				err = write(cmd.OutOrStdout())
			}
			if err = errors.Join(err, unreadable); err == nil && !backlog && result.Fails() {
				return errFindings
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.BoolVar(&backlog, "backlog", false, "print the five most important findings, advisory ones included, as backlog rows")
	flags.BoolVar(&options.Advisory, "advisory", false, "also show the advisory findings, which do not fail the run")
	flags.StringSliceVar(&options.Enable, "enable", nil, "turn on these `rules`, or all")
	flags.StringSliceVar(&options.Disable, "disable", nil, "turn off these `rules`, or all")
	for _, name := range []string{"enable", "disable"} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(qualitypass.Names(), cobra.ShellCompDirectiveNoFileComp)))
	}
	return cmd
}

func ruleList() string {
	var list strings.Builder
	for i, rule := range quality.Rules {
		if i == 0 || rule.Advisory != quality.Rules[i-1].Advisory {
			list.WriteString(map[bool]string{false: "\nOn by default:\n", true: "\nAdvisory:\n"}[rule.Advisory])
		}
		fmt.Fprintf(&list, "  %-24s%s\n", rule.Name, rule.Summary)
	}
	return list.String()
}
