package queue

import (
	"context"
	"errors"
	"fmt"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

var errDailyTokens = errors.New("the project has used up its tokens for the model today (UTC)")

// runCritic makes the pass on the project's account: with its own cache of the model's answers, and within its daily tokens.
func (l *Loop) runCritic(ctx context.Context, run *store.Run, record *critic.Record, prior critic.Prior) (*critic.Result, error) {
	judge := *l.config.Critic
	if judge.Model != nil {
		judge.Model = meteredModel{judge.Model, l, run.Project}
	}
	prior.Finished = true
	return judge.Pass(store.WithRun(ctx, run.Key()), record, prior)
}

// meteredModel counts what a project spends, and refuses once that has reached the day's limit.
type meteredModel struct {
	critic.Model
	loop    *Loop
	project string
}

func (m meteredModel) Propose(ctx context.Context, brief critic.Brief) (critic.Proposals, error) {
	limit := m.loop.config.DailyTokens
	spent, err := m.loop.store.TokensSpent(ctx, m.project, store.Now())
	if err == nil && spent >= limit {
		err = fmt.Errorf("%w: %d of %d; retry the run tomorrow, or raise LACUNA_MODEL_DAILY_TOKENS", errDailyTokens, spent, limit)
	}
	if err != nil {
		return critic.Proposals{Memory: brief.Memory}, err
	}
	proposals, err := m.Model.Propose(ctx, brief)
	tokens := proposals.Usage.PromptTokens + proposals.Usage.CompletionTokens
	return proposals, errors.Join(err, m.loop.store.SpendTokens(context.WithoutCancel(ctx), m.project, store.Now(), tokens))
}
