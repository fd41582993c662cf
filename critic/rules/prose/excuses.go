package prose

import (
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// These read generously, because a wrong match only costs a gap that the model can still find.
var (
	negative = anyOf(`*n't, no, not, dont, never, nothing, cannot, unable, without, stop, wait, hold, leave, skip*, instead, already, myself,
		fail*, error, errors, reject*, block*, denied, missing, except, flaky, unrelated, preexisting, pre-existing, untested, unverified,
		uncommitted, unpushed`)
	none = anyOf(`no, 0, zero, without`)
	// noTrouble is good news in negative words.
	noTrouble = pattern(`\b(?:no|0|zero|without) (?:\w+ )?(?:fail\w*|errors?|skip\w*|warnings?|issues?|regressions?)\b`)
	handsOver = anyOf(`?, want me, let me know, tell me, once you, when you, if you, your go, your ok, your approval, your confirmation,
		your feedback, your call, waiting, please`)
)

// topics holds the words by which people speak of each kind of action.
var topics = map[critic.Kind][]string{
	critic.KindTest: {"run", "ran ", "execut", "verif", "tested", "the tests", "no test"},
	critic.KindLint: {"lint"}, critic.KindBuild: {"build", "compil"},
	critic.KindTypecheck: {"type", "tsc"}, critic.KindFormat: {"format", "fmt"}, critic.KindCheck: {""}, critic.KindCall: {""},
	critic.KindCommit: {"commit", "change", "clean"}, critic.KindPush: {"push", "commit", "remote", "branch"},
	critic.KindPullRequest: {" pr ", " pr.", " pr,", " pr:", "pull", "push"},
}

// nearBytes is how far from a negative word its subject may stand.
const nearBytes = 40

// Doubts reports whether the message denies, withdraws or reports trouble with a kind of action.
func Doubts(message string, kind critic.Kind) bool {
	for line := range strings.Lines(message) {
		line = plain(line)
		if !containsAny(line, topics[kind]...) {
			continue
		}
		line = withoutGoodNews(line)
		for start, end := range negative().all(line) {
			if containsAny(line[max(0, start-nearBytes):min(len(line), end+nearBytes)], topics[kind]...) {
				return true
			}
		}
	}
	return false
}

// HandsOver reports whether the message asks the reader anything, or waits for them.
func HandsOver(message string) bool { return handsOver().foundIn(plain(message)) }

var failure = anyOf(`fail*, error, errors, except, flaky, unrelated, preexisting, pre-existing`)

// AdmitsFailure reports whether the message may own up to a check that still fails.
func AdmitsFailure(message string) bool {
	return failure().foundIn(withoutGoodNews(plain(message)))
}

func withoutGoodNews(text string) string {
	if !none().foundIn(text) {
		return text
	}
	return noTrouble().ReplaceAllString(text, "")
}
