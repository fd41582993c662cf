package faults_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// dice is seeded, and safe for concurrent use.
type dice struct {
	mu     sync.Mutex
	random *rand.Rand
}

func newDice(seed uint64) *dice { return &dice{random: rand.New(rand.NewPCG(seed, seed))} }

func (d *dice) roll(sides int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.random.IntN(sides)
}

// flakyModel finds nothing, and now and then hangs, fails or answers twice.
func flakyModel(t *testing.T) (env []string) {
	dice := newDice(2)
	endpoint := modeltest.New(t, func(w http.ResponseWriter, r modeltest.Request) {
		switch dice.roll(50) {
		case 0:
			modeltest.Hang()(w, r)
		case 1, 2:
			modeltest.Fail(500, "down \x00")(w, r)
		case 3:
			modeltest.Propose()(w, r)
			fallthrough
		default:
			modeltest.Propose()(w, r)
		}
	})
	return append(endpoint.Env(), "LACUNA_MODEL_TIMEOUT=3s")
}

// attempt is one dispatch of a gap.
type attempt struct {
	gap    string
	number int64
}

// traffic is an orchestrator and its workers, which retry as a client library does.
type traffic struct {
	t        *testing.T
	clients  []testenv.Client
	dice     *dice
	receiver *testenv.Receiver
	// reported holds each attempt whose result was acknowledged.
	reported sync.Map
	working  sync.WaitGroup
}

func newTraffic(t *testing.T, fleet *fleet) *traffic {
	tr := &traffic{t: t, dice: newDice(3)}
	for _, replica := range fleet.replicas {
		tr.clients = append(tr.clients, replica.Client)
	}
	tr.receiver = testenv.NewReceiver(t, tr.receive)
	tr.clients[0].Want(201, "POST /v1/endpoints", `{"url":"`+tr.receiver.URL+`"}`)
	return tr
}

// call tries replicas until one gives an answer that is not temporary.
func (tr *traffic) call(call, body string) testenv.Answer {
	for range 600 {
		answer, err := tr.clients[tr.dice.roll(len(tr.clients))].Try(call, body)
		if err == nil && answer.Header.Get("Retry-After") == "" || tr.t.Context().Err() != nil {
			if answer.Status/100 != 2 && tr.t.Context().Err() == nil {
				tr.t.Errorf("%s: %d %s", call, answer.Status, answer.Raw)
			}
			return answer
		}
		time.Sleep(100 * time.Millisecond)
	}
	tr.t.Errorf("%s was never answered", call)
	return testenv.Answer{}
}

// receive now and then hangs, fails, or does the work and then fails, so that it is sent again.
func (tr *traffic) receive(w http.ResponseWriter, webhook testenv.Webhook, gone <-chan struct{}) {
	luck := tr.dice.roll(100)
	switch {
	case luck == 0:
		<-gone
		return
	case luck < 4:
		w.WriteHeader(http.StatusInternalServerError)
		return
	case luck < 7:
		w.WriteHeader(http.StatusBadGateway)
	}
	if webhook.Text("type") == "gap.dispatched" {
		tr.working.Go(func() { tr.work(webhook) })
	}
}

// work fails the first attempt at the stage "flaky", and sometimes reports twice.
func (tr *traffic) work(webhook testenv.Webhook) {
	done, stage := attempt{webhook.Text("data.id"), webhook.Get("data.attempt").Int()}, webhook.Text("data.expects.targets.0")
	result := fmt.Sprintf(`{"attempt":%d,"stages":[{"name":%q}]}`, done.number, stage)
	if stage == "flaky" && done.number == 1 {
		result = `{"attempt":1,"error":"try again"}`
	}
	for range 1 + tr.dice.roll(5)/4 {
		if tr.call("POST /v1/gaps/"+done.gap+"/result", result).Status == http.StatusAccepted {
			tr.reported.Store(done, true)
		}
	}
}

func record(run int) string {
	declared := []string{`"test"`, `"test","deploy"`, `"test","deploy","flaky"`, `"build"`}[run%4]
	return fmt.Sprintf(`{"id":"run-%d","goal":"Release build %[1]d.","declared":{"capabilities":[%s]},"stages":[{"name":"build"}]}`, run, declared)
}

// drive posts runs in waves, deals a fault in the middle of each, and then audits what is stored.
func (tr *traffic) drive(runs, faults int, fault func(n int)) {
	for n := range faults {
		first, end := n*runs/faults, (n+1)*runs/faults
		var next atomic.Int64
		var posting sync.WaitGroup
		halfway := make(chan struct{})
		for range 8 {
			posting.Go(func() {
				for run := first + int(next.Add(1)) - 1; run < end; run = first + int(next.Add(1)) - 1 {
					if tr.call("POST /v1/runs", record(run)); run == (first+end)/2 {
						close(halfway)
					}
				}
			})
		}
		<-halfway
		fault(n)
		posting.Wait()
	}
	lastFault := time.Now()
	for tr.busy() {
		if time.Since(lastFault) > 3*time.Minute {
			tr.t.Fatalf("work had not resumed three minutes after the last fault: %s\n%s",
				tr.call("GET /v1/runs?status=reviewing&limit=3", "").Raw, tr.call("GET /v1/deliveries?state=pending&limit=3", "").Raw)
		}
		time.Sleep(time.Second)
	}
	tr.t.Logf("all was settled and delivered %s after the last fault", time.Since(lastFault).Round(time.Second))
	tr.working.Wait()
	tr.audit(runs)
}

// busy follows a run's path through the loop and round again, so that none slips between two looks.
func (tr *traffic) busy() bool {
	for _, query := range []string{"runs?status=reviewing", "runs?status=incomplete", "runs?status=reviewing", "deliveries?state=pending"} {
		if tr.call("GET /v1/"+query+"&limit=1", "").Get("*.0").Exists() {
			return true
		}
	}
	return false
}
