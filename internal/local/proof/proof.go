// Package proof remembers which trees passed their tests in this checkout.
//
// A proof is a file that anyone can write. It prevents mistakes; CI is the authority.
package proof

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/testguard/testguard/internal/local/store"
)

// Mode says how much of a tree was tested.
type Mode string

// The modes.
const (
	Affected Mode = "affected" // what differs from Base can reach
	Full     Mode = "full"     // every package, without the test cache
	Deposit  Mode = "e2e"      // the end-to-end test that the tree adds, which says nothing of the rest
)

// A Proof records one green run.
type Proof struct {
	Tree      string    `json:"tree"`
	Base      string    `json:"base,omitempty"`
	Mode      Mode      `json:"mode"`
	Command   []string  `json:"command"`
	Toolchain string    `json:"toolchain"` // Go's version, the platform and GOFLAGS
	Time      time.Time `json:"time"`
	// Ignored lists the generated and declared files that the tests used and the tree lacks.
	Ignored []string `json:"ignored,omitempty"`
}

// Fresh reports whether p is at most maxAge old. Zero means no limit, but a time in the future never counts.
func (p Proof) Fresh(now time.Time, maxAge time.Duration) bool {
	age := now.Sub(p.Time)
	return age >= 0 && (maxAge == 0 || age <= maxAge)
}

// A Log is the path of a file with one proof on each line, the newest first.
type Log string

// In returns the log of the checkout with this git folder.
func In(gitDir string) Log { return Log(filepath.Join(gitDir, "guard", "proofs.jsonl")) }

// Everywhere returns the log of each checkout of a clone.
func Everywhere(commonDir string) []Log {
	logs := []Log{In(commonDir)}
	others, _ := os.ReadDir(filepath.Join(commonDir, "worktrees")) // most clones have none
	for _, other := range others {
		logs = append(logs, In(filepath.Join(commonDir, "worktrees", other.Name())))
	}
	return logs
}

// All returns the proofs. What cannot be read proves nothing.
func (l Log) All() []Proof {
	data, _ := os.ReadFile(string(l))
	var proofs []Proof
	for line := range bytes.Lines(data) {
		if p := (Proof{}); json.Unmarshal(line, &p) == nil {
			proofs = append(proofs, p)
		}
	}
	return proofs
}

// Add records p, and lets the oldest proofs go.
func (l Log) Add(p Proof) error {
	const kept = 100
	proofs := append([]Proof{p}, l.All()...)
	return l.write(proofs[:min(len(proofs), kept)])
}

// Revoke forgets that tree ever passed.
func (l Log) Revoke(tree string) error {
	all := l.All()
	if kept := slices.DeleteFunc(all, func(p Proof) bool { return p.Tree == tree }); len(kept) < len(all) {
		return l.write(kept)
	}
	return nil
}

func (l Log) write(proofs []Proof) error {
	var data bytes.Buffer
	for _, p := range proofs {
		if err := json.NewEncoder(&data).Encode(p); err != nil {
			return err
		}
	}
	return store.Replace(string(l), data.Bytes())
}
