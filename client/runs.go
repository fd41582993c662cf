package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// RunOptions are the settings of a posted run. A zero field takes the server's default.
type RunOptions struct {
	// ID and Pipeline stand in place of the record's own.
	ID, Pipeline string
	// RequireModel refuses the run where the server has no model critic.
	RequireModel bool
	// FailOnFailed leaves the run unresolved while one of its stages has failed.
	FailOnFailed bool
	// MaxRounds, MaxStalledRounds and Deadline say when the run becomes unresolved.
	MaxRounds, MaxStalledRounds int
	Deadline                    time.Duration
	// Lease is how long a claim lasts.
	Lease time.Duration
}

// PostOptions say how [Client.Post] stores a run.
type PostOptions struct {
	RunOptions
	// Draft stores the run without review, until [Client.Review].
	Draft bool
	// Claim leaves the gaps to be claimed even if the pipeline has a webhook endpoint.
	Claim bool
	// Wait holds the answer until the pass is done, for at most this long.
	Wait time.Duration
}

// Post stores a run, or a new revision of it, for review.
func (c *Client) Post(ctx context.Context, record Input, o PostOptions) (*critic.Verdict, error) {
	query := params(map[string]any{
		"id": o.ID, "pipeline": o.Pipeline, "draft": o.Draft, "wait": o.Wait, "fail_on_failed": o.FailOnFailed,
		"max_rounds": o.MaxRounds, "max_stalled_rounds": o.MaxStalledRounds, "deadline": o.Deadline, "lease": o.Lease,
	})
	if o.RequireModel {
		query.Set("require", "model")
	}
	if o.Claim {
		query.Set("route", "claim")
	}
	return call[critic.Verdict](ctx, c, http.MethodPost, "/v1/runs", query, record)
}

// AddStages adds work to a run. With draft it is stored without review.
func (c *Client) AddStages(ctx context.Context, runID string, work Input, draft bool) (*critic.Verdict, error) {
	return call[critic.Verdict](ctx, c, http.MethodPost, runPath(runID)+"/stages", params(map[string]any{"draft": draft}), work)
}

// Review queues a pass over a draft.
func (c *Client) Review(ctx context.Context, runID string) (*critic.Verdict, error) {
	return call[critic.Verdict](ctx, c, http.MethodPost, runPath(runID)+"/review", nil, nil)
}

// Retry gives an unresolved or errored run fresh rounds and a fresh deadline.
func (c *Client) Retry(ctx context.Context, runID string) (*critic.Verdict, error) {
	return call[critic.Verdict](ctx, c, http.MethodPost, runPath(runID)+"/retry", nil, nil)
}

// Get returns a run's verdict. It holds for at most wait while a pass is under way.
func (c *Client) Get(ctx context.Context, runID string, wait time.Duration) (*critic.Verdict, error) {
	return call[critic.Verdict](ctx, c, http.MethodGet, runPath(runID), params(map[string]any{"wait": wait}), nil)
}

// Settle waits while other workers close a run's gaps, until the run is
// complete, unresolved or in error. Only complete returns a nil error.
func (c *Client) Settle(ctx context.Context, runID string) (*critic.Verdict, error) {
	query := params(map[string]any{"wait": longPoll, "until": "settled"})
	for {
		verdict, err := call[critic.Verdict](ctx, c, http.MethodGet, runPath(runID), query, nil)
		if err != nil {
			return nil, err
		}
		if !unsettled(verdict.Status) {
			return verdict, unlessComplete(verdict)
		}
	}
}

// Session is a hook's verdict on an agent session, with where it came from.
type Session struct {
	// ID is the agent host's own id of the session.
	ID         string         `json:"session"`
	Host       string         `json:"host,omitempty"`
	User       string         `json:"user,omitempty"`
	Repository string         `json:"repository,omitempty"`
	Branch     string         `json:"branch,omitempty"`
	Model      string         `json:"model,omitempty"`
	Verdict    critic.Verdict `json:"verdict"`
}

// PostSession records a session's verdict, to be shown and counted and never
// dispatched. A gap that a later verdict of the session lacks has closed.
func (c *Client) PostSession(ctx context.Context, session Session) error {
	_, err := call[struct{}](ctx, c, http.MethodPost, "/v1/sessions", nil, document{session})
	return err
}

func runPath(id string) string { return "/v1/runs/" + url.PathEscape(id) }
