package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/gate"
	"github.com/testguard/testguard/internal/gate/forge"
	"github.com/testguard/testguard/internal/gate/report"
)

// checkFlags are shared by the commands that give a verdict on a change.
type checkFlags struct {
	base, head, labels   string
	staged, why, comment bool
	format, output       string
}

func (f *checkFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.base, "base", "", "compare with the merge base of `REV` and the head (default: the target branch)")
	flags.StringVar(&f.head, "head", "", "check the commit `REV` (default: the job's commit, or the working tree)")
	flags.BoolVar(&f.staged, "staged", false, "check the index")
	flags.StringVar(&f.labels, "labels", "", "the change's labels, as a comma-separated `LIST` (default: the job's)")
	flags.BoolVar(&f.why, "why", false, "after the report, list each edit to an old test, with its outcome and the reason")
	flags.BoolVar(&f.comment, "comment", false, "keep the report in one comment on the pull or merge request")
	formatFlag(cmd, &f.format, report.Formats)
	flags.StringVar(&f.output, "output", "", "write the report in that format to `FILE`, and print the usual one")
}

func formatFlag(cmd *cobra.Command, format *string, formats []report.Format) {
	var names []string
	for _, name := range formats {
		names = append(names, string(name))
	}
	cmd.Flags().StringVar(format, "format", string(report.Text), fmt.Sprintf("print the report as `FORMAT`, one of %s", formats))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}

// options validates the flags.
func (f *checkFlags) options(cmd *cobra.Command) (gate.Options, error) {
	options := gate.Options{Base: f.base, Head: f.head, Staged: f.staged, Why: f.why, Getenv: os.Getenv}
	if cmd.Flags().Changed("labels") {
		options.Labels = forge.SplitLabels(f.labels)
	}
	_, err := report.ParseFormat(f.format, report.Formats)
	return options, err
}

// finish prints the report, and turns its verdict into the exit status.
func (f *checkFlags) finish(cmd *cobra.Command, r report.Report) error {
	to := report.Destination{Log: cmd.OutOrStdout(), File: f.output, Getenv: os.Getenv}
	if cmd.Flags().Changed("format") {
		to.Format = report.Format(f.format)
	}
	if err := r.Publish(to); err != nil {
		return err
	}
	if f.comment { // The verdict never depends on it.
		if err := gate.Comment(cmd.Context(), os.Getenv, cmd.CommandPath(), r); err != nil {
			cmd.PrintErrln("guard: the comment was not written: " + report.Plain(err.Error()))
		}
	}
	if r.Verdict == report.Stop {
		return exitStatus(gate.ExitStop)
	}
	return nil
}
