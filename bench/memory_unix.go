//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMemory is never below bench's own peak on Linux, where a child inherits
// that figure. This is why the inputs are streamed and the output is dropped.
func peakMemory(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // It has 32 bits on some platforms.
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
