// Package batches shares a long list among the cores.
package batches

import "github.com/sourcegraph/conc/iter"

const (
	size = 64
	// shortList is too few items to repay the start of other goroutines, whose stacks must grow again.
	shortList = 8 * size
)

// Each calls work with ranges that together cover count items.
func Each(count int, work func(from, to int)) {
	if count <= shortList {
		work(0, count)
		return
	}
	iter.ForEachIdx(make([]struct{}, (count+size-1)/size), func(i int, _ *struct{}) { work(i*size, min(count, (i+1)*size)) })
}
