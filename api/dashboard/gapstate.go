package dashboard

import (
	"fmt"
	"time"

	"github.com/lacuna-critic/lacuna/internal/store"
)

// gapRow is a gap with what came of sending it out.
type gapRow struct {
	*store.Gap
	store.Progress
}

func (d *Dashboard) gapRows(v *visit, gaps ...*store.Gap) ([]gapRow, error) {
	progress, err := d.store.ProgressOf(v.ctx, gaps)
	rows := make([]gapRow, len(gaps))
	for i, gap := range gaps {
		rows[i] = gapRow{gap, progress[gap.ID]}
	}
	return rows, err
}

// Standing says where the gap is in the loop.
func (g gapRow) Standing() string {
	switch {
	case g.State == store.GapDispatched && g.Attempt > 1:
		return fmt.Sprintf("%s, attempt %d", g.whereItIs(), g.Attempt)
	case g.State == store.GapDispatched:
		return g.whereItIs()
	case g.State == store.GapReported:
		return "Result awaits review"
	case g.State == store.GapQueued && len(g.Needs) > 0:
		return "Waits for " + plural(len(g.Needs), "other gap")
	case g.State == store.GapQueued && g.Attempt > 0:
		return "Still open after " + plural(g.Attempt, "attempt")
	case g.State == store.GapQueued:
		return "Not dispatched"
	case g.State == store.GapProvisional:
		return "Provisional: a stage is running"
	case g.State == store.GapNoted:
		return "Noted by a hook"
	case g.Waiver != nil:
		return "Waived by " + g.Waiver.By
	default:
		return fmt.Sprint("Closed in pass ", g.ClosedPass)
	}
}

// whereItIs is the standing of a gap that is out.
func (g gapRow) whereItIs() string {
	switch delivery := g.Delivery; {
	case g.LeaseID != "" && time.Now().Before(g.ClaimableAt):
		return "Claimed by " + g.Worker
	case g.LeaseID != "":
		return "The lease of " + g.Worker + " ended; waiting for a worker"
	case delivery == nil:
		return "Waiting for a worker"
	case delivery.State == store.DeliveryDelivered:
		return "Delivered by webhook"
	case delivery.State != store.DeliveryPending:
		return "The webhook did not get through; waiting for a worker"
	case len(delivery.Tries) == 0:
		return "Being sent by webhook"
	case delivery.Tries[len(delivery.Tries)-1].Status == 0:
		return "The webhook gets no answer"
	default:
		return fmt.Sprint("The webhook fails with HTTP ", delivery.Tries[len(delivery.Tries)-1].Status)
	}
}
