package formats

import (
	"sync"
	"sync/atomic"
)

// group is a sync.WaitGroup that hands a goroutine's panic to the one that
// waits, so that a hook or a server can recover from it.
type group struct {
	running  sync.WaitGroup
	panicked atomic.Pointer[any]
}

func (g *group) Go(work func()) {
	g.running.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				g.panicked.Store(&cause)
			}
		}()
		work()
	})
}

func (g *group) Wait() {
	g.running.Wait()
	if cause := g.panicked.Swap(nil); cause != nil {
		panic(*cause)
	}
}
