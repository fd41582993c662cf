package store

import (
	"context"
	"strings"
)

// Progress is what came of sending a gap out.
type Progress struct {
	// Result is the last that a worker sent, without its content. Delivery is the webhook of the latest attempt. Either may be nil.
	Result   *Part
	Delivery *Delivery
}

// ProgressOf returns the progress of a page of gaps, by id. It leaves out those that are closed or were never sent.
func (q Queries) ProgressOf(ctx context.Context, gaps []*Gap) (map[string]Progress, error) {
	var ids, runs []any
	attempts, progress := map[string]int{}, map[string]Progress{}
	for _, gap := range gaps {
		if gap.IsOpen() && gap.Attempt > 0 {
			ids, runs, attempts[gap.ID] = append(ids, gap.ID), append(runs, gap.RunSeq), gap.Attempt
		}
	}
	if len(ids) == 0 {
		return progress, nil
	}
	var w where
	oneOf := " IN (?" + strings.Repeat(", ?", len(ids)-1) + ")"
	w.add("gap_id <> '' AND gap_id"+oneOf, ids...)
	w.add("run_seq"+oneOf, runs...)
	results, err := all(ctx, q.db, (*Part).head, `SELECT `+partHead+` FROM parts`+w.String()+` ORDER BY revision`, replanned(q.db, w.args)...)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		progress[result.GapID] = Progress{Result: result}
	}
	deliveries, err := all(ctx, q.db, (*Delivery).fields, selectDeliveries+w.String(), replanned(q.db, w.args)...)
	for _, delivery := range deliveries {
		if delivery.Attempt == attempts[delivery.GapID] {
			progress[delivery.GapID] = Progress{progress[delivery.GapID].Result, delivery}
		}
	}
	return progress, err
}
