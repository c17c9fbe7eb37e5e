package main

import (
	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/local/setup"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check git, Go, the settings, the base, the hooks and the CI jobs",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return statusOf(setup.Doctor(cmd.Context(), cmd.OutOrStdout()))
		},
	}
}
