package client_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// owing returns a record, with an id that needs escaping, that declares stages and ran none.
func owing(t *testing.T, stages ...string) client.Record {
	record := client.Record{ID: t.Name() + " #1?"}
	for _, name := range stages {
		record.Declared.Capabilities = append(record.Declared.Capabilities, client.Capability{Name: name})
	}
	return record
}

func runStage(_ context.Context, gap client.Dispatch) (client.Input, error) {
	return client.Stage{Name: gap.Expects.Targets[0]}, nil
}

func wantStatus(t *testing.T, verdict *critic.Verdict, err error, want critic.Status) {
	t.Helper()
	_, notComplete := errors.AsType[*client.NotCompleteError](err)
	if verdict == nil || verdict.Status != want || notComplete == (want == critic.StatusComplete) {
		t.Fatalf("got %+v, %v; want %s", verdict, err, want)
	}
}

// lossy lets each POST reach the server and loses its first answer.
type lossy struct{ seen sync.Map }

func (l *lossy) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if _, again := l.seen.LoadOrStore(request.Header.Get("Idempotency-Key"), true); err != nil || again {
		return response, err
	}
	return nil, errors.Join(io.ErrUnexpectedEOF, response.Body.Close())
}

func TestAgainstAServer(t *testing.T) {
	tests := map[string]func(*testing.T, *testenv.Server, *client.Client){
		"lost answers repeat no work":           lostAnswersRepeatNoWork,
		"gaps are handled in parallel":          gapsAreHandledInParallel,
		"failure is unresolved, and resumes":    failureIsUnresolvedAndResumes,
		"a refused result is tried again":       aRefusedResultIsTriedAgain,
		"slow work keeps its lease":             slowWorkKeepsItsLease,
		"the deadline stops a hung handler":     theDeadlineStopsAHungHandler,
		"cancelling gives the gap back":         cancellingGivesTheGapBack,
		"a running stage does not hold it open": aRunningStageEndsTheGate,
		"a gap waived under its handler":        aGapWaivedUnderItsHandler,
		"single calls":                          singleCalls,
	}
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server := testenv.Serve(t, db)
		for name, test := range tests {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, server, must(client.New(server.URL, server.Token)))
			})
		}
	})
}

func lostAnswersRepeatNoWork(t *testing.T, server *testenv.Server, _ *client.Client) {
	lacuna := must(client.New(server.URL, server.Token, client.WithTransport(&lossy{})))
	var handled atomic.Int32
	verdict, err := lacuna.Gate(t.Context(), owing(t, "build", "test"), func(ctx context.Context, gap client.Dispatch) (client.Input, error) {
		handled.Add(1)
		return runStage(ctx, gap)
	}, client.GateOptions{})
	wantStatus(t, verdict, err, critic.StatusComplete)
	if handled.Load() != 2 || verdict.Revision != 3 {
		t.Errorf("%d gaps handled, revision %d", handled.Load(), verdict.Revision)
	}
}

func gapsAreHandledInParallel(t *testing.T, _ *testenv.Server, lacuna *client.Client) {
	var together sync.WaitGroup
	together.Add(3)
	verdict, err := lacuna.Gate(t.Context(), owing(t, "a", "b", "c"), func(ctx context.Context, gap client.Dispatch) (client.Input, error) {
		together.Done()
		together.Wait()
		return runStage(ctx, gap)
	}, client.GateOptions{Parallel: 3})
	wantStatus(t, verdict, err, critic.StatusComplete)
}

func failureIsUnresolvedAndResumes(t *testing.T, _ *testenv.Server, lacuna *client.Client) {
	var failures []error
	options := client.GateOptions{OnFailure: func(_ client.Dispatch, err error) { failures = append(failures, err) }}
	verdict, err := lacuna.Gate(t.Context(), owing(t, "deploy"), func(context.Context, client.Dispatch) (client.Input, error) {
		return nil, io.ErrClosedPipe
	}, options)
	wantStatus(t, verdict, err, critic.StatusUnresolved)
	if len(failures) != 2 || !errors.Is(failures[1], io.ErrClosedPipe) {
		t.Errorf("failures: %v", failures)
	}
	verdict, err = lacuna.Gate(t.Context(), owing(t, "deploy"), runStage, options)
	wantStatus(t, verdict, err, critic.StatusComplete)
}

func aRefusedResultIsTriedAgain(t *testing.T, _ *testenv.Server, lacuna *client.Client) {
	var failure error
	verdict, err := lacuna.Gate(t.Context(), owing(t, "deploy"), func(ctx context.Context, gap client.Dispatch) (client.Input, error) {
		if gap.Attempt == 1 {
			return client.File{Data: []byte(`{"stages": [`)}, nil
		}
		return runStage(ctx, gap)
	}, client.GateOptions{OnFailure: func(_ client.Dispatch, err error) { failure = err }})
	wantStatus(t, verdict, err, critic.StatusComplete)
	if failure == nil || !strings.Contains(failure.Error(), "refused") {
		t.Errorf("failure: %v", failure)
	}
}

func slowWorkKeepsItsLease(t *testing.T, _ *testenv.Server, lacuna *client.Client) {
	const lease = 2 * time.Second
	verdict, err := lacuna.Gate(t.Context(), owing(t, "deploy"), func(ctx context.Context, gap client.Dispatch) (client.Input, error) {
		time.Sleep(lease + lease/10)
		if rival, err := lacuna.Claim(ctx, client.ClaimOptions{RunID: gap.RunID}); err != nil || len(rival.Gaps) > 0 {
			t.Errorf("a rival's claim: %+v, %v", rival, err)
		}
		return runStage(ctx, gap)
	}, client.GateOptions{RunOptions: client.RunOptions{Lease: lease}})
	wantStatus(t, verdict, err, critic.StatusComplete)
}

func theDeadlineStopsAHungHandler(t *testing.T, _ *testenv.Server, lacuna *client.Client) {
	verdict, err := lacuna.Gate(t.Context(), owing(t, "deploy"), func(ctx context.Context, _ client.Dispatch) (client.Input, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}, client.GateOptions{RunOptions: client.RunOptions{Deadline: time.Second}})
	wantStatus(t, verdict, err, critic.StatusUnresolved)
}

func cancellingGivesTheGapBack(t *testing.T, _ *testenv.Server, lacuna *client.Client) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	record := owing(t, "deploy")
	_, err := lacuna.Gate(ctx, record, func(context.Context, client.Dispatch) (client.Input, error) {
		cancel()
		return nil, context.Canceled
	}, client.GateOptions{})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if claimed := must(lacuna.Claim(t.Context(), client.ClaimOptions{RunID: record.ID})); len(claimed.Gaps) != 1 {
		t.Errorf("%+v", claimed)
	}
}

func aRunningStageEndsTheGate(t *testing.T, _ *testenv.Server, lacuna *client.Client) {
	record := owing(t, "deploy")
	record.Stages = client.Stages{{Name: "deploy", Status: critic.StageRunning}}
	verdict, err := lacuna.Gate(t.Context(), record, runStage, client.GateOptions{})
	wantStatus(t, verdict, err, critic.StatusWaiting)
}

func aGapWaivedUnderItsHandler(t *testing.T, _ *testenv.Server, lacuna *client.Client) {
	verdict, err := lacuna.Gate(t.Context(), owing(t, "deploy"), func(ctx context.Context, gap client.Dispatch) (client.Input, error) {
		if err := lacuna.Waive(ctx, gap.ID, "frozen"); err != nil {
			t.Error(err)
		}
		must(lacuna.Settle(ctx, gap.RunID))
		return runStage(ctx, gap)
	}, client.GateOptions{})
	wantStatus(t, verdict, err, critic.StatusComplete)
}

func singleCalls(t *testing.T, _ *testenv.Server, lacuna *client.Client) {
	ctx := t.Context()
	files := client.Files{
		{Name: "plan.yaml", Data: []byte("declared: {capabilities: [build, test, deploy], targets: {locale: [en, de]}}")},
		{Name: "build.json", Data: []byte(`{"stages": [{"name": "build"}]}`)},
	}
	id := must(lacuna.Post(ctx, files, client.PostOptions{Draft: true})).ID
	stage := client.Stage{Name: "test"}
	stage.Cover("locale", "en")
	stage.Cover("locale", "de")
	must(lacuna.AddStages(ctx, id, stage, true))
	must(lacuna.Review(ctx, id))
	verdict := must(lacuna.Get(ctx, id, time.Minute))
	if len(verdict.Gaps) != 1 || verdict.Gaps[0].At.File != "plan.yaml" {
		t.Fatalf("%+v", verdict)
	}
	if err := errors.Join(
		lacuna.PostSession(ctx, client.Session{ID: "s1", Host: "codex", Verdict: *verdict}),
		lacuna.Waive(ctx, verdict.Gaps[0].ID, "frozen"),
	); err != nil {
		t.Fatal(err)
	}
	verdict, err := lacuna.Settle(ctx, id)
	wantStatus(t, verdict, err, critic.StatusComplete)

	_, err = lacuna.Post(ctx, stage, client.PostOptions{RunOptions: client.RunOptions{RequireModel: true}})
	if problem, ok := errors.AsType[*client.Problem](err); !ok || !strings.Contains(problem.Detail, "model") {
		t.Errorf("a run that requires a missing model: %v", err)
	}
}
