package api_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func signedBy(t *testing.T, secret string, webhook testenv.Webhook) bool {
	t.Helper()
	fits(t, "/webhooks/"+webhook.Text("type")+"/post/requestBody/content/application~1json/schema", webhook.Raw)
	verifier, err := webhooks.NewWebhook(secret)
	if err != nil {
		t.Fatal(err)
	}
	return verifier.Verify([]byte(webhook.Raw), webhook.Header) == nil
}

// endpoint adds a receiver that gives the statuses in order, and then 200.
func (p *project) endpoint(options string, statuses ...int) (*testenv.Receiver, testenv.Answer) {
	var calls atomic.Int64
	receiver := testenv.NewReceiver(p.t, func(w http.ResponseWriter, _ testenv.Webhook, _ <-chan struct{}) {
		if n := int(calls.Add(1)); n <= len(statuses) {
			if statuses[n-1] == http.StatusTooManyRequests {
				w.Header().Set("Retry-After", "3600")
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(statuses[n-1])
			_, _ = w.Write([]byte("a NUL \x00 and \xff"))
		}
	})
	return receiver, p.Want(201, "POST /v1/endpoints", `{"url":"`+receiver.URL+`"`+options+`}`)
}

// delivery waits until a delivery has a value at a path.
func (p *project) delivery(id, path, value string) (delivery testenv.Answer) {
	p.t.Helper()
	testenv.Eventually(p.t, path+" is "+value, func() bool {
		delivery = p.Want(200, "GET /v1/deliveries/"+id, "")
		return delivery.Text(path) == value
	})
	return delivery
}

func TestWebhooks(t *testing.T) {
	scenarios{
		"a failure is retried under the same id, and no redirect is followed": func(t *testing.T, p *project) {
			receiver, endpoint := p.endpoint("", http.StatusTemporaryRedirect)
			p.post("", owing("a"))
			got := receiver.Await("gap.dispatched", 2)
			if got[0].ID != got[1].ID || !signedBy(t, endpoint.Text("secret"), got[1]) {
				t.Fatalf("got %v", got)
			}
			has(t, p.delivery(got[0].ID, "state", "delivered"), "tries.#.status=[307,200]")
			has(t, p.Want(200, "POST /v1/gaps/claim", ""), "gaps.#=0")
		},
		"Retry-After is heeded, and a replay goes at once": func(t *testing.T, p *project) {
			receiver, _ := p.endpoint("", http.StatusTooManyRequests)
			p.post("", owing("a"))
			id := receiver.Await("gap.dispatched", 1)[0].ID
			delivery := p.delivery(id, "tries.#", "1")
			if pause := delivery.Get("next_try_at").Time().Sub(delivery.Get("tries.0.at").Time()); pause < time.Hour {
				t.Fatalf("the next try is after %s", pause)
			}
			p.Want(202, "POST /v1/deliveries/"+id+"/replay", "")
			p.delivery(id, "state", "delivered")
		},
		"410 disables the endpoint and leaves the gap for claims": func(t *testing.T, p *project) {
			receiver, endpoint := p.endpoint("", http.StatusGone)
			p.post("", owing("a"))
			p.delivery(receiver.Await("gap.dispatched", 1)[0].ID, "state", "failed")
			has(t, p.Want(200, "POST /v1/gaps/claim", ""), "gaps.0.attempt=1")
			has(t, p.Want(200, "GET /v1/endpoints", ""), "endpoints.0.disabled=true", "endpoints.0.secret=")
			p.Want(200, "PATCH /v1/endpoints/"+endpoint.Text("id"), `{"disabled":false}`)
			p.delivery(p.Want(202, "POST /v1/endpoints/"+endpoint.Text("id")+"/test", "").Text("id"), "state", "delivered")
		},
		"removing an endpoint leaves its waiting gaps for claims": func(t *testing.T, p *project) {
			receiver, endpoint := p.endpoint("", http.StatusTooManyRequests)
			p.post("", owing("a"))
			p.delivery(receiver.Await("gap.dispatched", 1)[0].ID, "tries.#", "1")
			p.Want(204, "DELETE /v1/endpoints/"+endpoint.Text("id"), "")
			has(t, p.Want(200, "POST /v1/gaps/claim", ""), "gaps.#=1")
		},
		"both secrets sign after a rotation": func(t *testing.T, p *project) {
			receiver, first := p.endpoint("")
			second := p.Want(200, "POST /v1/endpoints/"+first.Text("id")+"/rotate", "")
			third := p.Want(200, "POST /v1/endpoints/"+first.Text("id")+"/rotate", "")
			p.post("", ran("a"))
			got := receiver.Await("run.completed", 1)[0]
			if signedBy(t, first.Text("secret"), got) || !signedBy(t, second.Text("secret"), got) || !signedBy(t, third.Text("secret"), got) {
				t.Fatalf("signed with %s", got.Header.Get("Webhook-Signature"))
			}
		},
		"a gap takes one route, and a run's end goes to all": func(t *testing.T, p *project) {
			own, endpoint := p.endpoint(`,"pipelines":["ci"]`)
			general, _ := p.endpoint("")
			chat, _ := p.endpoint(`,"events":["run.unresolved"]`)
			p.report(gapFor(t, p.post("pipeline=ci&max_rounds=1", owing("a")), "a"), cannot)
			for _, receiver := range []*testenv.Receiver{own, general, chat} {
				has(t, receiver.Await("run.unresolved", 1)[0], "data.id=r", "data.open_gaps=1")
			}
			has(t, p.Want(200, "GET /v1/deliveries?run_id=r", ""), `deliveries.#(type=="gap.dispatched")#.endpoint_id=["`+endpoint.Text("id")+`"]`)
			p.Want(200, "POST /v1/runs?id=mine&route=claim&wait=1m", owing("a"))
			has(t, p.claim()[0], "run_id=mine")
		},
		"a hanging receiver does not hold up another project": func(t *testing.T, p *project) {
			hanging := testenv.NewReceiver(t, func(_ http.ResponseWriter, _ testenv.Webhook, gone <-chan struct{}) { <-gone })
			p.Want(201, "POST /v1/endpoints", `{"url":"`+hanging.URL+`"}`)
			stages := make([]string, 400)
			for i := range stages {
				stages[i] = fmt.Sprint("stage", i)
			}
			p.post("max_dispatch=400", owing(stages...))
			hanging.Await("gap.dispatched", 32)

			other := p.neighbour()
			receiver, _ := other.endpoint("")
			other.post("", owing("a"))
			receiver.Await("gap.dispatched", 1)
			// No request to the hanging receiver has ended, so none made room for that one.
			if open := len(hanging.Got("gap.dispatched")); open != 32 {
				t.Errorf("%d requests were opened to one endpoint", open)
			}
			p.Want(204, "DELETE /v1/runs/r", "")
		},
	}.run(t)
}
