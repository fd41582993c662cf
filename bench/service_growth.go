package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func bigRunsRow(ctx context.Context, b *bench) ([]result, error) {
	memory, err := b.peakWithDeclared(ctx, 2<<20)
	if err != nil {
		return nil, err
	}
	few, fewBytes, err := b.closeOneByOne(ctx, 25)
	if err != nil {
		return nil, err
	}
	many, manyBytes, err := b.closeOneByOne(ctx, 250)
	return []result{
		{what: "peak memory, 2 MB of declared stages", unit: "MB", ours: memory, theirs: 200, peer: "the limit", floor: 1},
		{what: "processor time a gap, 250 closed one by one", unit: "ms", ours: many, theirs: few, peer: "at 25", goal: 2},
		{what: "stored a gap, 250 closed one by one", unit: "kB", ours: manyBytes, theirs: fewBytes, peer: "at 25", floor: 1.5},
	}, err
}

func declaring(stages int) []byte {
	names := make([]string, stages)
	for i := range names {
		names[i] = fmt.Sprintf(`"s%06d"`, i)
	}
	return []byte(`{"id":"big","declared":{"capabilities":[` + strings.Join(names, ",") + `]}}`)
}

// peakWithDeclared is the server's peak in MB, after a record of that many bytes whose stages never ran.
func (b *bench) peakWithDeclared(ctx context.Context, size int) (float64, error) {
	err := b.withService(ctx, "", filepath.Join(b.scratch, "declared"), func(s service) error {
		_, err := s.call(ctx, "POST", "/v1/runs?wait=5m", declaring(size/len(`"s000000",`)), `"status":"incomplete"`)
		return err
	})
	if err != nil {
		return 0, err
	}
	return peakMemory(b.lastServer), nil
}

// closeOneByOne adds each missing stage and waits for its pass. It returns what a gap took of the server's processor and file.
func (b *bench) closeOneByOne(ctx context.Context, gaps int) (ms, kB float64, err error) {
	dir := filepath.Join(b.scratch, fmt.Sprint("one-by-one-", gaps))
	size := func() float64 {
		info, _ := os.Stat(filepath.Join(dir, "lacuna.db")) // The server has just used it.
		return float64(info.Size())
	}
	// The first start makes the tables, and the second shows what a start costs.
	for range 2 {
		if err := b.withService(ctx, "", dir, func(service) error { return nil }); err != nil {
			return 0, 0, err
		}
	}
	spent := func() float64 { return (b.lastServer.UserTime() + b.lastServer.SystemTime()).Seconds() * 1000 }
	empty, idle := size(), spent()
	err = b.withService(ctx, "", dir, func(s service) error {
		_, err := s.call(ctx, "POST", "/v1/runs?wait=1m", declaring(gaps), `"status":"incomplete"`)
		for i := 0; i < gaps && err == nil; i++ {
			_, err = s.call(ctx, "POST", "/v1/runs/big/stages?wait=1m", fmt.Appendf(nil, `{"stages":[{"name":"s%06d"}]}`, i), `complete"`)
		}
		return err
	})
	return (spent() - idle) / float64(gaps), (size() - empty) / 1000 / float64(gaps), err
}
