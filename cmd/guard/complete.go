package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/testguard/testguard/internal/git"
)

// completions are by the flag's name, which means the same in every command.
var completions = map[string]cobra.CompletionFunc{
	"base":  revisions,
	"head":  revisions,
	"tree":  revisions,
	"forge": cobra.FixedCompletions([]string{"github", "gitlab"}, cobra.ShellCompDirectiveNoFileComp),
}

// complete gives the flags of cmd, and of the commands below it, their completions.
func complete(cmd *cobra.Command) {
	for name, completion := range completions {
		if cmd.Flags().Lookup(name) != nil {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, completion))
		}
	}
	for _, sub := range cmd.Commands() {
		complete(sub)
	}
}

// revisions completes a branch or a tag, alone or as the end of a range.
func revisions(cmd *cobra.Command, _ []string, typed string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	r, err := git.Open(cmd.Context(), directory(cmd))
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer r.Close()
	refs, _ := r.Git("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes", "refs/tags") // A shell has no place for an error.
	start := ""
	if i := strings.LastIndex(typed, ".."); i >= 0 {
		start = typed[:i+len("..")]
	}
	for name := range strings.FieldsSeq("HEAD " + refs) {
		if strings.HasPrefix(start+name, typed) {
			names = append(names, start+name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// directory returns the value of -C, which a completion has parsed but not entered.
func directory(cmd *cobra.Command) string { return cmd.Flag("directory").Value.String() }
