//go:build unix

package gotool

import (
	"os/exec"
	"syscall"
	"time"
)

// cancelChildren signals the whole process group, since go test does not pass
// a signal on to the tests. The interrupt lets it remove its temporary files.
func cancelChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		group := -cmd.Process.Pid
		_ = syscall.Kill(group, syscall.SIGINT)
		for range 100 {
			if syscall.Kill(group, 0) != nil {
				return nil
			}
			time.Sleep(10 * time.Millisecond)
		}
		return syscall.Kill(group, syscall.SIGKILL)
	}
}
