package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// headroom is how far the heap may always grow between collections. Most runs
// end within it, and never collect; a large heap doubles, as usual.
var headroom atomic.Uint64

func tuneCollector() {
	if headroom.Store(32 << 20); os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// collectLess trades some memory for time, in a long run that keeps little.
func collectLess() { headroom.Store(128 << 20) }

// pace sets the collector for this much live heap, and again after each collection.
func pace(live uint64) {
	const smallestHeap = 4 << 20 // the runtime's own, which it scales by the percentage too
	debug.SetGCPercent(int(max(100, 100*headroom.Load()/max(live, smallestHeap))))
	runtime.AddCleanup(new(*int), func(name string) {
		sample := []metrics.Sample{{Name: name}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, "/gc/heap/live:bytes")
}
