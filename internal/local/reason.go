package local

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testguard/testguard/internal/git"
	"github.com/testguard/testguard/internal/local/store"
)

// A Reason is the author's word on why the tests check less. It is shown to the
// reviewer, and approves nothing. It is a flag's value.
type Reason string

// Set takes text as one line, which is what a trailer is.
func (r *Reason) Set(text string) error {
	if *r = Reason(strings.Join(strings.Fields(text), " ")); *r == "" {
		return errors.New("it is empty")
	}
	return nil
}

func (r *Reason) String() string { return string(*r) }

// Type names the value for package pflag.
func (*Reason) Type() string { return "string" }

func trailer(r Reason) string { return "Guard-Reason: " + string(r) }

// A keptReason waits for a commit on its branch.
type keptReason struct {
	Reason Reason `json:"reason"`
	Branch string `json:"branch"`
	After  string `json:"after"` // HEAD when it was given
}

func (l *Loop) reasonsFile() string { return filepath.Join(l.GitDir, "guard", "reasons.json") }

// keptReasons returns the reasons of other branches, and those of this one that no commit carries yet.
func (l *Loop) keptReasons() (kept []keptReason) {
	data, _ := os.ReadFile(l.reasonsFile())
	_ = json.Unmarshal(data, &kept) // what cannot be read was not given
	return slices.DeleteFunc(kept, func(k keptReason) bool {
		if k.Branch != l.Branch() {
			return false
		}
		carrier, err := l.Git("rev-list", "-1", "--fixed-strings", "--grep="+trailer(k.Reason), k.After+"..HEAD", "--")
		return err != nil || carrier != ""
	})
}

func (l *Loop) keepReason(r Reason) error {
	head, err := l.Repo.Resolve("HEAD")
	if err != nil {
		return err
	}
	data, err := json.Marshal(append(l.keptReasons(), keptReason{r, l.Branch(), head.ID}))
	if err := errors.Join(err, store.Replace(l.reasonsFile(), data)); err != nil {
		return err
	}
	hook, _ := l.Git("rev-parse", "--path-format=absolute", "--git-path", "hooks/commit-msg")
	if text, _ := os.ReadFile(hook); strings.Contains(string(text), "guard hook commit-msg") {
		l.Say("The next commit on this branch will carry the reason.")
	} else {
		l.Say("The next guard tcr on this branch will carry the reason. Or run: %s", Shell("git", "commit", "--trailer", trailer(r)))
	}
	return nil
}

// Explain returns a commit's message with a trailer for each reason that waits for it, and for the one given, if any.
func (l *Loop) Explain(message string, given Reason) (string, error) {
	var trailers []string
	for _, k := range append(l.keptReasons(), keptReason{Reason: given, Branch: l.Branch()}) {
		if k.Reason != "" && k.Branch == l.Branch() {
			trailers = append(trailers, "--trailer="+trailer(k.Reason))
		}
	}
	if len(trailers) == 0 {
		return message, nil
	}
	cmd := l.Repo.Command(append([]string{"interpret-trailers", "--no-divider", "--if-exists=addIfDifferent", "--if-missing=add"}, trailers...)...)
	cmd.Stdin = strings.NewReader(strings.TrimSuffix(message, "\n") + "\n")
	message, err := git.Output(cmd)
	return message + "\n", err
}
