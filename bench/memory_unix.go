//go:build unix

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
)

// forgetPeakMemory lowers bench's own peak to what it needs now. On Linux a child
// inherits that figure, so a large generated file would show in every later row.
func forgetPeakMemory() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // Only Linux has it, or needs it.
}

func peakMemory(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // It has 32 bits on some platforms.
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
