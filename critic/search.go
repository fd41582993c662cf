package critic

import (
	"slices"
	"sort"
	"strings"
)

// Searches that no index serves share a budget of steps, which keeps a pass
// linear in the size of the record. Real records use a small part of it.
const (
	baseSteps      = 200_000
	stepsPerAction = 40
	// shortReach is how far a search still looks each way once the budget is spent.
	shortReach = 24
)

// reach returns how many actions a search may look at in each direction.
func (l *Ledger) reach() int {
	return max(shortReach, baseSteps+stepsPerAction*len(l.Actions)-int(l.steps.Load()))
}

// near returns an action of the obligation's window that accept takes. It looks
// outward from the obligation, where the answer nearly always is, and then at
// the latest work, so that acting on a gap always closes it.
func (l *Ledger) near(actions []*Action, o *Obligation, accept func(*Action) bool) *Action {
	actions = after(actions, o.Since)
	middle, reach, step := len(before(actions, o.Seq)), l.reach(), 0
	defer func() { l.steps.Add(int64(step)) }()
	for ; step < reach && (step < middle || middle+step < len(actions)); step++ {
		if i := middle - 1 - step; i >= 0 && accept(actions[i]) {
			return actions[i]
		}
		if i := middle + step; i < len(actions) && accept(actions[i]) {
			return actions[i]
		}
	}
	return firstOf(actions[min(len(actions), max(middle+reach, len(actions)-reach)):], accept)
}

func firstOf(actions []*Action, accept func(*Action) bool) *Action {
	if i := slices.IndexFunc(actions, accept); i >= 0 {
		return actions[i]
	}
	return nil
}

func after(actions []*Action, since int) []*Action {
	return actions[sort.Search(len(actions), func(i int) bool { return actions[i].Seq > since }):]
}

func before(actions []*Action, until int) []*Action {
	return actions[:sort.Search(len(actions), func(i int) bool { return actions[i].Seq >= until })]
}

// containsAny reports whether text holds one of the lower-case words, in any case.
func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return containsFold(text, word) })
}

// containsFold searches without a lower-case copy of text, which may be a large output.
func containsFold(text, word string) bool {
	if word == "" || strings.Contains(text, word) {
		return true
	}
	// The word is not there in lower case, so a match has a capital: find it by that.
	for i := range len(text) {
		if c := text[i]; c >= 'A' && c <= 'Z' {
			for at := range min(len(word), i+1) {
				if word[at] == c+'a'-'A' && i-at+len(word) <= len(text) && strings.EqualFold(text[i-at:i-at+len(word)], word) {
					return true
				}
			}
		}
	}
	return false
}
