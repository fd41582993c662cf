package model

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
)

// maxDropped bounds the dropped proposals that a run keeps; the oldest go first.
const maxDropped = 200

// review is one pass over a record: what earlier passes found, and what this one adds.
type review struct {
	digest *digest
	rules  []critic.Settlement
	memory memory
	seen   map[string]bool
	states map[*owed]critic.State
}

func newReview(brief critic.Brief) (*review, error) {
	stored, err := readMemory(brief.Memory)
	if err != nil {
		return nil, err
	}
	r := &review{digest: newDigest(brief.Ledger), rules: brief.Settled, memory: stored, seen: map[string]bool{}, states: map[*owed]critic.State{}}
	// A line that has left the record is read afresh if it comes back.
	r.memory.Seen = slices.DeleteFunc(r.memory.Seen, func(key string) bool { return r.digest.byKey[key] == nil })
	for _, key := range r.memory.Seen {
		r.seen[key] = true
	}
	r.memory.Owed = slices.DeleteFunc(r.memory.Owed, func(o *owed) bool { return !r.relocate(o) })
	for _, o := range r.memory.Owed {
		r.settle(o)
	}
	return r, nil
}

// relocate finds an earlier obligation in this revision. It reports false for a
// retracted claim: any other obligation outlives the words that made it.
func (r *review) relocate(o *owed) bool {
	source := r.digest.byKey[o.Line]
	if source == nil {
		source = r.digest.find(fold(o.Obligation.Quote), o.Obligation.Category, "", nil)
	}
	if source == nil {
		return o.Obligation.Category != critic.ClaimWithoutEvidence
	}
	r.place(o, source)
	return true
}

// place puts an obligation at its line in the timeline.
func (r *review) place(o *owed, source *line) {
	obligation := &o.Obligation
	o.Line, obligation.At, obligation.By, obligation.Seq = source.key, source.at, source.by, source.seq
	obligation.Since, obligation.Turn = 0, r.digest.ledger.TurnAt(source.seq)
	if source.voice == voiceDid || obligation.Category == critic.RequestNotDone || obligation.Category == critic.CommitmentDropped {
		obligation.Since = source.seq
	}
}

// settle holds an obligation, with whatever citations code confirms, against the ledger.
func (r *review) settle(o *owed) critic.Settlement {
	o.Obligation.Excuse = r.excuse(o, r.digest.byKey[o.ExcusedBy])
	o.Obligation.Proof = r.proof(o, r.digest.byKey[o.DoneBy])
	if len(o.Obligation.Proof) == 0 {
		o.Obligation.Proof = r.namesake(o)
	}
	settled := r.digest.ledger.Settle(o.Obligation)
	r.states[o] = settled.State
	return settled
}

// open returns the model's gaps, oldest first.
func (r *review) open() []*owed {
	return slices.DeleteFunc(slices.Clone(r.memory.Owed), func(o *owed) bool { return r.states[o] != critic.Open })
}

func (r *review) obligations() []critic.Obligation {
	var obligations []critic.Obligation
	for _, o := range r.memory.Owed {
		obligations = append(obligations, o.Obligation)
	}
	return obligations
}

// absorb takes in the answer to a request.
func (r *review) absorb(request Request, answer Answer) {
	for _, closure := range answer.Closed {
		if number := labelNumber(closure.Gap, "G"); number >= 1 && number <= len(request.open) {
			r.cite(request.open[number-1], closure.Citation)
		}
	}
	for _, proposal := range answer.Obligations {
		if reason, detail := r.admit(proposal, request.lines); reason != "" {
			r.memory.Dropped = append(r.memory.Dropped, critic.Dropped{
				Reason: reason, Detail: detail, Category: proposal.Category, Action: clip(proposal.Action, maxActionBytes),
				Evidence: r.digest.withPlaces(clip(proposal.Evidence, maxActionBytes)), Quote: clip(proposal.Quote, maxActionBytes),
			})
		}
	}
	r.memory.Dropped = r.memory.Dropped[max(0, len(r.memory.Dropped)-maxDropped):]
	for _, l := range request.lines {
		r.memory.Seen = append(r.memory.Seen, l.key)
	}
}

// cite records the lines that the model says settle an obligation, and settles it again.
func (r *review) cite(o *owed, citation Citation) critic.Settlement {
	if cited := r.digest.cited(citation.DoneBy); cited != nil {
		o.DoneBy = cited.key
	}
	if cited := r.digest.cited(citation.ExcusedBy); cited != nil {
		o.ExcusedBy = cited.key
	}
	return r.settle(o)
}

// admit remembers a proposal that is grounded and new. It returns the reason, if
// there is one, why the proposal is no gap.
func (r *review) admit(proposal Proposal, shown []*line) (critic.DropReason, string) {
	o, reason, detail := r.ground(proposal, shown)
	if reason != "" {
		return reason, detail
	}
	settled := r.cite(o, proposal.Citation)
	known, state := r.known(&o.Obligation)
	if known == nil {
		r.memory.Owed = append(r.memory.Owed, o)
	}
	switch {
	case settled.State == critic.Discharged:
		return critic.Refuted, refutation(settled)
	case state == critic.Discharged:
		return critic.Refuted, "already met as: " + known.Action
	case known != nil:
		return critic.Duplicate, "already known as: " + known.Action
	}
	return "", ""
}

func refutation(settled critic.Settlement) string {
	if len(settled.Evidence) == 0 {
		return "the record shows it done"
	}
	return "done at " + settled.Evidence[0].At.String()
}

// known returns the finding, if any, that is the same absence in other words.
func (r *review) known(proposed *critic.Obligation) (*critic.Obligation, critic.State) {
	for i := range r.rules {
		if found := &r.rules[i]; same(proposed, &found.Obligation, found.State) {
			return &found.Obligation, found.State
		}
	}
	for _, o := range r.memory.Owed {
		if same(proposed, &o.Obligation, r.states[o]) {
			return &o.Obligation, r.states[o]
		}
	}
	return nil, ""
}
