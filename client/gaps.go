package client

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// Dispatch is a gap as a worker receives it, by webhook or by claim.
type Dispatch struct {
	critic.Gap
	RunID    string `json:"run_id"`
	Pipeline string `json:"pipeline,omitempty"`
	Revision int    `json:"revision"`
	// Attempt is 1 at first, and rises each time that a result did not close the gap.
	Attempt int `json:"attempt"`
	// Traceparent is a W3C trace context. A trace that continues it is this attempt's result.
	Traceparent string `json:"traceparent,omitempty"`
}

// Lease is a claimed gap, which no other worker gets until ExpiresAt.
type Lease struct {
	Dispatch
	LeaseID   string    `json:"lease_id"`
	ExpiresAt time.Time `json:"lease_expires_at"`
}

// ClaimOptions choose the gaps to lease. The zero value takes any ten.
type ClaimOptions struct {
	RunID    string          `json:"run_id,omitempty"`
	Pipeline string          `json:"pipeline,omitempty"`
	Category critic.Category `json:"category,omitempty"`
	Limit    int             `json:"limit,omitempty"`
	// Worker is a name to show for the claimant.
	Worker string `json:"worker,omitempty"`
	// Lease is how long the claim lasts; zero takes the run's setting.
	Lease time.Duration `json:"-"`
	// Wait holds the answer until there is a gap, for at most this long.
	Wait time.Duration `json:"-"`
}

// Claimed is the answer to a claim.
type Claimed struct {
	Gaps []Lease `json:"gaps"`
	// RunStatus is set when the claim named a run and got nothing.
	RunStatus critic.Status `json:"run_status"`
}

// Claim leases open gaps, perhaps none.
func (c *Client) Claim(ctx context.Context, o ClaimOptions) (*Claimed, error) {
	return call[Claimed](ctx, c, http.MethodPost, "/v1/gaps/claim", nil, document{struct {
		ClaimOptions
		Lease string `json:"lease,omitempty"`
		Wait  string `json:"wait,omitempty"`
	}{o, duration(o.Lease), duration(o.Wait)}})
}

// Renew makes a lease last for span from now. A span of zero gives the gap back.
func (c *Client) Renew(ctx context.Context, lease Lease, span time.Duration) error {
	request := map[string]string{"lease_id": lease.LeaseID, "lease": cmp.Or(duration(span), "0s")}
	return c.postToGap(ctx, lease.ID, "renew", nil, document{request})
}

// Report sends the work done for a gap: stages, or files. The next pass
// decides whether it closes the gap.
func (c *Client) Report(ctx context.Context, gap Dispatch, work Input) error {
	return c.postToGap(ctx, gap.ID, "result", params(map[string]any{"attempt": gap.Attempt}), work)
}

// ReportError says why the work for a gap could not be done.
func (c *Client) ReportError(ctx context.Context, gap Dispatch, cause error) error {
	return c.Report(ctx, gap, document{map[string]string{"error": cmp.Or(cause.Error(), "the worker failed")}})
}

// Waive excuses, in its run, what a gap lacks now. It needs a reviewer's token.
func (c *Client) Waive(ctx context.Context, gapID, reason string) error {
	return c.postToGap(ctx, gapID, "waive", nil, document{map[string]string{"reason": reason}})
}

func (c *Client) postToGap(ctx context.Context, id, verb string, query url.Values, input Input) error {
	_, err := call[struct{}](ctx, c, http.MethodPost, "/v1/gaps/"+url.PathEscape(id)+"/"+verb, query, input)
	return err
}
