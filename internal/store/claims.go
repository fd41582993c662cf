package store

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// Claim asks for gaps to work on. An empty filter matches all.
type Claim struct {
	RunID    string          `json:"run_id"`
	Pipeline string          `json:"pipeline"`
	Category critic.Category `json:"category"`
	Limit    int             `json:"limit"`
	// Lease defaults to each gap's own.
	Lease  Duration `json:"lease"`
	Worker string   `json:"worker"`
}

// Lease is a worker's hold on a gap.
type Lease struct {
	LeaseID   string    `json:"lease_id"`
	ExpiresAt time.Time `json:"lease_expires_at"`
}

// ClaimedGap is a gap and the hold on it.
type ClaimedGap struct {
	Dispatch
	Lease
}

// Claim leases the gaps that have waited longest. It takes no run's lock and waits for none.
// A gap that is claimed for the first time gets the run's present revision, because its worker starts only now.
func (s *Store) Claim(ctx context.Context, project string, claim Claim) ([]ClaimedGap, error) {
	w := GapFilter{RunID: claim.RunID, Pipeline: claim.Pipeline, Category: claim.Category}.where(project)
	claimable, order := "claimable_at", "claimable_at"
	if claim.RunID != "" {
		// The "+ 0" keeps the planner off the index on claimable_at, so that it uses the run's own index.
		claimable, order = "claimable_at + 0", "seq"
	}
	w.add(claimable+" <= ?", Now().UnixMicro())
	query := `WITH picked AS MATERIALIZED (SELECT seq FROM gaps` + w.String() + `
			ORDER BY ` + order + ` LIMIT ` + strconv.Itoa(claim.Limit) + s.skipLocked + `)
		UPDATE gaps SET claimable_at = ` + leaseEnd(&w, claim.Lease) + `,
		lease_id = ` + w.arg(NewID("lease")) + `, worker = ` + w.arg(claim.Worker) + `,
		revision = CASE WHEN lease_id = '' THEN (SELECT revision FROM runs WHERE runs.seq = run_seq) ELSE revision END
		WHERE seq IN (SELECT seq FROM picked) RETURNING seq, ` + gapColumns
	if claim.RunID == "" && (claim.Pipeline != "" || claim.Category != "") {
		w.args = replanned(s.db, w.args)
	}
	// Cancelling now could lease gaps that the caller never receives.
	gaps, err := all(context.WithoutCancel(ctx), s.writers, (*Gap).fields, query, w.args...)
	slices.SortFunc(gaps, func(a, b *Gap) int { return cmp.Compare(a.Seq, b.Seq) })
	claimed := make([]ClaimedGap, len(gaps))
	for i, gap := range gaps {
		claimed[i] = ClaimedGap{gap.WithTraceparent(), Lease{gap.LeaseID, gap.ClaimableAt}}
	}
	return claimed, err
}

// leaseEnd is the SQL for now plus span or, if span is 0, plus the gap's own lease.
func leaseEnd(w *where, span Duration) string {
	if span == 0 {
		return "lease / 1000 + " + w.arg(Now().UnixMicro())
	}
	return w.arg(Now().Add(time.Duration(span)).UnixMicro())
}

// RenewLease makes a lease end span from now, or the gap's own lease from now if
// span is nil. It returns ErrNotFound where the lease is no longer the gap's.
func (s *Store) RenewLease(ctx context.Context, project, gapID, leaseID string, span *Duration) (*Lease, error) {
	var w where
	w.add("id = ? AND project || '' = ? AND lease_id = ? AND claimable_at IS NOT NULL", gapID, project, leaseID)
	var set string
	switch {
	case span == nil:
		set = leaseEnd(&w, 0)
	case *span == 0:
		set = w.arg(Now().UnixMicro())
		defer s.changes.publish(ClaimsTopic(project))
	default:
		set = leaseEnd(&w, *span)
	}
	return one(ctx, s.writers, func(l *Lease) []any { return []any{&l.LeaseID, micros{&l.ExpiresAt}} },
		`UPDATE gaps SET claimable_at = `+set+w.String()+` RETURNING lease_id, claimable_at`, w.args...)
}

// OfferForClaims moves a delivery's gap to the claim route, if that attempt is still out.
func (s *Store) OfferForClaims(ctx context.Context, delivery *Delivery) error {
	defer s.changes.publish(ClaimsTopic(delivery.Project))
	return exec(ctx, s.writers, `UPDATE gaps SET route = 'claim', claimable_at = $1
		WHERE id = $2 AND attempt = $3 AND state = 'dispatched' AND route = 'webhook'`, Now().UnixMicro(), delivery.GapID, delivery.Attempt)
}
