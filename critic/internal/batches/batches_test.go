package batches

import (
	"slices"
	"testing"
)

func TestEachItemIsWorkedOnce(t *testing.T) {
	for _, count := range []int{0, 1, shortList, shortList + 1, shortList + size, 10*shortList - 1} {
		times := make([]int, count)
		Each(count, func(from, to int) {
			for i := from; i < to; i++ {
				times[i]++
			}
		})
		if at := slices.IndexFunc(times, func(n int) bool { return n != 1 }); at >= 0 {
			t.Errorf("of %d items, number %d was worked on %d times", count, at, times[at])
		}
	}
}
