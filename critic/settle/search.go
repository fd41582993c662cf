package settle

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// near returns an action of the obligation's window that accept takes. It looks
// outward from the obligation, where the answer nearly always is.
func near(actions []*critic.Action, o *critic.Obligation, accept func(*critic.Action) bool) *critic.Action {
	actions = critic.After(actions, o.Since)
	middle := len(critic.Before(actions, o.Seq))
	for step := 0; step < middle || middle+step < len(actions); step++ {
		if i := middle - 1 - step; i >= 0 && accept(actions[i]) {
			return actions[i]
		}
		if i := middle + step; i < len(actions) && accept(actions[i]) {
			return actions[i]
		}
	}
	return nil
}

func firstOf(actions []*critic.Action, accept func(*critic.Action) bool) *critic.Action {
	if i := slices.IndexFunc(actions, accept); i >= 0 {
		return actions[i]
	}
	return nil
}

func leaf(normalPath string) string { return normalPath[strings.LastIndexByte(normalPath, '/')+1:] }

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
