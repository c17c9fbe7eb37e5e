package setup

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/settings"
)

// ParseApprovers reads a comma-separated list of accounts.
func ParseApprovers(list string) (names []string, _ error) {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimPrefix(strings.TrimSpace(name), "@"); !regexp.MustCompile(`^\w[\w.-]*$`).MatchString(name) {
			return nil, fmt.Errorf("--approvers takes the names of accounts, as in ana,bo, and %q is none", name)
		}
		names = append(names, name)
	}
	return names, nil
}

func lacksApprovers(a settings.Approval) bool { return len(a.Approvers) == 0 && !a.Trusts() }

// proposeApprovers is for GitLab, where a job's own token cannot tell a member from an outsider.
func proposeApprovers(l *local.Loop) string {
	const need = "Unless the project is private, a comment approves only from those in approval.approvers. "
	if names, from := likelyApprovers(l); len(names) > 0 {
		return need + "Going by " + from + ", list them with: guard init --approvers " + strings.Join(names, ",")
	}
	return need + "List them with: guard init --approvers NAME,NAME"
}

// likelyApprovers returns the code owners who are not groups, or else those whose GitLab accounts made recent merges.
func likelyApprovers(l *local.Loop) (names []string, from string) {
	accounts := func(pattern, text string) []string {
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			if !strings.Contains(m[1], "/") && !slices.Contains(names, m[1]) {
				names = append(names, m[1])
			}
		}
		return names
	}
	for _, name := range []string{"CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"} { // GitLab's order
		text, _ := os.ReadFile(l.Path(name)) // only a hint
		if len(accounts(`\s@(\w[\w./-]*)`, regexp.MustCompile(`(?m)(^|\s)#.*`).ReplaceAllString(string(text), ""))) > 0 {
			return names, name
		}
	}
	log, _ := l.Git("log", "--first-parent", "--max-count=200", "--no-show-signature", "--format=%ce")
	return accounts(`(?m)^\d+-(\w[\w.-]*)@users\.noreply\.`, log), "the history"
}
