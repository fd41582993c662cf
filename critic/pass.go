// Package critic finds what a finished run owed and did not do.
//
// A ledger lists what was done. Rules subtract it from what was declared, and a
// model subtracts it from what was said. The package does no I/O.
package critic

import (
	"context"
	"errors"
	"fmt"
	"slices"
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

// Model judges the prose of a record.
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
	// Settled holds the model's own obligations, those of earlier passes included.
	Settled []Settlement
	// Cleared replaces entries of Brief.Settled, by index. Only an open one that was read from prose can be.
	Cleared map[int]Settlement
	Dropped []Dropped
	Memory  []byte
	Usage   Usage
}

// Critic runs passes. It is safe for concurrent use.
type Critic struct {
	Interpreter Interpreter
	Rules       []*Rule
	// Settle holds one of the rules' obligations against the ledger.
	Settle func(*Ledger, Obligation) Settlement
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
	result.Ledger.Baseline = prior.Baseline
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
	for _, rule := range c.Rules {
		owed := rule.Propose(result.Ledger)
		result.Settled = slices.Grow(result.Settled, len(owed))
		for _, o := range owed {
			o.Rule = rule.Name
			settled := c.Settle(result.Ledger, o)
			if settled.Action == "" {
				settled.Action, settled.worded = settled.Owed().Describe(), true
			}
			result.Settled = append(result.Settled, settled)
		}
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
	for i, cleared := range proposals.Cleared {
		if found := &result.Settled[i]; found.Prose && found.State == Open {
			found.State, found.Why, found.Evidence, found.Cleared = cleared.State, cleared.Why, cleared.Evidence, true
			found.OwnWord = found.Turn == 0 && cleared.State != Discharged
		}
	}
	result.Settled = append(result.Settled, proposals.Settled...)
	result.Verdict.Dropped = append(result.Verdict.Dropped, proposals.Dropped...)
	if err != nil {
		return fmt.Errorf("model critic: %w", err)
	}
	result.Verdict.Critics = append(result.Verdict.Critics, ModelCritic)
	return nil
}
