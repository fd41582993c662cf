package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/lacuna-critic/lacuna/critic"
)

// The types of [Event]. A receiver should accept and ignore any other.
const (
	GapDispatched = "gap.dispatched"
	RunCompleted  = "run.completed"
	RunUnresolved = "run.unresolved"
	RunErrored    = "run.errored"
)

// webhookBytes bounds what is read of a request before its signature is known to be good.
const webhookBytes = 16 << 20

// Event is a verified webhook.
type Event struct {
	// ID is the same on each delivery of one event. Delivery is at least once, so skip an ID already handled.
	ID        string
	Type      string
	Timestamp time.Time
	// Gap is set for GapDispatched, and Run for the types that end a run.
	Gap *Dispatch
	Run *RunSummary
}

// RunSummary is a verdict in short.
type RunSummary struct {
	ID       string        `json:"id"`
	Pipeline string        `json:"pipeline"`
	Status   critic.Status `json:"status"`
	Reason   string        `json:"reason"`
	Revision int           `json:"revision"`
	Pass     int           `json:"pass"`
	OpenGaps int           `json:"open_gaps"`
	Checked  int           `json:"checked"`
	// Failed lists the stages that ran and failed, which a complete run can have.
	Failed []critic.Failure `json:"failed"`
}

// Verifier checks the webhooks of one endpoint.
type Verifier struct {
	webhook *standardwebhooks.Webhook
}

// NewVerifier takes an endpoint's secret, "whsec_...".
func NewVerifier(secret string) (*Verifier, error) {
	if secret = strings.TrimSpace(secret); strings.TrimPrefix(secret, "whsec_") == "" {
		return nil, errors.New("the webhook secret is empty")
	}
	webhook, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, fmt.Errorf("the webhook secret: %w", err)
	}
	return &Verifier{webhook}, nil
}

// Verify reads a delivery. It refuses one that is not signed with the secret,
// or was signed more than five minutes ago.
func (v *Verifier) Verify(r *http.Request) (*Event, error) {
	payload, err := io.ReadAll(io.LimitReader(r.Body, webhookBytes))
	if err != nil {
		return nil, err
	}
	if err := v.webhook.Verify(payload, r.Header); err != nil {
		return nil, err
	}
	var envelope struct {
		Type      string          `json:"type"`
		Timestamp time.Time       `json:"timestamp"`
		Data      json.RawMessage `json:"data"`
	}
	if err := json.Unmarshal(payload, &envelope); err != nil {
		return nil, err
	}
	event := &Event{ID: r.Header.Get("Webhook-Id"), Type: envelope.Type, Timestamp: envelope.Timestamp}
	switch event.Type {
	case GapDispatched:
		err = json.Unmarshal(envelope.Data, &event.Gap)
	case RunCompleted, RunUnresolved, RunErrored:
		err = json.Unmarshal(envelope.Data, &event.Run)
	}
	if err != nil {
		return nil, err
	}
	return event, nil
}

// Endpoint is an address that receives webhooks.
type Endpoint struct {
	ID  string `json:"id"`
	URL string `json:"url"`
	// Secret is shown only here.
	Secret string `json:"secret"`
}

// AddEndpoint sends the events of the pipelines, or of all, to address. It needs an admin's token.
func (c *Client) AddEndpoint(ctx context.Context, address string, pipelines ...string) (*Endpoint, error) {
	return call[Endpoint](ctx, c, http.MethodPost, "/v1/endpoints", nil, document{struct {
		URL       string   `json:"url"`
		Pipelines []string `json:"pipelines,omitempty"`
	}{address, pipelines}})
}

// RemoveEndpoint stops an endpoint's deliveries for good. It needs an admin's token.
func (c *Client) RemoveEndpoint(ctx context.Context, id string) error {
	_, err := call[struct{}](ctx, c, http.MethodDelete, "/v1/endpoints/"+url.PathEscape(id), nil, nil)
	return err
}
