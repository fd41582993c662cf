package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lacuna-critic/lacuna/critic"
)

// Model is a model critic that can say what a pass would cost.
type Model interface {
	critic.Model
	// Estimate returns the prompt tokens that Propose would send. It errs high.
	Estimate(critic.Brief) (int, error)
}

// NoModel is the saved choice of a user who has declined a model.
const NoModel = "off"

// AddModelHint follows a note that no model read a session.
const AddModelHint = "To add one, with no key: `lacuna install claude-code --model claude-code`, or the same for codex or gemini-cli."

// ChosenModel returns what ChooseModel last saved for a host, or "".
func (a *Agent) ChosenModel(host string) string {
	saved, _ := os.ReadFile(a.path("model", host))
	return strings.TrimSpace(string(saved))
}

// ChooseModel saves which model may read a host's sessions. An empty name forgets the choice.
func (a *Agent) ChooseModel(host, name string) error {
	if name != "" {
		return writeFile(a.path("model", host), []byte(name+"\n"))
	}
	return os.RemoveAll(a.path("model", host))
}

// memoryPath is where the model's findings in a transcript are kept. With them the
// model is sent only what is new, and its budget is the session's.
func (a *Agent) memoryPath(r *reading) string {
	// Codex compresses a transcript after a week.
	return a.path("state", fileName("model\x00"+strings.TrimSuffix(r.transcript.Path, ".zst")))
}

// pass judges a reading with the rules and, unless it is nil, a model that starts
// from its earlier findings. If only the model fails, the result comes with the error.
func (a *Agent) pass(ctx context.Context, r *reading, model critic.Model) (*critic.Result, error) {
	rules, err := a.Rules(r.dir)
	if err != nil {
		return nil, err
	}
	judge, prior := *rules, critic.Prior{}
	if judge.Model = model; model != nil {
		prior.Memory, _ = os.ReadFile(a.memoryPath(r))
	}
	return judge.Pass(ctx, r.record, prior)
}

// passOffline judges a reading with the rules and whatever the model has already found in it.
func (a *Agent) passOffline(ctx context.Context, r *reading) (*critic.Result, error) {
	if _, err := os.Stat(a.memoryPath(r)); err != nil {
		return a.pass(ctx, r, nil)
	}
	result, err := a.pass(ctx, r, a.Recall)
	if result == nil {
		return nil, err
	}
	// Recall fails where the session has gone on. The verdict then lists only the rules as its critics.
	return result, nil
}

// passAndRemember asks the model about what is new, and keeps its findings. Passes
// over one transcript take turns, so that no line is paid for twice.
func (a *Agent) passAndRemember(ctx context.Context, r *reading, model critic.Model) (*critic.Result, error) {
	path := a.memoryPath(r)
	unlock, err := lock(ctx, path)
	if err != nil {
		result, passErr := a.passOffline(ctx, r)
		return result, cmp.Or(passErr, err)
	}
	defer unlock()
	result, err := a.pass(ctx, r, model)
	if result == nil {
		return nil, err
	}
	return result, cmp.Or(err, writeFile(path, result.Memory))
}

// Estimate is what it would take for the model to read some sessions.
type Estimate struct {
	// Sessions hold something that the model has not read, and Tokens is its size as a prompt.
	Sessions []*Session
	Tokens   int
	// NoModel counts the sessions of hosts for which the user has chosen no model.
	NoModel int
}

// StandIn takes the model's place in a pass. It is shown what the model would be asked, and nothing is sent.
type StandIn func(critic.Brief) error

// Propose proposes nothing.
func (s StandIn) Propose(_ context.Context, brief critic.Brief) (critic.Proposals, error) {
	return critic.Proposals{}, s(brief)
}

// Estimate works out what Review would send for the sessions.
func (a *Agent) Estimate(ctx context.Context, sessions []*Session) (Estimate, error) {
	var estimate Estimate
	var mutex sync.Mutex
	var failure error
	a = a.withFixedConfig()
	inParallel(ctx, sessions, func(s *Session) {
		model, err := a.Model(s.Host)
		tokens := 0
		if model != nil {
			tokens, err = a.unreadTokens(ctx, s, model)
		}
		mutex.Lock()
		defer mutex.Unlock()
		if failure = cmp.Or(failure, err); model == nil {
			estimate.NoModel++
		} else if tokens > 0 {
			estimate.Sessions, estimate.Tokens = append(estimate.Sessions, s), estimate.Tokens+tokens
		}
	})
	slices.SortFunc(estimate.Sessions, func(a, b *Session) int { return b.Ended.Compare(a.Ended) })
	return estimate, cmp.Or(ctx.Err(), failure)
}

func (a *Agent) unreadTokens(ctx context.Context, s *Session, model Model) (tokens int, err error) {
	r, err := a.read(s.transcript, s.Dir)
	if err != nil {
		return 0, err
	}
	_, err = a.pass(ctx, r, StandIn(func(brief critic.Brief) (err error) {
		tokens, err = model.Estimate(brief)
		return err
	}))
	return tokens, err
}

const (
	sessionsAtOnce = 4
	// After so many failures in a row, the fault is the model's and not a session's.
	failuresInARow = 3
)

// Review has the model read the sessions, in order. What it finds in each is kept
// at once, and later scans include it. It returns an error for each session that failed.
func (a *Agent) Review(ctx context.Context, sessions []*Session, progress func(done, total int)) (failures []error) {
	var mutex sync.Mutex
	done, inARow := 0, 0
	var group errgroup.Group
	group.SetLimit(sessionsAtOnce)
	for _, s := range sessions {
		group.Go(func() error {
			mutex.Lock()
			giveUp := inARow >= failuresInARow || ctx.Err() != nil
			mutex.Unlock()
			var err error
			if !giveUp {
				err = a.review(ctx, s)
			}
			mutex.Lock()
			defer mutex.Unlock()
			if err != nil {
				failures, inARow = append(failures, fmt.Errorf("%s: %w", s.Path, err)), inARow+1
			} else if !giveUp {
				inARow = 0
			}
			done++
			progress(done, len(sessions))
			return nil
		})
	}
	_ = group.Wait()
	return failures
}

func (a *Agent) review(ctx context.Context, s *Session) error {
	model, err := a.Model(s.Host)
	if err != nil {
		return err
	}
	r, err := a.read(s.transcript, s.Dir)
	if err != nil {
		return err
	}
	result, err := a.passAndRemember(ctx, r, model)
	if result != nil {
		a.cache(a.summarise(r, result))
	}
	return err
}
