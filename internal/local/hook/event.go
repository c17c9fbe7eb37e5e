package hook

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/testguard/testguard/internal/local"
	"github.com/testguard/testguard/internal/local/store"
)

// An event is what an agent gives a hook, with the fields of every agent.
type event struct {
	Name    string  `json:"hook_event_name"`
	Session string  `json:"session_id"`
	Dir     string  `json:"cwd"`
	Prompt  *string `json:"prompt"`
	Resumed bool    `json:"stop_hook_active"` // a hook has already sent the agent back

	// Copilot's
	CamelSession string          `json:"sessionId"`
	StopReason   string          `json:"stop_reason"`
	Time         json.RawMessage `json:"timestamp"`

	// Cursor's
	Conversation string   `json:"conversation_id"`
	Roots        []string `json:"workspace_roots"`
	Loops        int      `json:"loop_count"`
	Status       string   `json:"status"`
}

// Copilot's events have no name, so a prompt tells the two apart.
func (e event) starts() bool {
	return e.Name == "" && e.Prompt != nil || slices.ContainsFunc(Agents, func(a Agent) bool { return a.Start == e.Name })
}

func (e event) ends() bool {
	return e.Name == "" || strings.EqualFold(e.Name, "SubagentStop") || slices.ContainsFunc(Agents, func(a Agent) bool { return a.End == e.Name })
}

// isOver reports whether the agent must not be sent back: it has been, or the user stopped it.
func (e event) isOver() bool {
	return e.Resumed || e.Loops > 0 || e.Status == "aborted" || e.Status == "error"
}

// dir returns where the agent works. Of a workspace's several roots, the hook's own is the one that it runs in.
func (e event) dir() string {
	if e.Dir == "" && len(e.Roots) == 1 && filepath.IsAbs(e.Roots[0]) {
		return e.Roots[0]
	}
	return e.Dir
}

// sender returns the agent that sent e to a's hook.
func (e event) sender(a Agent) Agent {
	if i := slices.IndexFunc(Agents, func(other Agent) bool { return other.sent != nil && other.sent(e) }); i >= 0 && a.Name == "claude" {
		return Agents[i]
	}
	return a
}

// Answer reads one event from in, and answers it.
func (a Agent) Answer(ctx context.Context, in io.Reader) (Answer, error) {
	var e event
	if err := json.NewDecoder(in).Decode(&e); err != nil {
		return Answer{}, fmt.Errorf("expected a %s hook event as JSON on standard input: %w", a.Title, err)
	}
	sender := e.sender(a)
	if !e.starts() && !e.ends() {
		return Answer{}, fmt.Errorf("%s has no use for the event %q: run it at %s and %s", a.Command(), e.Name, sender.Start, sender.End)
	}
	l, err := local.Open(ctx, e.dir(), io.Discard)
	if err != nil {
		return Answer{}, err
	}
	defer l.Close()
	session := sha256.Sum256([]byte(cmp.Or(e.Conversation, e.Session, e.CamelSession)))
	name := filepath.Join(l.GitDir, "guard", "turns", fmt.Sprintf("%.8x.json", session))
	t := turn{Accepted: l.Accepted()}
	if data, err := os.ReadFile(name); err == nil {
		_ = json.Unmarshal(data, &t) // without it, only the comparison with the turn's start is lost
	}

	answer := sender.proceed
	switch {
	case !e.starts():
		answer, err = t.end(ctx, l, e, a.Name, sender)
	case e.Prompt == nil || !strings.Contains(*e.Prompt, demand): // Some agents take guard's feedback as a new prompt, but the turn goes on.
		forgetOld(filepath.Dir(name))
		err = t.begin(l)
	}
	if err != nil {
		return Answer{}, err
	}
	data, err := json.Marshal(t)
	if err != nil {
		return Answer{}, err
	}
	return answer, store.Replace(name, data)
}

func forgetOld(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 14*24*time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // only tidiness
		}
	}
}
