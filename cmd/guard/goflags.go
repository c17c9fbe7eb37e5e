package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/gotool"
)

// takesGoFlags is the annotation of a command whose own flags may be mixed with go test's arguments.
const takesGoFlags = "takes go test's arguments"

// goFlagsLast moves go test's arguments behind "--", where cobra leaves them alone.
func goFlagsLast(root *cobra.Command, args []string) []string {
	cmd, words, err := root.Find(args)
	if err != nil || cmd.Annotations[takesGoFlags] == "" {
		return args
	}
	own := strings.Fields(cmd.CommandPath())[1:]
	var theirs []string
	for len(words) > 0 {
		if words[0] == "--" {
			theirs = append(theirs, words[1:]...)
			break
		}
		name, _, joined := gotool.SplitFlag(words[0])
		if name == "args" {
			theirs = append(theirs, words...)
			break
		}
		spec, flag, isLong := gotool.Lookup(name), cmd.Flag(name), strings.HasPrefix(words[0], "--")
		take := func(hasValue bool) (taken []string) {
			n := 1
			if hasValue && !joined {
				n = min(2, len(words))
			}
			taken, words = slices.Clone(words[:n]), words[n:]
			return taken
		}
		switch {
		case name == "h" || name == "help":
			take(false)
			own = append(own, "--help")
		case strings.HasPrefix(words[0], "-C"):
			own = append(own, take(name == "C")...)
		case flag != nil && (isLong || spec.Effect == gotool.Unknown): // -full is ours, and -list go test's
			taken := take(flag.NoOptDefVal == "")
			taken[0] = "--" + strings.TrimLeft(taken[0], "-")
			own = append(own, taken...)
		case isLong && spec.Effect == gotool.Unknown: // a mistyped flag of ours, for cobra to refuse
			own = append(own, take(false)...)
		default:
			theirs = append(theirs, take(spec.TakesValue)...)
		}
	}
	if len(theirs) == 0 {
		return own
	}
	return slices.Concat(own, []string{"--"}, theirs)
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
