package critic

import (
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	batchSize = 128
	// helperShare is the work that repays moving some of it to another core's cache.
	helperShare = 4 * batchSize
)

// InParallel calls do for each index below n, on every core when n is large.
// A panic in do surfaces in the caller, where a hook can recover and fail open.
func InParallel(n int, do func(i int)) {
	var (
		next     atomic.Int64
		workers  sync.WaitGroup
		panicked atomic.Pointer[any]
	)
	work := func() {
		for {
			end := int(next.Add(batchSize))
			if end-batchSize >= n {
				return
			}
			for i := end - batchSize; i < min(end, n); i++ {
				do(i)
			}
		}
	}
	for range min(runtime.GOMAXPROCS(0)-1, n/helperShare) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(&cause)
				}
			}()
			work()
		})
	}
	work()
	workers.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}
