package testenv

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Webhook is a request that a Receiver got.
type Webhook struct {
	Answer
	ID string
}

// Receiver is a webhook endpoint on loopback that keeps what it is sent.
type Receiver struct {
	URL string
	t   testing.TB
	mu  sync.Mutex
	got []Webhook
}

// NewReceiver starts a receiver. reply may be nil, to answer 200; gone closes when the sender gives up.
func NewReceiver(t testing.TB, reply func(w http.ResponseWriter, webhook Webhook, gone <-chan struct{})) *Receiver {
	receiver := &Receiver{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		webhook := Webhook{Answer{Result: gjson.ParseBytes(data), Header: r.Header}, r.Header.Get("Webhook-Id")}
		receiver.mu.Lock()
		receiver.got = append(receiver.got, webhook)
		receiver.mu.Unlock()
		if reply != nil {
			reply(w, webhook, r.Context().Done())
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	receiver.URL = server.URL
	return receiver
}

// Got returns the webhooks of one type so far, oldest first.
func (r *Receiver) Got(event string) (webhooks []Webhook) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, webhook := range r.got {
		if webhook.Text("type") == event {
			webhooks = append(webhooks, webhook)
		}
	}
	return webhooks
}

// Await is Got once there are at least count.
func (r *Receiver) Await(event string, count int) []Webhook {
	r.t.Helper()
	Eventually(r.t, "the receiver has had "+event, func() bool { return len(r.Got(event)) >= count })
	return r.Got(event)
}
