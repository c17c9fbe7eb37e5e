//go:build !unix

package main

import "os"

// peakMemory is not reported for a process that has ended.
func peakMemory(*os.ProcessState) int64 { return 0 }

func forgetPeakMemory() {}
