//go:build unix

package worktree

import "golang.org/x/sys/unix"

// stampOf takes the time of the last change to the inode, which no program can set back.
func stampOf(name string) stamp {
	var info unix.Stat_t
	if unix.Lstat(name, &info) != nil {
		return stamp{}
	}
	return stamp{info.Ctim.Nano(), info.Size, info.Ino}
}
