package queue

import (
	"context"

	"github.com/lacuna-critic/lacuna/internal/store"
)

// request is a change that waits to be made. It names a run, or a gap.
type request struct {
	run, gap store.Key
	create   bool
	apply    func(context.Context, *change) error

	// changed and err are set when done closes.
	changed *store.Run
	err     error
	done    chan struct{}
}

// commit returns when the change is on disk or has failed. Once the change is queued it ignores ctx, since
// returning early would report a failure for a change that may still be committed.
func (l *Loop) commit(ctx context.Context, r *request) (*store.Run, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r.done = make(chan struct{})
	l.groupOf(r).add(r)
	<-r.done
	return r.changed, r.err
}

func (l *Loop) groupOf(r *request) *group[*request] {
	if r.gap.ID != "" {
		return &l.gapChanges
	}
	return &l.runChanges
}

// commitTogether is group commit: one transaction for changes that arrived together.
func (l *Loop) commitTogether(requests []*request) {
	var b *batch
	written := false
	err := recovering(func() error {
		return l.store.Update(context.Background(), func(ctx context.Context, tx *store.Tx) error {
			b = &batch{Tx: tx, loop: l, read: map[readKey]any{}}
			err := b.apply(ctx, requests)
			written = err == nil
			return err
		})
	})
	switch {
	case err == nil:
		for _, r := range b.taken {
			close(r.done)
		}
		l.groupOf(requests[0]).add(b.later...)
	case b != nil && !written && len(requests) > 1:
		// Nothing was committed, and the fault may be one change's alone.
		for _, r := range requests {
			l.commitTogether([]*request{r})
		}
	default:
		for _, r := range requests {
			r.changed, r.err = nil, err
			close(r.done)
		}
	}
}
