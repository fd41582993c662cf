package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// tracking is the difference between the gaps that a run had and those of a new verdict.
type tracking struct {
	pass    store.Pass
	verdict *critic.Verdict
	// open is in the verdict's order.
	open []*store.Gap
	// shrank is set where a gap that is still open lacks fewer things than it did.
	shrank bool
	// after is the Round for gaps that open in this pass: the latest round that has had a result since the last pass.
	after int

	gaps     []*store.Gap
	changed  map[*store.Gap]bool
	vanished []*store.Gap
}

// track starts the run's next pass. It opens the verdict's new gaps, in the state given by fresh, and closes
// the gaps that the verdict no longer has.
func track(
	run *store.Run, had []*store.Gap, verdict critic.Verdict, excuses []*store.Excuse, fresh store.GapState, now time.Time,
) *tracking {
	run.Pass++
	// Work on copies, since the change may be applied again with the same gaps and verdict.
	known := make([]*store.Gap, len(had))
	for i, gap := range had {
		known[i] = new(*gap)
	}
	verdict.Gaps = slices.Clip(verdict.Gaps)
	t := &tracking{verdict: &verdict, gaps: known, changed: map[*store.Gap]bool{}, pass: store.Pass{
		Pass: run.Pass, Revision: run.Revision, Opened: []string{}, Closed: []string{}, Dispatched: []string{},
		Checked: verdict.Checked, Critics: verdict.Critics, Usage: verdict.Usage, At: now,
	}}
	absent := make(map[string]*store.Gap, len(known))
	for _, gap := range known {
		absent[gap.ID] = gap
		if gap.State == store.GapReported {
			t.after = max(t.after, gap.Round)
			gap.State, t.changed[gap] = store.GapQueued, true
		}
	}
	t.after = cmp.Or(t.after, run.Round)
	for _, found := range verdict.Gaps {
		gap := absent[found.ID]
		delete(absent, found.ID)
		if gap == nil {
			gap = &store.Gap{Project: run.Project, State: store.GapProvisional, OpenedAt: now}
			// If the last pass had more gaps than it could list, this may be one of them, which has not used a round.
			if gap.RunID, gap.Revision = run.ID, run.Revision; run.Loop.Unlisted == 0 {
				gap.Round = t.after
			}
			t.gaps = append(t.gaps, gap)
		}
		t.keepOpen(gap, found, run.Pipeline, fresh)
	}
	for _, gap := range known {
		if absent[gap.ID] != nil && gap.ClosedPass == 0 {
			t.close(gap, excuses)
		}
	}
	run.OpenGaps, run.Checked, run.Loop.Unlisted = len(t.open)+verdict.MoreGaps, verdict.Checked, verdict.MoreGaps
	run.Loop.FailedStages, run.ExcusedRules = len(verdict.Failed), excusedRules(&verdict, t.gaps)
	return t
}

func (t *tracking) keepOpen(gap *store.Gap, found critic.Gap, pipeline string, fresh store.GapState) {
	t.open = append(t.open, gap)
	if !reflect.DeepEqual(gap.Gap, found) || gap.Pipeline != pipeline {
		t.shrank = t.shrank || len(found.Absences) < len(gap.Absences)
		gap.NewAbsences = gap.Fingerprint != found.Fingerprint || gap.ID == ""
		gap.Gap, gap.Pipeline, t.changed[gap] = found, pipeline, true
	}
	switch {
	case gap.State == store.GapProvisional && fresh != store.GapProvisional:
		gap.State, gap.OpenedPass = fresh, t.pass.Pass
	case !gap.IsOpen():
		// It was open before, so a running stage does not make it provisional.
		if gap.State = fresh; fresh == store.GapProvisional {
			gap.State = store.GapQueued
		}
		gap.Round, gap.ClosedPass, gap.ClosedAt, gap.Waiver = t.after, 0, time.Time{}, nil
	default:
		return
	}
	t.pass.Opened, t.changed[gap] = append(t.pass.Opened, gap.ID), true
}

// close deals with a gap that the verdict does not have.
func (t *tracking) close(gap *store.Gap, excuses []*store.Excuse) {
	switch {
	case gap.State == store.GapProvisional:
		t.vanished = append(t.vanished, gap)
		return
	case gap.State == store.GapWaived:
	case t.verdict.Status == critic.StatusError:
		// A pass that failed is no evidence that anything was done.
		t.verdict.Gaps, t.open = append(t.verdict.Gaps, gap.Gap), append(t.open, gap)
		return
	default:
		gap.State, gap.ClosedAt = store.GapClosed, t.pass.At
		if waiver := standingWaiver(gap, excuses); waiver != nil {
			gap.State, gap.Waiver = store.GapWaived, waiver
		}
	}
	gap.ClosedPass, gap.ClaimableAt = t.pass.Pass, time.Time{}
	t.pass.Closed, t.changed[gap] = append(t.pass.Closed, gap.ID), true
}

// standingWaiver returns an excuse for the gap, if there is one for all that it lacks.
func standingWaiver(gap *store.Gap, excuses []*store.Excuse) (waiver *store.Waiver) {
	for _, absence := range gap.Missing() {
		i := slices.IndexFunc(excuses, func(e *store.Excuse) bool {
			return e.Fingerprint == gap.Fingerprint || strings.Contains(e.Fingerprint, absence.Fingerprint)
		})
		if i < 0 {
			return nil
		}
		waiver = new(excuses[i].Waiver)
		waiver.Covers = gap.Missing()
	}
	return waiver
}

func (t *tracking) dispatched(gaps []*store.Gap) {
	for _, gap := range gaps {
		t.pass.Dispatched, t.changed[gap] = append(t.pass.Dispatched, gap.ID), true
	}
}

// save has c write the gaps that changed, and the pass with its verdict.
func (t *tracking) save(c *change) (err error) {
	t.verdict.Resolved, c.run.Loop.Out = []critic.Gap{}, 0
	for _, gap := range t.gaps {
		if t.changed[gap] {
			c.gaps = append(c.gaps, gap)
		}
		switch gap.State {
		case store.GapClosed:
			t.verdict.Resolved = append(t.verdict.Resolved, gap.Gap)
		case store.GapDispatched:
			c.run.Loop.Out++
		}
	}
	for _, gap := range t.vanished {
		c.alsoWrite(func(ctx context.Context, tx *store.Tx) error { return tx.DeleteGap(ctx, gap) })
	}
	c.pass, t.pass.Status, t.pass.Round, t.pass.OpenGaps = &t.pass, c.run.Status, c.run.Round, c.run.OpenGaps
	t.pass.Verdict, err = json.Marshal(t.verdict)
	return err
}
