package hook

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/store"
)

// An event is what Claude Code gives a hook.
type event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Dir     string `json:"cwd"`
	Resumed bool   `json:"stop_hook_active"` // a Stop hook has already sent the agent back
}

// Claude answers one Claude Code event from in. It returns what to hand back
// to the agent, if anything. What the user should see goes to out.
func Claude(ctx context.Context, in io.Reader, out io.Writer) (feedback string, err error) {
	e := event{Name: "Stop"}
	if err := json.NewDecoder(in).Decode(&e); err != nil {
		return "", fmt.Errorf("expected a Claude Code hook event as JSON on standard input: %w", err)
	}
	if !slices.Contains([]string{"UserPromptSubmit", "Stop", "SubagentStop"}, e.Name) {
		return "", nil
	}
	l, err := local.Open(ctx, e.Dir, io.Discard)
	if err != nil {
		return "", err
	}
	defer l.Close()
	name := filepath.Join(l.GitDir, "guard", "turns", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(e.Session))))
	t := turn{Accepted: l.Accepted()}
	if data, err := os.ReadFile(name); err == nil {
		_ = json.Unmarshal(data, &t) // without it, only the comparison with the turn's start is lost
	}

	if e.Name == "UserPromptSubmit" {
		forgetOld(filepath.Dir(name))
		err = t.begin(l)
	} else {
		feedback, err = t.stop(ctx, l, e.Resumed, out)
	}
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(t)
	if err != nil {
		return "", err
	}
	return feedback, store.Replace(name, data)
}

func forgetOld(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 14*24*time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // only tidiness
		}
	}
}
