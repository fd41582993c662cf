package model

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

// known is an open gap that the model is asked to judge: own if the model found it, and otherwise review.rules[rule].
type known struct {
	own  *owed
	rule int
}

func (r *review) obligation(k known) *critic.Obligation {
	if k.own != nil {
		return &k.own.Obligation
	}
	return &r.rules[k.rule].Obligation
}

// inputPlace matches a place in the input, which the model would take for a line of the digest.
var inputPlace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` (?:at|after) (?:line \d+|/[\w/]+|\S+:\d+)`) })

// reason gives a rule's evidence for its gap.
func (r *review) reason(k known) string {
	if k.own != nil {
		return ""
	}
	found := &r.rules[k.rule]
	return " (a rule's guess: " + clip(inputPlace().ReplaceAllString(strings.TrimPrefix(found.Why, found.Basis+"; "), ""), 160) + ")"
}

// open lists the gaps that the model may close, up to a position of the timeline, newest first.
func (r *review) open(until int) []known {
	var open []known
	for _, o := range r.memory.Owed {
		if r.settle(o).State == critic.Open {
			open = append(open, known{own: o})
		}
	}
	for i := range r.rules {
		if found := &r.rules[i]; found.Prose && found.State == critic.Open && found.Seq <= until {
			if _, cleared := r.clearedByModel(i); !cleared {
				open = append(open, known{rule: i})
			}
		}
	}
	slices.SortStableFunc(open, func(a, b known) int { return cmp.Compare(r.obligation(b).Seq, r.obligation(a).Seq) })
	return open
}

// lineOf returns the line of words at which an obligation stands, or nil.
func (d *digest) lineOf(o *critic.Obligation) *line {
	first := sort.Search(len(d.lines), func(i int) bool { return d.lines[i].seq >= o.Seq })
	var found *line
	for _, l := range d.lines[first:] {
		if l.seq > o.Seq {
			break
		}
		if l.at == o.At && (found == nil || hasPhrase(fold(l.text), fold(o.Quote))) {
			found = l
		}
	}
	return found
}

// ruleKey identifies a rule's finding in every revision of the record.
func (r *review) ruleKey(i int) string {
	o := &r.rules[i].Obligation
	key := o.Rule + "|" + o.Absence() + "|" + o.Quote
	if source := r.digest.lineOf(o); source != nil {
		key += source.key
	}
	return hash(key)[:16]
}

// judge records the model's decision on a known gap.
func (r *review) judge(k known, judgement Judgement) {
	switch by := r.digest.citedKey(judgement.By); {
	case judgement.State == Open:
	case k.own == nil:
		if r.memory.Cleared == nil {
			r.memory.Cleared = map[string]item{}
		}
		r.memory.Cleared[r.ruleKey(k.rule)] = item{State: judgement.State, By: by}
	case judgement.State == Done:
		k.own.DoneBy = by
	case judgement.State == Excused || judgement.State == Waiting:
		k.own.ExcusedBy = by
	}
}

// clearedByModel returns what becomes of a rule's gap, if the model has found it to be none.
func (r *review) clearedByModel(i int) (critic.Settlement, bool) {
	found := &r.rules[i]
	if !found.Prose || found.State != critic.Open || len(r.memory.Cleared) == 0 {
		return critic.Settlement{}, false
	}
	judged := r.memory.Cleared[r.ruleKey(i)]
	settled := r.digest.confirm(&found.Obligation, r.digest.lineOf(&found.Obligation), judged.State, r.digest.byKey[judged.By])
	if judged.State == NotOwed {
		settled.State, settled.Why = critic.Excused, "the model read these words as owing nothing"
	}
	return settled, settled.State != critic.Open
}

// cleared returns the rules' gaps that the model has found to be none, by index.
func (r *review) cleared() map[int]critic.Settlement {
	cleared := map[int]critic.Settlement{}
	for i := range r.rules {
		if settled, isCleared := r.clearedByModel(i); isCleared {
			cleared[i] = settled
		}
	}
	return cleared
}
