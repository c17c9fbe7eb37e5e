package lab

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// processes reads /proc, since a container may have no ps.
func processes(except map[int]bool) (table []process) {
	entries, _ := os.ReadDir("/proc") // Without it, only the limit on time holds.
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil || except[id] {
			continue
		}
		fields := readStat("/proc/" + entry.Name() + "/stat")
		if len(fields) < 22 {
			continue
		}
		field := func(n int) int { // as proc(5) numbers them
			value, _ := strconv.Atoi(string(fields[n-3]))
			return value
		}
		const tick = 10 * time.Millisecond
		table = append(table, process{id, field(4), field(5), time.Duration(field(14)+field(15)) * tick, int64(field(24)) * int64(os.Getpagesize())})
	}
	return table
}

// isRunnable reports whether any thread of a process runs, or waits to.
func isRunnable(id int) bool {
	threads, _ := filepath.Glob("/proc/" + strconv.Itoa(id) + "/task/*/stat") // The pattern is valid.
	return slices.ContainsFunc(threads, func(name string) bool {
		fields := readStat(name)
		return len(fields) > 0 && string(fields[0]) == "R"
	})
}

// readStat returns the fields after the command's name, or none if the process has ended.
func readStat(name string) [][]byte {
	stat, _ := os.ReadFile(name)
	return bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
}
