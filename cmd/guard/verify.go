package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/gate/report"
	"github.com/testguard/testguard/internal/verify"
)

// hasty has no flag. The stories whose tests cannot be flaky set it, since repeats are most of their time.
var hasty bool

func verifyCommand() *cobra.Command {
	var flags checkFlags
	o := verify.Options{Hasty: hasty}
	var plantTime time.Duration
	cmd := &cobra.Command{
		Use:   "verify [flags] [-- GO TEST FLAGS]",
		Short: "Also run the base's tests on the new code, and show the failure that the change hid",
		Long: `Verify reports what guard does, and also runs the tests that the change touched,
as the base wrote them, against the change's production code. A test that fails so,
and passes on the base, stops the change until a person approves it. It then plants
small bugs, to show what a lost check protected and what the tests miss in the new lines.

Unlike plain guard, this runs the change's code. It does so in a temporary folder,
and leaves the checkout alone.`,
		Example: `  guard verify                              check the working tree
  guard verify --base main --head feature   check one branch
  guard verify -- -tags integration -race   give flags to go test`,
		Args: thenGoFlags(0),
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := flags.options(cmd)
			if err != nil {
				return err
			}
			if o.Limit <= 0 {
				return errors.New("--timeout must be a positive duration, such as 10m")
			}
			if plantTime < 0 {
				return errors.New("--plant-time must be a duration such as 5m, or 0")
			}
			if cmd.Flags().Changed("plant-time") {
				o.PlantTime = &plantTime
			}
			if o.Flags = args; report.IsTerminal(cmd.ErrOrStderr()) {
				o.Progress = cmd.ErrOrStderr()
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			result, err := verify.Run(ctx, options, o)
			if err != nil {
				return err
			}
			return flags.finish(cmd, result)
		},
	}
	flags.register(cmd)
	cmd.Flags().DurationVar(&o.Limit, "timeout", 25*time.Minute, "give up, with status 2, when the tests have taken this `DURATION`")
	cmd.Flags().DurationVar(&plantTime, "plant-time", 0, "plant bugs for at most this `DURATION`, or none with 0 (default: verify.plant-time, or 2m)")
	return cmd
}
