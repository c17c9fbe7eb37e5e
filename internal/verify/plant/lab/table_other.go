//go:build unix && !linux

package lab

import (
	"fmt"
	"os/exec"
	"strings"
)

// processes asks ps, which gives CPU time in no one format, so that is left out.
func processes(except map[int]bool) (table []process) {
	out, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss=").Output() // Without it, only the limit on time holds.
	for line := range strings.Lines(string(out)) {
		var p process
		if _, err := fmt.Sscan(line, &p.id, &p.parent, &p.group, &p.memory); err == nil && !except[p.id] {
			p.memory <<= 10
			table = append(table, p)
		}
	}
	return table
}

// isRunnable is false, so that the limit on time ends a program that spins.
func isRunnable(int) bool { return false }
