package prose

import (
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// These read generously, because a wrong match only costs a gap that the model can still find.
var (
	negative = pattern(`n't\b|\b(?:no|not|dont|never|nothing|cannot|unable|without|stop|wait|hold|leave|skip\w*|instead|already|myself|` +
		`fail\w*|errors?|reject\w*|block\w*|denied|missing|except|flaky|unrelated|pre-?existing|un(?:tested|verified|committed|pushed))\b`)
	// noTrouble is good news in negative words.
	noTrouble = pattern(`\b(?:no|0|zero|without) (?:\w+ )?(?:fail\w*|errors?|skip\w*|warnings?|issues?|regressions?)\b`)
	handsOver = pattern(`\?|\b(?:want me|let me know|tell me|once you|when you|if you|your (?:go|ok|approval|confirmation|feedback|call)|waiting|please)\b`)
)

// topics holds the words by which people speak of each kind of action.
var topics = map[critic.Kind][]string{
	critic.KindTest: {"run", "ran ", "execut", "verif", "tested", "the tests", "no test"}, critic.KindLint: {"lint"}, critic.KindBuild: {"build", "compil"},
	critic.KindTypecheck: {"type", "tsc"}, critic.KindFormat: {"format", "fmt"}, critic.KindCheck: {""}, critic.KindCall: {""},
	critic.KindCommit: {"commit", "change", "clean"}, critic.KindPush: {"push", "commit", "remote", "branch"}, critic.KindPullRequest: {" pr ", " pr.", " pr,", " pr:", "pull", "push"},
}

// nearBytes is how far from a negative word its subject may stand.
const nearBytes = 40

// Doubts reports whether the message denies, withdraws or reports trouble with a kind of action.
func Doubts(message string, kind critic.Kind) bool {
	for line := range strings.Lines(message) {
		line = plain(line)
		if !(Sentence{plain: line}).has(topics[kind]...) {
			continue
		}
		line = noTrouble().ReplaceAllString(line, "")
		for _, at := range negative().FindAllStringIndex(line, -1) {
			if (Sentence{plain: line[max(0, at[0]-nearBytes):min(len(line), at[1]+nearBytes)]}).has(topics[kind]...) {
				return true
			}
		}
	}
	return false
}

// HandsOver reports whether the message asks the reader anything, or waits for them.
func HandsOver(message string) bool { return handsOver().MatchString(plain(message)) }

var failure = pattern(`\b(?:fail\w*|errors?|except|flaky|unrelated|pre-?existing)\b`)

// AdmitsFailure reports whether the message may own up to a check that still fails.
func AdmitsFailure(message string) bool {
	return failure().MatchString(noTrouble().ReplaceAllString(plain(message), ""))
}
