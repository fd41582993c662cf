// Package critic finds what a finished run owed and did not do.
//
// Rules and a model propose obligations, a ledger lists what was done, and
// Ledger.Settle subtracts one from the other. The package does no I/O.
package critic

import (
	"context"
	"errors"
	"fmt"
)

// ErrPermanent marks a model failure that no retry can fix.
var ErrPermanent = errors.New("retrying cannot help")

// ErrNothingToJudge refuses a record in which no critic has anything to read.
var ErrNothingToJudge = errors.New("the record has no stage, declaration or message to judge")

// Rule proposes obligations of one kind. It never decides whether they are met.
type Rule struct {
	Name    string
	Propose func(*Ledger) []Obligation
}

// Model proposes the obligations that no rule anticipated.
type Model interface {
	// Propose returns usage and memory even with an error, so that what was
	// spent is counted.
	Propose(ctx context.Context, brief Brief) (Proposals, error)
}

// Brief is what the model critic is given.
type Brief struct {
	Ledger *Ledger
	// Settled is what the rules found.
	Settled []Settlement
	// Memory is Proposals.Memory of the run's previous pass.
	Memory []byte
}

// Proposals is what the model critic returns.
type Proposals struct {
	// Obligations are grounded, and include those of earlier passes.
	Obligations []Obligation
	Dropped     []Dropped
	Memory      []byte
	Usage       Usage
}

// Critic runs passes. It is safe for concurrent use.
type Critic struct {
	Interpreter Interpreter
	Rules       []*Rule
	// Excuse reads a conversation for why an unmet obligation is no gap. It
	// returns Open when there is no such reason.
	Excuse func(*Ledger, *Obligation) (State, string)
	// Model is nil when only the rules run.
	Model Model
}

// Prior is what a pass knows beyond the record. The zero value is a first pass.
type Prior struct {
	// Scope makes gap ids unique to a run. It defaults to the record's id.
	Scope string
	// Opened holds the id of every gap that the run has had. A skip reason
	// added afterwards does not excuse one.
	Opened map[string]bool
	// Waivers maps a gap's id or fingerprint to the reason that excuses it.
	Waivers map[string]string
	// Baseline is the pipeline's recent complete runs.
	Baseline []Profile
	// Memory is Result.Memory of the previous pass.
	Memory []byte
}

// Result is a verdict with the working behind it.
type Result struct {
	Verdict Verdict
	Ledger  *Ledger
	// Settled holds every obligation, discharged ones included.
	Settled []Settlement
	// Memory is opaque. Store it and hand it to the next pass.
	Memory []byte
}

// Readable returns ErrNothingToJudge unless a configured critic has something to read.
func (c *Critic) Readable(record *Record) error {
	prose := c.Model != nil && (record.Goal != "" || record.Context != "")
	if len(record.Stages) == 0 && record.Declared.IsZero() && !prose {
		return ErrNothingToJudge
	}
	return nil
}

// Pass judges a record. With an error the result is still set: its status is
// StatusError, and it holds whatever the rules found.
func (c *Critic) Pass(ctx context.Context, record *Record, prior Prior) (*Result, error) {
	result := &Result{Ledger: NewLedger(record, c.Interpreter), Memory: prior.Memory}
	result.Ledger.Baseline, result.Ledger.excuse = prior.Baseline, c.Excuse
	result.Verdict = NewVerdict(record.ID, StatusError)
	err := c.Readable(record)
	if err == nil {
		c.runRules(result)
		err = c.runModel(ctx, result)
	}
	result.conclude(prior)
	if err != nil {
		result.Verdict.Status, result.Verdict.Reason = StatusError, err.Error()
	}
	return result, err
}

func (c *Critic) runRules(result *Result) {
	proposed, count := make([][]Obligation, len(c.Rules)), 0
	for i, rule := range c.Rules {
		proposed[i] = rule.Propose(result.Ledger)
		count += len(proposed[i])
	}
	result.Settled = make([]Settlement, 0, count)
	for i, rule := range c.Rules {
		result.settleAll(proposed[i], rule.Name)
	}
	result.Verdict.Critics = append(result.Verdict.Critics, RulesCritic)
}

func (c *Critic) runModel(ctx context.Context, result *Result) error {
	if c.Model == nil {
		return nil
	}
	proposals, err := c.Model.Propose(ctx, Brief{Ledger: result.Ledger, Settled: result.Settled, Memory: result.Memory})
	result.Verdict.Usage = proposals.Usage
	if proposals.Memory != nil {
		result.Memory = proposals.Memory
	}
	result.settleAll(proposals.Obligations, ModelCritic)
	result.Verdict.Dropped = append(result.Verdict.Dropped, proposals.Dropped...)
	if err != nil {
		return fmt.Errorf("model critic: %w", err)
	}
	result.Verdict.Critics = append(result.Verdict.Critics, ModelCritic)
	return nil
}

func (r *Result) settleAll(obligations []Obligation, rule string) {
	for i := range obligations {
		r.Settled = append(r.Settled, Settlement{Obligation: obligations[i]})
		settled := &r.Settled[len(r.Settled)-1]
		settled.Rule = rule
		r.Ledger.settle(settled)
	}
}
