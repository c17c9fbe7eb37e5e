package lab

import (
	"os/exec"
	"time"
)

// glance is how often a running program is looked at. Most end before the first look.
const glance = 50 * time.Millisecond

// grace is the least time after which a program is taken to hang.
const grace = 3 * time.Second

// exceeds reports whether u is more than a busy machine can explain.
func (u Usage) exceeds(usual Usage) bool {
	return u.CPU > 4*usual.CPU+2*glance || u.Memory > 2*usual.Memory+512<<20 || u.Processes > 2*usual.Processes+32
}

func (u Usage) isLate(usual Usage) bool { return u.Wall > 4*usual.Wall+grace }

// Waiting returns the usual usage of a program that may use anything, but not be idle after about limit.
func Waiting(limit time.Duration) *Usage {
	return &Usage{Wall: (limit - grace) / 4, CPU: 24 * time.Hour, Memory: 1 << 50, Processes: 1 << 20}
}

// contain runs cmd, ends it if it uses far more than usual, and leaves none of its children running.
// It calls yield when cmd is idle past its usual time, so that another can use the core during the grace.
func contain(cmd *exec.Cmd, usual *Usage, yield func()) (peak Usage, contained bool, err error) {
	// Buggy code gets no time to tidy up.
	cmd.Cancel = func() error { return cmd.Process.Kill() }
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return Usage{}, false, err
	}
	started, exited := time.Now(), make(chan struct{})
	children := newFamily(cmd.Process)
	defer children.end()
	go func() {
		_ = cmd.Wait() // The caller reads cmd.ProcessState.
		close(exited)
	}()
	ticker := time.NewTicker(glance)
	defer ticker.Stop()
	for {
		select {
		case <-exited:
			peak.Wall, peak.CPU = time.Since(started), max(peak.CPU, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
			return peak, contained, nil
		case <-ticker.C:
			now := children.usage()
			peak = Usage{time.Since(started), max(peak.CPU, now.CPU), max(peak.Memory, now.Memory), max(peak.Processes, now.Processes)}
			// A program that is waiting for a core does not hang, and the limit on CPU time will end it if it spins.
			isIdle := usual != nil && peak.Wall > 2*usual.Wall && !children.wantsCore()
			if isIdle {
				yield()
			}
			hangs := isIdle && peak.isLate(*usual)
			if usesTooMuch := usual != nil && peak.exceeds(*usual); hangs || usesTooMuch {
				contained = true
				children.end()
			}
		}
	}
}
