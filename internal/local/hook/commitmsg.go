package hook

import (
	"os"
	"regexp"
	"strings"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/local"
)

// CommitMsg adds the reasons that guard accept has kept to the message in a file.
func CommitMsg(l *local.Loop, file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	message, err := l.Explain(string(data), "")
	if err != nil || message == string(data) || l.Busy() != "" { // A merge or a pick is not the author's change.
		return err
	}
	// An empty message is how a user gives up a commit, so it must stay empty.
	cmd := l.Repo.Command("stripspace", "--strip-comments")
	cmd.Stdin = strings.NewReader(regexp.MustCompile(`(?ms)^\S+ -+ >8 -+$.*`).ReplaceAllString(string(data), ""))
	if written, err := git.Output(cmd); err != nil || written == "" {
		return err
	}
	return os.WriteFile(file, []byte(message), 0o666)
}
