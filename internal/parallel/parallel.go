// Package parallel spreads work that cannot fail over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work for each number below n. A few goroutines share the numbers, since each must grow a deep stack.
func For(n int, work func(i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	worker := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		wg.Go(worker)
	}
	worker()
	wg.Wait()
}
