package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/finding"
	"github.com/testguard/testguard/internal/gate/replay"
	"github.com/testguard/testguard/internal/gate/report"
)

func replayCommand() *cobra.Command {
	var options replay.Options
	var formatName string
	cmd := &cobra.Command{
		Use:   "replay [RANGE]",
		Short: "Show which merged commits guard would have stopped",
		Long: `Replay compares each first-parent commit with its parent, under the settings that
are in the working tree now, and prints the commits that would have stopped, and
their shares by rule and by tier. It exits 0 whatever it finds.`,
		Example: `  guard replay
  guard replay --since '6 months ago' origin/main
  guard replay --tier lost
  guard replay --format json v1.4.0..v1.5.0`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: revisions,
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := report.ParseFormat(formatName, replay.Formats)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("count") && options.Count < 1 {
				return errors.New("-n must be 1 or more")
			}
			if cmd.Flags().Changed("tier") && !slices.Contains(finding.Tiers, options.Tier) {
				return fmt.Errorf("unknown tier %q: the tiers are %s", options.Tier, finding.Tiers)
			}
			if len(args) > 0 {
				options.Range = args[0]
			}
			collectLess()
			history, err := replay.Select(cmd.Context(), options)
			if err != nil {
				return err
			}
			return history.Print(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr(), format)
		},
	}
	cmd.Flags().IntVarP(&options.Count, "count", "n", 0, fmt.Sprintf("replay the last `N` commits (default: %d, or all of A..B)", replay.DefaultCount))
	cmd.Flags().StringVar(&options.Since, "since", "", "replay the commits since `DATE`")
	cmd.Flags().StringVar((*string)(&options.Tier), "tier", "", fmt.Sprintf("list all the stops of `TIER`, one of %s, and no others", finding.Tiers))
	cmd.MarkFlagsMutuallyExclusive("count", "since")
	formatFlag(cmd, &formatName, replay.Formats)
	return cmd
}
