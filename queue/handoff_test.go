package queue_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules"
	"github.com/lacuna-critic/lacuna/internal/testenv"
	"github.com/lacuna-critic/lacuna/queue"
)

func TestAWaitingCallerNeedsNoWorkerAndItsJobDoesNotJudgeAgain(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		var passes atomic.Int32
		busy, free := make(chan struct{}), make(chan struct{})
		judge := rules.New(rules.Config{})
		judge.Rules = append(judge.Rules, &critic.Rule{Name: "watch", Propose: func(l *critic.Ledger, _ func(critic.Obligation)) {
			switch l.Record.ID {
			case "slow":
				close(busy)
				<-free
			case "awaited":
				passes.Add(1)
			}
		}})
		loop := startLoop(t, queue.Config{Store: db.Open(t), Critic: judge, Workers: 1})
		submit(t, loop, "p", "slow", declaring(), queue.Submission{})
		<-busy

		record := declaring("a")
		record.ID = "awaited"
		run, err := loop.Submit(t.Context(), "p", record, queue.Submission{})
		if err != nil {
			t.Fatal(err)
		}
		patience, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		verdict, err := loop.AwaitChange(t.Context(), patience, run, queue.Reviewed)
		if close(free); err != nil || verdict.Status != critic.StatusIncomplete {
			t.Fatalf("with the only worker busy: %+v, %v", verdict, err)
		}

		submit(t, loop, "p", "last", declaring(), queue.Submission{})
		awaitStatus(t, loop, "p", "last", critic.StatusComplete)
		if passes.Load() != 1 {
			t.Errorf("the run was judged %d times", passes.Load())
		}
	})
}
