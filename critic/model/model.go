// Package model is the critic that asks a language model what a run owed and did not do.
//
// The model reads a digest of the record and does the subtraction. Code grounds
// each gap in the record, and checks each line that is cited to close one.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/prompts"
)

// Critic implements critic.Model. It is safe for concurrent use.
type Critic struct {
	config Config
	// send makes one request, whose answer may take up to output tokens.
	send func(ctx context.Context, request Request, output int) (reply, error)
	// slots bounds the requests in flight.
	slots chan struct{}
}

// New returns a critic for the model that config names. It sends nothing.
func New(config Config) (*Critic, error) {
	config = config.withDefaults()
	if err := config.validate(); err != nil {
		return nil, err
	}
	c := &Critic{config: config, send: newEndpoint(config).send, slots: make(chan struct{}, config.Concurrency)}
	if AgentProgram(config.Name) != "" {
		c.send = newInstalledAgent(config).send
	}
	return c, nil
}

// Config returns the settings in force, defaults included.
func (c *Critic) Config() Config { return c.config }

// Propose implements critic.Model. It sends only the lines that no earlier pass
// has had an answer for, so a pass that fails part-way loses nothing.
func (c *Critic) Propose(ctx context.Context, brief critic.Brief) (critic.Proposals, error) {
	r, err := newReview(brief)
	if err != nil {
		return critic.Proposals{}, err
	}
	account := &account{budget: c.config.Budget, spent: r.memory.Spent}
	account.usage = critic.Usage{Model: c.config.Name, Prompt: prompts.Version}
	err = c.review(ctx, r, account)

	r.memory.Spent = account.spent
	proposals := critic.Proposals{Settled: r.settled(), Cleared: r.cleared(), Dropped: r.memory.Dropped, Usage: account.usage}
	var encodeErr error
	proposals.Memory, encodeErr = json.Marshal(r.memory)
	return proposals, errors.Join(err, encodeErr)
}

// review asks about the parts in order, because a later part may withdraw or
// fulfil what an earlier one owes.
func (c *Critic) review(ctx context.Context, r *review, account *account) error {
	parts := r.parts(c.config)
	needed := 0
	for _, part := range parts {
		needed += r.request(part, c.config).Tokens()
	}
	if err := account.afford(needed); err != nil {
		return err
	}
	for _, part := range parts {
		if err := c.reviewPart(ctx, r, part, account); err != nil {
			return err
		}
	}
	return nil
}

func (c *Critic) reviewPart(ctx context.Context, r *review, part []*line, account *account) error {
	request := r.request(part, c.config)
	// In a conversation, the next stop asks about what did not fit. A pipeline has no next stop, and would wrongly pass.
	if request.overflows && len(r.digest.ledger.Turns) == 0 {
		return permanent(errors.New("what the run still owes does not fit one request; raise LACUNA_MODEL_CONTEXT"))
	}
	answer, err := c.ask(ctx, request, account)
	if halves := halve(part); errors.Is(err, errCutOff) && halves != nil {
		for _, half := range halves {
			if err := c.reviewPart(ctx, r, half, account); err != nil {
				return err
			}
		}
		return nil
	}
	if err != nil {
		return err
	}
	r.applyAnswer(request, answer)
	return nil
}

// DryRun returns the requests that Propose would make, and makes none. When
// there are several, Propose adds to each the gaps that the earlier ones opened.
func (c *Critic) DryRun(brief critic.Brief) ([]Request, error) {
	r, err := newReview(brief)
	if err != nil {
		return nil, err
	}
	var requests []Request
	for _, part := range r.parts(c.config) {
		requests = append(requests, r.request(part, c.config))
	}
	return requests, nil
}

// Body returns request as it goes to the endpoint.
func (c *Critic) Body(request Request) ([]byte, error) {
	return json.Marshal(newEndpoint(c.config).chatRequest(request.User, c.config.Output))
}

// account holds a run to its budget, and counts what this pass spends.
type account struct {
	budget, spent int
	usage         critic.Usage
}

func (a *account) afford(tokens int) error {
	if tokens == 0 || a.spent+tokens < a.budget {
		return nil
	}
	return permanent(fmt.Errorf("reading the record takes about %d more tokens, and the run has spent %d of its %d; raise LACUNA_MODEL_BUDGET",
		tokens, a.spent, a.budget))
}

// permanentError is critic.ErrPermanent without its words in the message.
type permanentError struct{ error }

func (e permanentError) Unwrap() []error { return []error{e.error, critic.ErrPermanent} }

func permanent(err error) error { return permanentError{err} }

// Recall is a critic.Model that sends nothing. It gives what earlier passes found, as it stands in the record now.
// Where the record has something that the model has not read, an error comes with those findings.
type Recall struct{}

var errUnread = errors.New("the model has not read all of the record")

// Propose implements critic.Model.
func (Recall) Propose(_ context.Context, brief critic.Brief) (critic.Proposals, error) {
	r, err := newReview(brief)
	if err != nil {
		return critic.Proposals{}, err
	}
	if len(r.parts(Config{}.withDefaults())) > 0 {
		err = errUnread
	}
	if len(r.memory.Seen) == 0 {
		// The findings are from another digest, such as an earlier release's, and the model must judge them again.
		return critic.Proposals{}, err
	}
	return critic.Proposals{Settled: r.settled(), Cleared: r.cleared(), Dropped: r.memory.Dropped}, err
}
