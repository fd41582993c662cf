package queue_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/internal/testenv"
	"github.com/lacuna-critic/lacuna/queue"
)

func submit(t *testing.T, loop *queue.Loop, project, id string, record *critic.Record, how queue.Submission) {
	t.Helper()
	record.ID = id
	if _, err := loop.Submit(t.Context(), project, record, how); err != nil {
		t.Fatal(err)
	}
}

func awaitStatus(t *testing.T, loop *queue.Loop, project, id string, want critic.Status) *store.Verdict {
	t.Helper()
	patience, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	verdict, err := loop.Await(t.Context(), patience, project, id, func(status critic.Status) bool { return status == want })
	if err != nil || verdict.Status != want {
		t.Fatalf("%s never became %s: %+v %v", id, want, verdict, err)
	}
	return verdict
}

// idleLoop takes runs and works none, as an API replica does.
func idleLoop(t *testing.T, config queue.Config) *queue.Loop {
	t.Helper()
	loop, err := queue.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return loop
}

func TestRetentionTakesOnlySettledRuns(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		kept := db.Open(t)
		loop := startLoop(t, queue.Config{Store: kept})
		submit(t, loop, "p", "done", declaring(), queue.Submission{})
		submit(t, loop, "p", "open", declaring("a"), queue.Submission{})
		awaitStatus(t, loop, "p", "done", critic.StatusComplete)
		awaitStatus(t, loop, "p", "open", critic.StatusIncomplete)
		if pruned, err := kept.Prune(t.Context(), store.Now().Add(-time.Hour)); pruned != 0 || err != nil {
			t.Fatalf("pruned %d recent runs: %v", pruned, err)
		}
		if pruned, err := kept.Prune(t.Context(), store.Now()); pruned != 1 || err != nil {
			t.Fatalf("pruned %d: %v", pruned, err)
		}
		if _, err := kept.Run(t.Context(), "p", "done"); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("the settled run gave %v", err)
		}
	})
}

func TestRetentionKeepsOnlyTheHistoryThatIsUsed(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		kept := db.Open(t)
		loop := startLoop(t, queue.Config{Store: kept})
		for i := range critic.BaselineRuns + 2 {
			submit(t, loop, "p", fmt.Sprint(i), &critic.Record{Pipeline: "web", Stages: stages("plan")}, queue.Submission{})
			awaitStatus(t, loop, "p", fmt.Sprint(i), critic.StatusComplete)
		}
		before := func(seq int64, want int) {
			t.Helper()
			if profiles, err := kept.Baseline(t.Context(), &store.Run{Project: "p", Pipeline: "web", Seq: seq}); len(profiles) != want || err != nil {
				t.Errorf("there are %d profiles before run %d, want %d: %v", len(profiles), seq, want, err)
			}
		}
		if _, err := kept.Prune(t.Context(), store.Now()); err != nil {
			t.Fatal(err)
		}
		before(100, critic.BaselineRuns)
		before(3, 0)
		if err := kept.DeletePipeline(t.Context(), "p", "web"); err != nil {
			t.Fatal(err)
		}
		before(100, 0)
	})
}

func TestGapsPastThoseTrackedStillBlockAndUseNoRound(t *testing.T) {
	t.Parallel()
	loop := startLoop(t, queue.Config{Store: testenv.SQLite(t).Open(t)})
	names := make([]string, 10_002)
	for i := range names {
		names[i] = fmt.Sprint("s", i)
	}
	submit(t, loop, "p", "r", declaring(names...), queue.Submission{Limits: store.Limits{MaxRounds: 1}})
	verdict := awaitStatus(t, loop, "p", "r", critic.StatusIncomplete)
	tracked := len(verdict.Gaps)
	if verdict.MoreGaps == 0 || tracked+verdict.MoreGaps != len(names) {
		t.Fatalf("it has %d gaps and %d more", tracked, verdict.MoreGaps)
	}
	if _, err := loop.AddStages(t.Context(), "p", "r", &critic.Record{Stages: stages(names[:tracked]...)}, queue.Submission{}); err != nil {
		t.Fatal(err)
	}
	if verdict = awaitStatus(t, loop, "p", "r", critic.StatusIncomplete); len(verdict.Gaps)+verdict.MoreGaps != len(names)-tracked {
		t.Errorf("it has %d gaps and %d more", len(verdict.Gaps), verdict.MoreGaps)
	}
}

func TestAQuietRunIsReviewedUnasked(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		loop := startLoop(t, queue.Config{Store: db.Open(t)})
		submit(t, loop, "p", "r", declaring("a"), queue.Submission{Quiet: time.Hour})
		awaitStatus(t, loop, "p", "r", critic.StatusWaiting)
		submit(t, loop, "p", "r", declaring("a", "b"), queue.Submission{Quiet: time.Millisecond})
		if verdict := awaitStatus(t, loop, "p", "r", critic.StatusIncomplete); verdict.Pass != 1 {
			t.Errorf("it took %d passes", verdict.Pass)
		}
	})
}

func TestALostPassIsQueuedAgain(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		kept := db.Open(t)
		submit(t, idleLoop(t, queue.Config{Store: kept, Critic: &critic.Critic{}}), "p", "r", declaring(), queue.Submission{})
		// As a replica leaves things that died an hour ago, holding the job.
		err := kept.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			runs, err := tx.LockRuns(ctx, store.Key{Project: "p", ID: "r"})
			if err != nil {
				return err
			}
			run := runs[0]
			run.DueAt = store.Now().Add(-time.Hour)
			_, err = tx.SQL.ExecContext(ctx, `UPDATE river_job SET state = 'running', attempt = 1, attempted_at = '`+run.DueAt.Format(time.DateTime)+`'`)
			return errors.Join(err, tx.SaveRuns(ctx, run))
		})
		if err != nil {
			t.Fatal(err)
		}
		loop := startLoop(t, queue.Config{Store: kept})
		awaitStatus(t, loop, "p", "r", critic.StatusComplete)
		if run, err := kept.Run(t.Context(), "p", "r"); err != nil || run.Loop.Restarts != 1 {
			t.Errorf("%+v %v", run, err)
		}
	})
}

func TestAFloodDoesNotStarveAnotherProject(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		var mu sync.Mutex
		var order []string
		noting := &critic.Rule{Propose: func(l *critic.Ledger, _ func(critic.Obligation)) {
			mu.Lock()
			defer mu.Unlock()
			order = append(order, l.Record.ID)
		}}
		loop := idleLoop(t, queue.Config{Store: db.Open(t), Critic: &critic.Critic{Rules: []*critic.Rule{noting}}, Workers: 1})
		for i := range 100 {
			submit(t, loop, "busy", fmt.Sprint("flood", i), declaring(), queue.Submission{})
		}
		submit(t, loop, "quiet", "last", declaring(), queue.Submission{})
		if err := loop.Start(t.Context()); err != nil {
			t.Fatal(err)
		}
		awaitStatus(t, loop, "quiet", "last", critic.StatusComplete)
		if err := loop.Stop(t.Context()); err != nil {
			t.Fatal(err)
		}
		if place := slices.Index(order, "last"); place > 20 {
			t.Errorf("it was reviewed after %d of the flood", place)
		}
	})
}

func TestARuleThatPanicsGivesError(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		broken := &critic.Rule{Propose: func(*critic.Ledger, func(critic.Obligation)) { panic("a NUL \x00") }}
		loop := idleLoop(t, queue.Config{Store: db.Open(t), Critic: &critic.Critic{Rules: []*critic.Rule{broken}}})
		submit(t, loop, "p", "r", declaring(), queue.Submission{})
		if err := loop.Start(t.Context()); err != nil {
			t.Fatal(err)
		}
		awaitStatus(t, loop, "p", "r", critic.StatusError)
		if err := loop.Stop(t.Context()); err != nil {
			t.Fatal(err)
		}
	})
}

// Two replicas take the same runs in opposite orders, with refusals among them, so that their batches collide.
func TestChangesInOneBatchStandAlone(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		const runs = 100
		loops := []*queue.Loop{startLoop(t, queue.Config{Store: db.Open(t)}), startLoop(t, queue.Config{Store: db.Open(t)})}
		var posting sync.WaitGroup
		for i := range runs {
			for replica, run := range []int{i, runs - 1 - i} {
				posting.Go(func() {
					record := declaring("a")
					record.ID = fmt.Sprint(run)
					_, err := loops[replica].Submit(t.Context(), "p", record, queue.Submission{})
					if _, refused := loops[replica].Retry(t.Context(), "p", fmt.Sprint(run)); err != nil || !errors.Is(refused, queue.ErrConflict) {
						t.Errorf("run %d: %v, %v", run, err, refused)
					}
				})
			}
		}
		posting.Wait()
		for run := range runs {
			if verdict := awaitStatus(t, loops[0], "p", fmt.Sprint(run), critic.StatusIncomplete); verdict.Revision != 1 || verdict.Pass != 1 {
				t.Errorf("run %d is at revision %d and pass %d", run, verdict.Revision, verdict.Pass)
			}
		}
	})
}

func TestResultsThatArriveTogetherEachMakeOneRevision(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		loop := startLoop(t, queue.Config{Store: db.Open(t), MaxRunSize: 64 << 10})
		stages := strings.Split("abcdefghijklmnopqrst", "")
		submit(t, loop, "p", "r", declaring(stages...), queue.Submission{})
		var workers sync.WaitGroup
		revisions := make(chan int, 2*len(stages))
		for _, gap := range awaitStatus(t, loop, "p", "r", critic.StatusIncomplete).Gaps {
			// Beside each result come its repeat, and one that is refused after it has changed the run.
			for _, summary := range []string{"", "", strings.Repeat("x", 64<<10)} {
				workers.Go(func() {
					stage := critic.Stage{Name: gap.Expects.Targets[0], Status: critic.StageSuccess, Summary: critic.Text{Value: summary}}
					receipt, err := loop.Report(t.Context(), "p", gap.ID, queue.Result{Attempt: 1, Work: critic.Record{Stages: []critic.Stage{stage}}})
					if errors.Is(err, queue.ErrTooLarge) != (summary != "") {
						t.Errorf("%d bytes for %s gave %v", len(summary), stage.Name, err)
					} else if err == nil && !receipt.Duplicate {
						revisions <- receipt.Revision
					}
				})
			}
		}
		workers.Wait()
		close(revisions)
		made := map[int]bool{}
		for revision := range revisions {
			made[revision] = true
		}
		if verdict := awaitStatus(t, loop, "p", "r", critic.StatusComplete); len(made) != len(stages) || verdict.Revision != 1+len(stages) {
			t.Errorf("the results made revisions %v, and the run is at %d", made, verdict.Revision)
		}
	})
}
