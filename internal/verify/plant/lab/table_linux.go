package lab

import (
	"bytes"
	"os"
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
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // It may have ended.
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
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
