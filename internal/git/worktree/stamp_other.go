//go:build !unix

package worktree

import "os"

func stampOf(name string) stamp {
	info, err := os.Lstat(name)
	if err != nil {
		return stamp{}
	}
	return stamp{written: info.ModTime().UnixNano(), size: info.Size()}
}
