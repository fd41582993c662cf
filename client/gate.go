package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lacuna-critic/lacuna/critic"
)

const (
	// longPoll stays under the 60 s after which common proxies cut an idle request.
	longPoll = 30 * time.Second
	// claimPoll is short because a claim also holds while the run is waiting, where Gate stops.
	claimPoll = 5 * time.Second
	// gateLease is short because Gate renews it: a killed process frees its gap soon.
	gateLease = time.Minute
)

var errGivenUp = errors.New("the server gave the run up")

// Handler does the work that a gap asks for and returns its account, usually a
// [Stage]. An error is reported to the server, which dispatches the gap again
// until the run's limits are spent. Then, or at the run's deadline, ctx ends.
type Handler func(ctx context.Context, gap Dispatch) (Input, error)

// GateOptions are the settings of [Client.Gate].
type GateOptions struct {
	RunOptions
	// Parallel is how many gaps are handled at once. The default is 1.
	Parallel int
	// OnFailure, if set, hears of each handler error and of each result that the server refused.
	OnFailure func(gap Dispatch, err error)
}

// NotCompleteError is a run that ended in any status but complete.
type NotCompleteError struct {
	Verdict *critic.Verdict
}

func (e *NotCompleteError) Error() string {
	text := fmt.Sprintf("run %s is %s", e.Verdict.ID, e.Verdict.Status)
	if e.Verdict.Reason != "" {
		text += ": " + e.Verdict.Reason
	}
	return fmt.Sprintf("%s (open gaps: %d)", text, len(e.Verdict.Gaps))
}

// Gate posts a record, gives each gap to handle, reports the work, and repeats
// until a pass finds nothing. Its error is nil only for a complete run; it is a
// [*NotCompleteError], beside the verdict, for one that is unresolved, in error
// or waiting on a running stage.
//
// Calling it again for the same run resumes it, with fresh rounds if they were spent.
func (c *Client) Gate(ctx context.Context, record Input, handle Handler, o GateOptions) (*critic.Verdict, error) {
	verdict, err := c.Post(ctx, record, PostOptions{RunOptions: o.RunOptions, Claim: true})
	if err != nil {
		return nil, err
	}
	return c.gate(ctx, verdict, handle, o, looping)
}

// GateRun is [Client.Gate] for a run that the server already has, such as one that a trace made.
// It also waits while the run does. Of o's RunOptions only Lease is used, and gaps that go
// to a webhook are left to its workers.
func (c *Client) GateRun(ctx context.Context, runID string, handle Handler, o GateOptions) (*critic.Verdict, error) {
	verdict, err := c.Get(ctx, runID, 0)
	if err != nil {
		return nil, err
	}
	return c.gate(ctx, verdict, handle, o, unsettled)
}

// gate handles a run's gaps for as long as its status passes goOn.
func (c *Client) gate(
	ctx context.Context, verdict *critic.Verdict, handle Handler, o GateOptions, goOn func(critic.Status) bool,
) (_ *critic.Verdict, err error) {
	worker := gateWorker{client: c, runID: verdict.ID, handle: handle, options: o}
	if verdict.Status == critic.StatusUnresolved || verdict.Status == critic.StatusError {
		// A conflict means that another caller has just retried it.
		if _, err := c.Retry(ctx, worker.runID); err != nil && statusOf(err) != http.StatusConflict {
			return nil, err
		}
	}
	for {
		if verdict, err = c.Get(ctx, worker.runID, longPoll); err != nil {
			return nil, err
		}
		if !goOn(verdict.Status) {
			return verdict, unlessComplete(verdict)
		}
		if err := worker.drainAll(ctx); err != nil {
			return nil, err
		}
	}
}

// looping reports whether a run may yet have a gap to hand out.
func looping(status critic.Status) bool {
	return status == critic.StatusReviewing || status == critic.StatusIncomplete
}

func unsettled(status critic.Status) bool { return looping(status) || status == critic.StatusWaiting }

func unlessComplete(verdict *critic.Verdict) error {
	if verdict.Status == critic.StatusComplete {
		return nil
	}
	return &NotCompleteError{verdict}
}

type gateWorker struct {
	client  *Client
	runID   string
	handle  Handler
	options GateOptions
}

func (w gateWorker) lease() time.Duration { return cmp.Or(w.options.Lease, gateLease) }

// drainAll runs the handlers until the run stops looping. If the server gives
// the run up, as at its deadline, handlers still at work are cancelled.
func (w gateWorker) drainAll(ctx context.Context) error {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watching.Go(func() {
		if verdict, err := w.client.Settle(ctx, w.runID); verdict != nil && err != nil {
			cancel(errGivenUp)
		}
	})
	workers, workCtx := errgroup.WithContext(ctx)
	for range max(w.options.Parallel, 1) {
		workers.Go(func() error { return w.drain(workCtx) })
	}
	if err := workers.Wait(); !errors.Is(context.Cause(ctx), errGivenUp) {
		return err
	}
	return nil
}

// drain handles gaps until the run stops looping. It claims one at a time, so
// that a gap which other work has closed meanwhile is not done twice.
func (w gateWorker) drain(ctx context.Context) error {
	for {
		claimed, err := w.client.Claim(ctx, ClaimOptions{RunID: w.runID, Limit: 1, Lease: w.lease(), Wait: claimPoll, Worker: "gate"})
		if err != nil {
			return err
		}
		if len(claimed.Gaps) == 0 && !looping(claimed.RunStatus) {
			return nil
		}
		for _, lease := range claimed.Gaps {
			if err := w.work(ctx, lease); err != nil {
				return err
			}
		}
	}
}

func (w gateWorker) work(ctx context.Context, lease Lease) error {
	work, failure := w.handleLeased(ctx, lease)
	if ctx.Err() != nil {
		w.giveBack(ctx, lease)
		return context.Cause(ctx)
	}
	if failure == nil && work == nil {
		failure = errors.New("the handler returned no work")
	}
	if failure == nil {
		err := w.client.Report(ctx, lease.Dispatch, work)
		if !unreadable(err) {
			return err
		}
		failure = fmt.Errorf("the result was refused: %w", err)
	}
	if w.options.OnFailure != nil {
		w.options.OnFailure(lease.Dispatch, failure)
	}
	return w.client.ReportError(ctx, lease.Dispatch, failure)
}

// handleLeased keeps the lease for as long as the handler takes.
func (w gateWorker) handleLeased(ctx context.Context, lease Lease) (Input, error) {
	var renewing sync.WaitGroup
	defer renewing.Wait()
	renewCtx, stop := context.WithCancel(ctx)
	defer stop()
	renewing.Go(func() {
		for {
			select {
			case <-renewCtx.Done():
				return
			case <-time.After(w.lease() / 3):
				// A lost lease is no reason to abandon work half done: its result still counts.
				_ = w.client.Renew(renewCtx, lease, w.lease())
			}
		}
	})
	return w.handle(ctx, lease.Dispatch)
}

// giveBack frees a gap at once. If it fails, the lease runs out.
func (w gateWorker) giveBack(ctx context.Context, lease Lease) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = w.client.Renew(ctx, lease, 0)
}

// unreadable reports whether the server refused a body for what it held.
func unreadable(err error) bool {
	status := statusOf(err)
	return status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity
}
