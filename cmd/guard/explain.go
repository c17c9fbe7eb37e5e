package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/docs"
	"github.com/testguard/testguard/internal/finding"
)

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [RULE]",
		Short: "Say what a rule catches, what it lets through, and how to clear it",
		Example: `  guard explain                list the rules
  guard explain case-removed`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			text := docs.RuleList()
			if len(args) > 0 {
				if text, err = docs.Rule(args[0]); err != nil {
					return err
				}
			}
			_, err = io.WriteString(cmd.OutOrStdout(), text)
			return err
		},
	}
	for _, rule := range finding.Rules {
		cmd.ValidArgs = append(cmd.ValidArgs, string(rule))
	}
	return cmd
}
