// Package critic finds what a finished run owed and did not do.
//
// A ledger lists what was done. Rules subtract it from what was declared, and a
// model subtracts it from what was said. The package does no I/O.
package critic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrPermanent marks a failure that no retry can fix.
var ErrPermanent = errors.New("retrying cannot help")

// ErrNothingToJudge refuses a record in which no critic has anything to read.
var ErrNothingToJudge = errors.New("the record has no stage, declaration or message to judge")

// Rule proposes obligations of one kind. It never decides whether they are met.
type Rule struct {
	Name string
	// Propose calls owe for each obligation. A list of them all could take too much memory.
	Propose func(l *Ledger, owe func(Obligation))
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

// Result is a verdict with the working behind it.
type Result struct {
	Verdict Verdict
	// Record is the one that was judged. The ledger's lacks any work for a gap that failed or is stale.
	Record *Record
	Ledger *Ledger
	// Settled holds every obligation, discharged ones included unless Prior.VerdictOnly is set.
	Settled []Settlement
	// Memory is opaque. Store it and hand it to the next pass.
	Memory []byte

	// waivers is Prior.Waivers, and gapIDs is keyed by Obligation.Absence.
	waivers, gapIDs map[string]string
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
	prior.Waivers = byAbsence(prior.Waivers)
	ledger, rejected := ledgerOfValidWork(record, c.Interpreter)
	ledger.Baseline, ledger.scope = prior.Baseline, cmp.Or(prior.Scope, record.ID)
	result := &Result{Record: record, Ledger: ledger, Memory: prior.Memory, waivers: prior.Waivers}
	result.Verdict = NewVerdict(record.ID, StatusError)
	err := c.Readable(record)
	if err == nil {
		c.runRules(result, &prior)
		c.settleDebts(result, &prior)
		err = c.runModel(ctx, result)
	}
	result.dropRepeats()
	result.conclude(&prior, rejected)
	if err == nil && prior.Finished && result.Verdict.Status == StatusComplete {
		err = result.Ledger.cutShort()
	}
	if err != nil {
		result.Verdict.Status, result.Verdict.Reason = StatusError, err.Error()
	}
	return result, err
}

func (c *Critic) runRules(result *Result, prior *Prior) {
	room := cmp.Or(prior.MostOpen, math.MaxInt)
	for _, rule := range c.Rules {
		rule.Propose(result.Ledger, func(o Obligation) {
			o.Rule = rule.Name
			settled := c.settle(result.Ledger, o)
			if prior.VerdictOnly && settled.State == Discharged && settled.Cause == "" {
				result.Verdict.Checked++
				return
			}
			if settled.State == Open && !prior.waives(&settled) {
				room--
				// Past the limit, an obligation that is already a gap is still kept, or that gap would seem to have closed.
				if room < 0 && !prior.hasOpened(&settled) {
					result.Verdict.MoreGaps++
					return
				}
			}
			result.Settled = append(result.Settled, settled)
		})
	}
	result.Verdict.Critics = append(result.Verdict.Critics, RulesCritic)
}

func (c *Critic) settle(l *Ledger, o Obligation) Settlement {
	settled := Settlement{Obligation: o, State: Open, Why: o.Absent}
	if o.Absent == "" {
		settled = c.Settle(l, o)
	}
	if settled.Action == "" {
		settled.Action, settled.autoWorded = settled.Owed().Describe(), true
	}
	return settled
}

func (c *Critic) runModel(ctx context.Context, result *Result) error {
	if c.Model == nil {
		if result.Record.hasProse() {
			result.Verdict.Notice = SkimmedNotice
		}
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
			found.TakenOnTrust = found.Turn == 0 && cleared.State != Discharged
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

// dropRepeats leaves out an obligation about a command that another gap's evidence already names.
func (r *Result) dropRepeats() {
	told := map[string]bool{}
	for i := range r.Settled {
		if s := &r.Settled[i]; s.State == Open && s.Cause == "" && s.Tried != "" {
			told[s.Tried] = true
		}
	}
	if len(told) > 0 {
		r.Settled = slices.DeleteFunc(r.Settled, func(s Settlement) bool { return told[s.Cause] })
	}
}

// cutShort refuses to call a run complete without a file's last line, which is where a claim usually stands.
func (l *Ledger) cutShort() error {
	for s := range l.Record.Stages {
		if stage := &l.Record.Stages[s]; stage.CutAt > 0 && l.Current(s) {
			at := Place{File: stage.At.File, Line: stage.CutAt}
			return fmt.Errorf("%w: the file's last line (%s) is damaged and may have owed something; give the whole file", ErrPermanent, at)
		}
	}
	return nil
}
