package model

import (
	"slices"
	"strings"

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
}

func newReview(brief critic.Brief) (*review, error) {
	stored, err := readMemory(brief.Memory)
	if err != nil {
		return nil, err
	}
	r := &review{digest: newDigest(brief.Ledger), rules: brief.Settled, memory: stored, seen: map[string]bool{}}
	gone := func(version string) bool {
		key, _, _ := strings.Cut(version, ":")
		return r.digest.byKey[key] == nil
	}
	workLeft := slices.ContainsFunc(stored.Seen, func(version string) bool { return strings.HasPrefix(version, workPrefix) && gone(version) })
	workFailed := slices.ContainsFunc(stored.Items, func(i item) bool {
		return i.State == Done && i.By != "" && !gone(i.Line) && r.settleItem(i).State != critic.Discharged
	})
	// What met an obligation may no longer do so, and then everything is read again.
	if workLeft || workFailed {
		r.memory.Seen, r.memory.Items, r.memory.Cleared = nil, nil, nil
	}
	r.memory.Seen = slices.DeleteFunc(r.memory.Seen, gone)
	for _, version := range r.memory.Seen {
		r.seen[version] = true
	}
	r.memory.Items = slices.DeleteFunc(r.memory.Items, func(i item) bool { return gone(i.Line) })
	r.memory.Owed = slices.DeleteFunc(r.memory.Owed, func(o *owed) bool { return !r.relocate(o) })
	return r, nil
}

// relocate finds an earlier gap in this revision. It reports false for a
// retracted claim: any other obligation outlives the words that made it.
func (r *review) relocate(o *owed) bool {
	source := r.digest.byKey[o.Line]
	if source == nil {
		source, _ = r.digest.find(o.Obligation.Quote, o.Obligation.Category, "")
	}
	if source == nil {
		return o.Obligation.Category != critic.ClaimWithoutEvidence
	}
	o.Line = source.key
	source.place(&o.Obligation)
	return true
}

// place gives an obligation the line's position. A request, a promise or a new test can be met only by later work.
// Anything else, such as a claim or a source, may also rest on earlier work.
func (l *line) place(o *critic.Obligation) {
	o.At, o.By, o.Seq, o.Since = l.at, l.by, l.seq, 0
	if l.isWork() || o.Category == critic.RequestNotDone || o.Category == critic.CommitmentDropped {
		o.Since = l.seq
	}
}

// settle says where one of the model's gaps stands.
func (r *review) settle(o *owed) critic.Settlement {
	d, source := r.digest, r.digest.byKey[o.Line]
	o.Obligation.Related = nil
	for _, key := range o.Also {
		if also := d.byKey[key]; also != nil {
			o.Obligation.Related = append(o.Obligation.Related, also.at)
		}
	}
	settled := d.confirm(&o.Obligation, source, Done, d.byKey[o.DoneBy])
	if settled.State == critic.Open {
		settled = d.confirm(&o.Obligation, source, Excused, d.byKey[o.ExcusedBy])
	}
	if settled.State == critic.Open {
		read := 0
		if last := d.byKey[o.Read]; last != nil {
			read = last.seq
		}
		settled = d.refute(&o.Obligation, read)
	}
	lacksTool := func(a *critic.Action) bool { return a.Missing && shareStem(a.Command, o.Obligation.Action) }
	settled.ToolMissing = settled.State == critic.Open && slices.ContainsFunc(critic.After(d.ledger.Actions, o.Obligation.Since), lacksTool)
	return settled
}

// settled returns the model's gaps as they now stand, and everything else that it found owed.
func (r *review) settled() []critic.Settlement {
	var all []critic.Settlement
	for _, o := range r.memory.Owed {
		all = append(all, r.settle(o))
	}
	ruled := map[critic.Place][]string{}
	for i := range r.rules {
		ruled[r.rules[i].At] = append(ruled[r.rules[i].At], r.rules[i].Quote)
	}
	for _, i := range r.memory.Items {
		// What a rule has counted is not counted again.
		if settled := r.settleItem(i); !slices.ContainsFunc(ruled[settled.At], func(quote string) bool { return overlap(quote, i.Quote) }) {
			all = append(all, settled)
		}
	}
	return all
}

// settleItem gives an obligation that the model found to be no gap. Its citation decides only how it is counted.
func (r *review) settleItem(i item) critic.Settlement {
	source, cited := r.digest.byKey[i.Line], r.digest.byKey[i.By]
	o := critic.Obligation{
		Rule: critic.ModelCritic, Category: i.Category, Severity: critic.Medium, Action: i.Quote, Quote: i.Quote,
		Expects: critic.Expects{Kind: critic.KindCall}, Key: "model|" + fold(i.Quote), Turn: r.digest.ledger.TurnAt(source.seq),
	}
	source.place(&o)
	settled := r.digest.confirm(&o, source, i.State, cited)
	switch {
	case settled.State != critic.Open:
	case i.State == Done:
		settled.State, settled.Why = critic.Unverifiable, "the model takes it as done, but cites no call that shows it"
	case i.State == Open || i.State == Waiting && o.Turn == 0:
		settled.State, settled.Why = critic.Unverifiable, "the model found no call for it, and was not sure enough to report a gap"
	default:
		settled.State, settled.Why = critic.Excused, "the model found it "+string(i.State)
	}
	return settled
}

// applyAnswer records the answer to a request.
func (r *review) applyAnswer(request Request, answer Answer) {
	for _, judgement := range answer.Known {
		if number := labelNumber(judgement.Gap, "G"); number >= 1 && number <= len(request.known) {
			r.judge(request.known[number-1], judgement)
		}
	}
	earlier := len(r.memory.Owed)
	for _, proposal := range answer.Gaps {
		if reason, detail := r.addProposal(proposal, request.lines, earlier); reason != "" {
			r.memory.Dropped = append(r.memory.Dropped, critic.Dropped{
				Reason: reason, Detail: detail, Category: proposal.Category, Action: clip(proposal.Action, maxActionBytes),
				Evidence: r.digest.withPlaces(clip(proposal.Evidence, maxActionBytes)), Quote: clip(proposal.Quote, maxActionBytes),
			})
		}
	}
	r.memory.Dropped = r.memory.Dropped[max(0, len(r.memory.Dropped)-maxDropped):]
	r.memory.Items = slices.DeleteFunc(r.memory.Items, func(i item) bool { return slices.Contains(request.waiting, i) })
	for _, listed := range answer.Owed {
		r.addItem(listed)
	}
	for _, l := range request.lines {
		r.memory.Seen = append(r.memory.Seen, l.version())
	}
}

// addItem remembers an obligation that is no gap.
func (r *review) addItem(listed Item) {
	source, quote := r.digest.find(listed.Quote, listed.Category, listed.At)
	isValid := slices.Contains([]State{Done, Excused, Waiting, Open}, listed.State) && slices.Contains(critic.Categories, listed.Category)
	if source == nil || !isValid {
		return
	}
	i := item{Line: source.key, Quote: clip(quote, maxActionBytes), Category: categoryAt(source, listed.Category), State: listed.State}
	i.By = r.digest.citedKey(listed.By)
	if i.State == Done && r.settleItem(i).State != critic.Discharged {
		i.By = ""
	}
	isKnown := slices.ContainsFunc(r.memory.Items, func(other item) bool { return other.Line == i.Line && other.Quote == i.Quote }) ||
		slices.ContainsFunc(r.memory.Owed, func(o *owed) bool { return o.Line == i.Line && overlap(o.Obligation.Quote, i.Quote) })
	if !isKnown {
		r.memory.Items = append(r.memory.Items, i)
	}
}

// addProposal remembers a proposal that is grounded and new, or else returns the reason to drop it.
// earlier is how many of memory.Owed came from answers before this one.
func (r *review) addProposal(proposal Proposal, shown []*line, earlier int) (critic.DropReason, string) {
	source, obligation, reason, detail := r.digest.ground(proposal)
	if reason != "" {
		return reason, detail
	}
	source.place(&obligation)
	obligation.Turn = r.dueTurn(source)
	last := shown[len(shown)-1]
	if refuted := r.digest.refute(&obligation, last.seq); refuted.State == critic.Discharged {
		return critic.Refuted, "done at " + refuted.Evidence[0].At.String()
	}
	if known := r.repeated(&obligation, earlier); known != nil {
		return critic.Duplicate, "already known as: " + known.Action
	}
	o := &owed{Obligation: obligation, Line: source.key, Read: last.key}
	for _, label := range proposal.Also {
		if also := r.digest.cited(label); also != nil && !also.isWork() {
			o.Also = append(o.Also, also.key)
		}
	}
	r.memory.Owed = append(r.memory.Owed, o)
	return "", ""
}

// dueTurn returns the turn that left a gap, at whose stop the hook raises it, or 0 outside a conversation.
// That need not be the turn that owed it, which may have been interrupted or have ended on a question.
func (r *review) dueTurn(source *line) int {
	turn := r.digest.ledger.TurnAt(source.seq)
	for _, later := range r.digest.ledger.Turns {
		if later.Stage != source.stage || later.Number < turn {
			continue
		}
		turn = later.Number
		// After an earlier pass, all that is new belongs to the latest stop.
		if later.Ended && len(r.seen) == 0 {
			break
		}
	}
	return turn
}

// repeated returns the finding, if any, that is the same absence in other words.
func (r *review) repeated(proposed *critic.Obligation, earlier int) *critic.Obligation {
	for i := range r.rules {
		found := &r.rules[i]
		_, cleared := r.clearedByModel(i)
		// A rule only guesses that prose was met or excused, so the model may still report that as a gap.
		stands := !found.Prose && found.State != critic.Discharged || found.State == critic.Open && !cleared
		if stands && sameFinding(proposed, &found.Obligation) {
			return &found.Obligation
		}
	}
	for i, o := range r.memory.Owed {
		switch {
		case !sameFinding(proposed, &o.Obligation):
		case i < earlier || proposed.Key == "" || fold(proposed.Action) == fold(o.Obligation.Action):
			return &o.Obligation
		default:
			// One answer lists each gap once, so the same words owe a second thing.
			proposed.Key += "|" + fold(proposed.Action)
		}
	}
	return nil
}
