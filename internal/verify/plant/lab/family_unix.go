//go:build unix

package lab

import (
	"os"
	"syscall"
	"time"
)

// A process is one line of the system's table.
type process struct {
	id, parent, group int
	cpu               time.Duration
	memory            int64
}

// A family is a process that leads a group, with the groups that its descendants have started.
type family struct {
	groups    map[int]bool
	strangers map[int]bool // the processes that need no second look; nil before the first
}

func newFamily(p *os.Process) *family { return &family{groups: map[int]bool{p.Pid: true}} }

// usage also brings the groups up to date.
func (f *family) usage() (u Usage) {
	table, members, groups := processes(f.strangers), map[int]bool{}, map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			if !members[p.id] && (f.groups[p.group] || members[p.parent]) {
				members[p.id], grew = true, true
				// A process may join a group that is not the family's to end.
				groups[p.group] = groups[p.group] || f.groups[p.group] || p.group == p.id
				u = Usage{CPU: u.CPU + p.cpu, Memory: u.Memory + p.memory, Processes: u.Processes + 1}
			}
		}
	}
	if len(table)+len(f.strangers) > 0 {
		f.groups = groups // The number of a group that has ended may be given to a stranger.
	}
	if f.strangers == nil {
		f.strangers = map[int]bool{}
	}
	for _, p := range table {
		f.strangers[p.id] = !members[p.id]
	}
	return u
}

func (f *family) wantsCore() bool {
	for id, isStranger := range f.strangers {
		if !isStranger && isRunnable(id) {
			return true
		}
	}
	return false
}

// end stops the groups before it kills them, so that none starts another meanwhile.
func (f *family) end() {
	if f.strangers != nil {
		f.signal(syscall.SIGSTOP)
		f.usage()
	}
	f.signal(syscall.SIGKILL)
}

func (f *family) signal(s syscall.Signal) {
	for group, own := range f.groups {
		if own {
			_ = syscall.Kill(-group, s) // It fails when none is left.
		}
	}
}
