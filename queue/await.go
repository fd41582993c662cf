package queue

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// Reviewed is the usual condition for Await; store.Settled is the other.
func Reviewed(status critic.Status) bool { return status != critic.StatusReviewing }

// Await returns a run's verdict once its status meets until, or as it stands when patience ends.
func (l *Loop) Await(ctx, patience context.Context, project, id string, until func(critic.Status) bool) (*store.Verdict, error) {
	watcher := l.store.Watch(store.RunTopic(project, id))
	defer watcher.Close()
	for {
		// A verdict can be large, so until it is wanted only the status is read.
		patient := patience.Err() == nil
		if patient {
			run, err := l.store.Run(ctx, project, id)
			if err != nil {
				return nil, err
			}
			if !until(run.Status) {
				watcher.Wait(patience)
				continue
			}
		}
		verdict, err := l.store.Verdict(ctx, project, id)
		if err != nil || until(verdict.Status) || !patient {
			return verdict, err
		}
	}
}

// AwaitChange is Await for a run that the caller has just changed.
func (l *Loop) AwaitChange(ctx, patience context.Context, run *store.Run, until func(critic.Status) bool) (*store.Verdict, error) {
	if run.Pass == 0 && patience.Err() != nil {
		return run.Verdict(critic.NewVerdict(run.ID, run.Status)), nil //nolint:nilerr // A caller that will not wait is no error.
	}
	if handed := l.handoffs.of(run.Loop.JobID); handed != nil && handed.run == run && patience.Err() == nil {
		// River may take 50 ms to notice the job. If this pass fails, the job tries again and reports why.
		_ = l.passOnce(context.WithoutCancel(ctx), handed)
		if verdict := handed.verdict.Swap(nil); verdict != nil && until(verdict.Status) {
			return verdict, nil
		}
	}
	return l.Await(ctx, patience, run.Project, run.ID, until)
}

// Claimed is the answer to a claim.
type Claimed struct {
	Gaps []store.ClaimedGap `json:"gaps"`
	// RunStatus is set when the claim names a run and gets nothing.
	RunStatus critic.Status `json:"run_status,omitempty"`
}

// Claim leases gaps. Finding none, it waits for some until patience ends or the run that it names settles.
func (l *Loop) Claim(ctx, patience context.Context, project string, claim store.Claim) (*Claimed, error) {
	claim.Limit = cmp.Or(claim.Limit, 10)
	if err := checkClaim(claim); err != nil {
		return nil, err
	}
	topic := store.ClaimsTopic(project)
	if claim.RunID != "" {
		topic = store.RunTopic(project, claim.RunID)
	}
	watcher := l.store.Watch(topic)
	defer watcher.Close()
	for {
		gaps, err := l.store.Claim(ctx, project, claim)
		if err != nil {
			return nil, err
		}
		claimed := &Claimed{Gaps: gaps}
		if len(gaps) == 0 && claim.RunID != "" {
			run, err := l.store.Run(ctx, project, claim.RunID)
			if err != nil {
				return nil, err
			}
			claimed.RunStatus = run.Status
		}
		if len(gaps) > 0 || store.Settled(claimed.RunStatus) || !watcher.Wait(patience) {
			return claimed, nil
		}
	}
}

func checkClaim(claim store.Claim) error {
	switch {
	case claim.Limit < 1 || claim.Limit > 100:
		return refuse(ErrInvalid, "limit must be from 1 to 100")
	case claim.Category != "" && !slices.Contains(critic.Categories, claim.Category):
		return refuse(ErrInvalid, "there is no category %q", claim.Category)
	}
	return cmp.Or(checkNames("run_id", claim.RunID, "pipeline", claim.Pipeline, "worker", claim.Worker), checkLease(claim.Lease))
}

// Renew makes a lease end span from now; nil means the run's own lease, and 0 gives the gap back.
func (l *Loop) Renew(ctx context.Context, project, gapID, leaseID string, span *store.Duration) (*store.Lease, error) {
	if err := cmp.Or(CheckName("lease_id", leaseID), checkLease(*cmp.Or(span, new(store.Duration)))); err != nil {
		return nil, err
	}
	lease, err := l.store.RenewLease(ctx, project, gapID, leaseID, span)
	if !errors.Is(err, store.ErrNotFound) {
		return lease, err
	}
	if _, err := l.store.Gap(ctx, project, gapID); err != nil {
		return nil, err
	}
	return nil, refuse(ErrConflict, "the lease is lost: the gap has been claimed again, reported or closed")
}
