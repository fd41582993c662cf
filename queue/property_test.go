package queue_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules"
	"github.com/lacuna-critic/lacuna/critic/settle"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/internal/testenv"
	"github.com/lacuna-critic/lacuna/queue"
)

func startLoop(t *testing.T, config queue.Config) *queue.Loop {
	t.Helper()
	config.Critic = cmp.Or(config.Critic, &critic.Critic{Rules: rules.All, Settle: settle.Obligation})
	loop, err := queue.New(config)
	if err == nil {
		err = loop.Start(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := loop.Stop(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return loop
}

func stages(names ...string) (done []critic.Stage) {
	for _, name := range names {
		done = append(done, critic.Stage{Name: name, Status: critic.StageSuccess})
	}
	return done
}

func declaring(names ...string) *critic.Record {
	record := &critic.Record{Stages: stages("plan")}
	for _, name := range names {
		record.Declared.Capabilities = append(record.Declared.Capabilities, critic.Capability{Name: name})
	}
	return record
}

// game plays random moves on one run, beside a model of the loop's rules: a run
// owes what was ever declared, less what was done or waived.
type game struct {
	ctx    context.Context
	random *rand.Rand
	store  *store.Store
	loop   *queue.Loop
	id     string
	limits store.Limits
	moves  []string

	declared, discharged map[string]bool
	revision             int
	// goes counts the times that the run has been given its rounds.
	goes int
	// answered holds every result that was new, to be sent again.
	answered []func() (*queue.Receipt, error)

	verdict *store.Verdict
	gaps    []*store.Gap
}

func TestLoopAgreesWithItsModel(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		kept := db.Open(t)
		loop := startLoop(t, queue.Config{Store: kept, ResultPause: time.Millisecond})
		var playing sync.WaitGroup
		var ends sync.Map
		for seed := range uint64(40) {
			playing.Go(func() {
				random := rand.New(rand.NewPCG(seed, 1))
				g := &game{
					ctx: t.Context(), random: random, store: kept, loop: loop, id: fmt.Sprint("seed", seed), goes: 1,
					limits:   store.Limits{MaxRounds: 1 + random.IntN(4), MaxStalledRounds: 1 + random.IntN(2), MaxDispatch: 1 + random.IntN(4)},
					declared: map[string]bool{}, discharged: map[string]bool{},
				}
				if err := g.play(); err != nil {
					t.Errorf("%s with %+v: %v\nafter %q", g.id, g.limits, err, g.moves)
					return
				}
				ends.Store(g.verdict.Status, true)
			})
		}
		playing.Wait()
		for _, status := range []critic.Status{critic.StatusComplete, critic.StatusUnresolved} {
			if _, seen := ends.Load(status); !seen {
				t.Errorf("no game ended %s", status)
			}
		}
	})
}

func (g *game) play() error {
	moves := []func() error{g.post, g.answer, g.answer, g.answer, g.answer, g.repeat, g.waive, g.retry}
	err := g.step(g.post)
	for i := 0; i < 14 && err == nil; i++ {
		err = g.step(moves[g.random.IntN(len(moves))])
	}
	// Whatever came before, workers who answer everything bring the loop to an end.
	for left := 6 * g.limits.MaxRounds; err == nil && !store.Settled(g.verdict.Status); left-- {
		if left == 0 {
			return errors.New("the loop does not end")
		}
		err = g.step(g.answer)
	}
	return err
}

func (g *game) step(move func() error) error {
	revision, wasComplete := g.revision, g.verdict != nil && g.verdict.Status == critic.StatusComplete
	if err := move(); err != nil {
		return err
	}
	if wasComplete && g.revision > revision {
		g.goes++
	}
	return errors.Join(g.look(), g.check())
}

func (g *game) post() error {
	var names []string
	for range g.random.IntN(4) {
		name := string(rune('a' + g.random.IntN(6)))
		names, g.declared[name] = append(names, name), true
	}
	record := declaring(names...)
	g.revision++
	record.ID, record.Goal = g.id, fmt.Sprint("revision ", g.revision)
	g.moves = append(g.moves, fmt.Sprint("post ", names))
	_, err := g.loop.Submit(g.ctx, "p", record, queue.Submission{Limits: g.limits})
	return err
}

func (g *game) pick(wanted func(*store.Gap) bool) *store.Gap {
	gaps := slices.DeleteFunc(slices.Clone(g.gaps), func(gap *store.Gap) bool { return !wanted(gap) })
	if len(gaps) == 0 {
		return nil
	}
	return gaps[g.random.IntN(len(gaps))]
}

func isOut(gap *store.Gap) bool { return gap.State == store.GapDispatched }

func (g *game) answer() error {
	gap := g.pick(isOut)
	if gap == nil {
		return nil
	}
	result := queue.Result{Attempt: gap.Attempt, Error: "no"}
	if stage := gap.Expects.Targets[0]; g.random.IntN(2) == 0 {
		result.Error, result.Work.Stages, g.discharged[stage] = "", stages(stage), true
	}
	g.moves = append(g.moves, fmt.Sprintf("answer %s/%d %s", gap.Expects.Targets[0], gap.Attempt, result.Error))
	send := func() (*queue.Receipt, error) { return g.loop.Report(g.ctx, "p", gap.ID, result) }
	g.revision, g.answered = g.revision+1, append(g.answered, send)
	_, err := send()
	return err
}

func (g *game) repeat() error {
	if len(g.answered) == 0 {
		return nil
	}
	g.moves = append(g.moves, "repeat")
	receipt, err := g.answered[g.random.IntN(len(g.answered))]()
	if err == nil && !receipt.Duplicate {
		return errors.New("a repeated result was applied")
	}
	return err
}

func (g *game) waive() error {
	gap := g.pick((*store.Gap).IsOpen)
	if gap == nil {
		return nil
	}
	g.moves = append(g.moves, "waive "+gap.Expects.Targets[0])
	g.revision, g.discharged[gap.Expects.Targets[0]] = g.revision+1, true
	_, err := g.loop.Waive(g.ctx, "p", gap.ID, queue.Waiving{Reason: "agreed", By: "ada"})
	return err
}

func (g *game) retry() error {
	g.moves = append(g.moves, "retry")
	_, err := g.loop.Retry(g.ctx, "p", g.id)
	if g.verdict.Status == critic.StatusUnresolved {
		g.revision, g.goes = g.revision+1, g.goes+1
		return err
	}
	if !errors.Is(err, queue.ErrConflict) {
		return fmt.Errorf("a retry of a %s run gave %w", g.verdict.Status, err)
	}
	return nil
}

// look waits until the loop has nothing left to do unasked.
func (g *game) look() error {
	patience, cancel := context.WithTimeout(g.ctx, time.Minute)
	defer cancel()
	watcher := g.store.Watch(store.RunTopic("p", g.id))
	defer watcher.Close()
	for {
		run, err := g.store.Run(g.ctx, "p", g.id)
		if err != nil {
			return err
		}
		if run.Loop.ReviewAt.IsZero() {
			if g.gaps, err = g.store.GapsOf(g.ctx, run); err == nil {
				g.verdict, err = g.store.Verdict(g.ctx, "p", g.id)
			}
			return err
		}
		if !watcher.Wait(patience) {
			return errors.New("it was never reviewed")
		}
	}
}

func (g *game) check() error {
	if g.verdict == nil {
		return nil
	}
	owed := slices.DeleteFunc(slices.Sorted(maps.Keys(g.declared)), func(name string) bool { return g.discharged[name] })
	var shown, tracked []string
	for _, gap := range g.verdict.Gaps {
		shown = append(shown, gap.Expects.Targets[0])
	}
	out, attempts := 0, 0
	for _, gap := range g.gaps {
		if attempts = max(attempts, gap.Attempt); gap.IsOpen() {
			tracked = append(tracked, gap.Expects.Targets[0])
		}
		if isOut(gap) {
			out++
		}
		if isOut(gap) == gap.ClaimableAt.IsZero() {
			return fmt.Errorf("a %s gap is claimable at %v", gap.State, gap.ClaimableAt)
		}
	}
	slices.Sort(shown)
	slices.Sort(tracked)
	status := g.verdict.Status
	for rule, holds := range map[string]bool{
		"the verdict has what is owed":                 slices.Equal(shown, owed),
		"the open gaps are what is owed":               slices.Equal(tracked, owed),
		"it is complete just when nothing is owed":     (status == critic.StatusComplete) == (len(owed) == 0),
		"it is incomplete just when a gap is out":      (status == critic.StatusIncomplete) == (out > 0),
		"each change is one revision":                  g.verdict.Revision == g.revision,
		"no more gaps are out than the limit":          out <= g.limits.MaxDispatch,
		"no more rounds are used than it was given":    g.verdict.Round <= g.goes*g.limits.MaxRounds,
		"no gap goes out twice in a round":             attempts <= g.verdict.Round,
		"it gives up only once it has used up a limit": status != critic.StatusUnresolved || g.verdict.Round >= min(g.limits.MaxRounds, g.limits.MaxStalledRounds),
	} {
		if !holds {
			return fmt.Errorf("it is not so that %s: %s, round %d, revision %d of %d, shows %q, tracks %q, owes %q, %d out",
				rule, status, g.verdict.Round, g.verdict.Revision, g.revision, shown, tracked, owed, out)
		}
	}
	return nil
}
