package invariants_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// pipeline plays one seed's runs against the service, and shows its calls if the seed fails.
type pipeline struct {
	testenv.Client
	t      *testing.T
	random *rand.Rand
	store  *store.Store
	name   string
	runs   int
	calls  []string
}

// forEachLoop holds a property of the loop against the running service on each database.
func forEachLoop(t *testing.T, seeds uint64, property func(p *pipeline)) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server, kept := testenv.Serve(t, db, "LACUNA_RATE=100000"), db.Open(t)
		for seed := range seeds {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				p := &pipeline{Client: server.Client, t: t, random: rand.New(rand.NewPCG(seed, 2)), store: kept, name: fmt.Sprint("seed", seed)}
				p.T = t
				property(p)
			})
		}
	})
}

func (p *pipeline) send(call string, body any) testenv.Answer {
	p.t.Helper()
	data, _ := json.Marshal(body) // it holds only maps, lists, strings and numbers
	p.calls = append(p.calls, call+" "+string(data))
	answer, err := p.Try(call, string(data))
	p.require(err == nil && answer.Status/100 == 2, "%v %s", err, answer.Raw)
	return answer
}

func (p *pipeline) require(holds bool, format string, args ...any) {
	p.t.Helper()
	if !holds {
		p.t.Fatalf("%s\nafter\n%s", fmt.Sprintf(format, args...), strings.Join(p.calls[max(0, len(p.calls)-12):], "\n"))
	}
}

func (p *pipeline) runID() string { return fmt.Sprint(p.name, "-", p.runs) }

// start posts the pipeline's next run, which the other calls then change.
func (p *pipeline) start(record object) *critic.Verdict {
	p.t.Helper()
	p.runs++
	return p.post(record)
}

func (p *pipeline) post(record object) *critic.Verdict {
	p.t.Helper()
	p.send("POST /v1/runs?max_rounds=50&max_stalled_rounds=50&id="+p.runID()+"&pipeline="+p.name, record)
	return p.verdict()
}

func (p *pipeline) report(gap critic.Gap, attempt int, stages ...object) *critic.Verdict {
	p.t.Helper()
	p.send("POST /v1/gaps/"+gap.ID+"/result", object{"attempt": attempt, "stages": stages})
	return p.verdict()
}

func (p *pipeline) waive(gap critic.Gap, scope, fingerprint string) *critic.Verdict {
	p.t.Helper()
	p.send("POST /v1/gaps/"+gap.ID+"/waive", object{"reason": "agreed", "scope": scope, "fingerprint": fingerprint})
	return p.verdict()
}

// verdict waits until a pass has seen the run's present revision.
func (p *pipeline) verdict() (verdict *critic.Verdict) {
	p.t.Helper()
	testenv.Eventually(p.t, "the run is reviewed", func() bool {
		verdict = new(critic.Verdict)
		if err := json.Unmarshal([]byte(p.Want(200, "GET /v1/runs/"+p.runID()+"?wait=1m", "").Raw), verdict); err != nil {
			p.t.Fatal(err)
		}
		last := p.Want(200, "GET /v1/runs/"+p.runID()+"/passes", "").Get("passes.@reverse.0")
		return int(last.Get("revision").Int()) == verdict.Revision && int(last.Get("pass").Int()) == verdict.Pass
	})
	return verdict
}

// lacks requires the verdict to ask for exactly these things.
func (p *pipeline) lacks(verdict *critic.Verdict, want ...string) {
	p.t.Helper()
	var got []string
	for _, gap := range verdict.Gaps {
		for _, absence := range gap.Absences {
			got = append(got, absence.Action)
		}
	}
	slices.Sort(got)
	holds := slices.Equal(got, slices.Sorted(slices.Values(want))) && (verdict.Status == critic.StatusComplete) == (len(want) == 0)
	p.require(holds, "the run is %s and lacks %q, want %q", verdict.Status, got, want)
}

// someOf returns at least one of the items, in any order.
func someOf[T any](random *rand.Rand, items []T) []T {
	return shuffled(random, items)[:1+random.IntN(len(items))]
}
