package queue

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue/account"
)

var errNoModel = errors.New("a model is required, and this server has none: set LACUNA_MODEL")

// mostOpen bounds the open gaps that a run tracks at once, and so its memory. The rest are counted, and open as these close.
const mostOpen = 10_000

// inputs is what a pass reads beside the run.
type inputs struct {
	record   *critic.Record
	debts    []critic.Debt
	settings *store.Settings
	baseline []*store.Profile
	// gaps cannot change while the run keeps its revision and its job, but for their leases.
	gaps []*store.Gap
}

// judgement is a pass that has yet to be committed.
type judgement struct {
	revision int
	settings *store.Settings
	gaps     []*store.Gap
	verdict  critic.Verdict
	// These are stored as they are.
	memory, account, profile []byte
	// err is the critic's.
	err error
}

func (l *Loop) readInputs(ctx context.Context, run *store.Run) (in *inputs, err error) {
	whole, err := l.assemble(ctx, run)
	if err != nil {
		return nil, err
	}
	in = &inputs{record: &whole.Record, debts: whole.Debts}
	if in.settings, err = l.store.Settings(ctx, run.Project, run.Pipeline); err != nil {
		return nil, err
	}
	if in.gaps, err = l.store.GapsOf(ctx, run); err == nil && !in.settings.NoHistory {
		in.baseline, err = l.store.Baseline(ctx, run)
	}
	return in, err
}

// judge runs the critic, outside any transaction. With no inputs it reads them.
func (l *Loop) judge(ctx context.Context, run *store.Run, in *inputs) (_ *judgement, err error) {
	if in == nil {
		size := int64(min(run.Loop.Size, l.config.MaxRunSize))
		if err := l.recordBytes.Acquire(ctx, size); err != nil {
			return nil, err
		}
		defer l.recordBytes.Release(size)
		freeGarbage(int(size))
		if in, err = l.readInputs(ctx, run); err != nil {
			return nil, err
		}
	}
	prior, err := l.prior(run, in)
	if err != nil {
		return nil, err
	}
	record := in.record
	record.ID, record.Pipeline = run.ID, run.Pipeline
	if !in.settings.Declared.IsZero() {
		record.Declared = record.Declared.Merge(in.settings.Declared)
	}
	j := &judgement{revision: run.Revision, settings: in.settings, gaps: in.gaps, memory: run.Loop.Memory}
	j.verdict = critic.NewVerdict(run.ID, critic.StatusError)
	started := time.Now()
	j.err = recovering(func() error {
		if err := l.checkModel(run, in.settings); err != nil {
			return err
		}
		result, err := l.runCritic(ctx, run, record, prior)
		j.verdict, j.memory, j.account = result.Verdict, result.Memory, account.Of(result)
		if j.verdict.Status == critic.StatusComplete && run.Pipeline != "" {
			j.profile, err = json.Marshal(result.Profile())
		}
		return err
	})
	if j.err != nil {
		j.verdict.Status = critic.StatusError
		l.config.Logger.Warn("pass failed", "project", run.Project, "run", run.ID, "error", j.err)
	}
	l.countPass(&j.verdict, started)
	return j, nil
}

func (l *Loop) prior(run *store.Run, in *inputs) (prior critic.Prior, err error) {
	prior = critic.Prior{
		Scope: run.Project + "/" + run.ID + run.Loop.Salt, Memory: run.Loop.Memory, Debts: in.debts, MostOpen: mostOpen,
		Opened: map[string]bool{}, Waivers: map[string]string{}, RunWaivers: map[string]string{},
		FailOnFailed: run.Loop.FailOnFailed || in.settings.FailOnFailed,
	}
	for _, excuse := range in.settings.Excuses {
		prior.Waivers[excuse.Fingerprint] = excuse.Reason + " (a standing excuse by " + excuse.By + ")"
	}
	for _, gap := range in.gaps {
		for _, absence := range gap.Missing() {
			prior.Opened[absence.Fingerprint] = prior.Opened[absence.Fingerprint] || gap.State != store.GapProvisional
		}
		for _, waiver := range gap.Waivers {
			for _, absence := range waiver.Covers {
				prior.RunWaivers[absence.Fingerprint] = waiver.Reason
			}
		}
	}
	prior.Baseline = make([]critic.Profile, len(in.baseline))
	for i := 0; i < len(in.baseline) && err == nil; i++ {
		prior.Baseline[i], err = l.profiles.decode(in.baseline[i].JSON)
	}
	return prior, err
}

func (l *Loop) checkModel(run *store.Run, settings *store.Settings) error {
	if (run.Loop.RequireModel || settings.RequireModel) && l.config.Critic.Model == nil {
		return errNoModel
	}
	return nil
}

// profileCache saves decoding a profile again for each later run that has it in its baseline.
type profileCache struct {
	mu      sync.Mutex
	decoded map[string]critic.Profile
	size    int
}

const profileCacheSize = 8 << 20

func (c *profileCache) decode(encoded []byte) (critic.Profile, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	profile, known := c.decoded[string(encoded)]
	if known {
		return profile, nil
	}
	if err := json.Unmarshal(encoded, &profile); err != nil {
		return profile, err
	}
	if c.size += len(encoded); c.decoded == nil || c.size > profileCacheSize {
		c.decoded, c.size = map[string]critic.Profile{}, len(encoded)
	}
	c.decoded[string(encoded)] = profile
	return profile, nil
}
