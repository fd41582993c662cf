package rules_test

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules"
)

func randomConversation(random *rand.Rand) *critic.Record {
	said := func(role critic.Role, text string) critic.Event { return critic.Event{Role: role, Text: text} }
	ran := func(command, output string) critic.Event {
		return critic.Event{Role: critic.RoleCall, Call: &critic.Call{Tool: "bash", Input: command, Output: output, Status: critic.CallOK}}
	}
	work := []critic.Event{
		ran("echo x > app.py", ""), ran("echo x > app.yaml", ""), ran("echo x > /tmp/try.py", ""), ran("./scripts/do.sh", ""), ran("ls", ""),
		ran("pytest", "3 passed in 1s"), ran("pytest", "1 failed in 1s"), ran("git commit -m x", ""), ran("git push", ""),
	}
	requests := []string{"Go on.", "Commit and push.", "Run the tests."}
	reports := []string{"Done.", "All tests pass.", "Committed and pushed.", "The build passes."}
	var events []critic.Event
	for range 12 {
		events = append(events, said(critic.RoleHuman, requests[random.IntN(len(requests))]))
		for range random.IntN(3) {
			events = append(events, work[random.IntN(len(work))])
		}
		events = append(events, said(critic.RoleAgent, reports[random.IntN(len(reports))]))
	}
	for i := range events {
		events[i].At.Line = i + 1
	}
	return &critic.Record{Stages: []critic.Stage{{Status: critic.StageSuccess, Events: events}}}
}

// Settling reuses its work on earlier obligations, which must change only its speed.
func TestAnObligationSettlesTheSameAloneAsAfterOthers(t *testing.T) {
	judge := rules.New(rules.Config{})
	for seed := range uint64(300) {
		record := randomConversation(rand.New(rand.NewPCG(seed, 1)))
		result, err := judge.Pass(t.Context(), record, critic.Prior{})
		if err != nil {
			t.Fatal(err)
		}
		for _, settled := range result.Settled {
			alone := judge.Settle(critic.NewLedger(record, judge.Interpreter), settled.Obligation)
			if alone.State != settled.State || alone.Why != settled.Why {
				t.Fatalf("seed %d, %s: alone it is %s (%s), and after others %s (%s)", seed, settled.At, alone.State, alone.Why, settled.State, settled.Why)
			}
		}
		if lean, _ := judge.Pass(t.Context(), record, critic.Prior{VerdictOnly: true}); !reflect.DeepEqual(lean.Verdict, result.Verdict) {
			t.Fatalf("seed %d: VerdictOnly gave %+v, want %+v", seed, lean.Verdict, result.Verdict)
		}
	}
}
