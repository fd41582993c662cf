package prose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

const (
	polite = `^(?:(?:ok|okay|yes|yeah|great|good|now|please|just|also|go ahead|let's|lets|can you|could you) )*`
	thing  = `(?: (?:it|this|that|them|these|everything|all|(?:all )?(?:the |these |your |our |my )?(?:changes?|fix|work|branch|commits?)))?`
	suffix = `(?: (?:up|now|next|again|too|please|first|for (?:it|this|me)|to (?:origin|remote|github|main|master)))*$`
)

type orderForm struct {
	kind critic.Kind
	form func() *regexp.Regexp
}

var (
	courtesy    = pattern(`^(?:please|pls|thanks|thx|)$`)
	clauseBreak = pattern(`(?:[,;&+] *| +(?:and|then) +)(?:(?:and|then) +)*`)
	// deferred marks an order that is denied, or meant for another time or person.
	deferred = anyOf(`*n't, no, not, dont, never, without, if, when, whenever, once, until, unless, before, after, each, every, always,
		i, we, to commit, to push, to run, to open, to create, should, how, why, what`)
	orderForms = []orderForm{
		{critic.KindCommit, pattern(polite + `(?:git )?commit` + thing + suffix)},
		{critic.KindPush, pattern(polite + `(?:git )?push` + thing + suffix)},
		{critic.KindPullRequest, pattern(polite + `(?:open|create|make|raise) (?:an? |the )?(?:draft )?(?:pr|pull request)` + suffix)},
		{critic.KindTest, pattern(polite + `(?:re-?)?run (?:all )?(?:the )?(?:unit )?(?:tests|test suite)` + suffix)},
	}
)

// MayOrder is a quick test that spares most messages from being parsed.
func MayOrder(message string) bool {
	return containsAny(strings.ToLower(message), "commit", "push", " pr", "pull request", "run ")
}

// IsOneClause reports whether a message says only one thing.
func IsOneClause(message string) bool {
	return !clauseBreak().MatchString(message) && len(Sentences(message)) == 1
}

// Orders reads the clauses that are a bare order to commit, push, open a pull request or run the tests.
func (s Sentence) Orders() []critic.Kind {
	if s.lead != "" || s.has(": ") || deferred().foundIn(s.plain) || strings.HasSuffix(s.plain, "?") && !s.has("can you", "could you") {
		return nil
	}
	var kinds []critic.Kind
	for _, clause := range clauseBreak().Split(strings.TrimRight(s.plain, ".!? "), -1) {
		clause = strings.TrimSpace(clause)
		if i := slices.IndexFunc(orderForms, func(order orderForm) bool { return order.form().MatchString(clause) }); i >= 0 {
			kinds = append(kinds, orderForms[i].kind)
		} else if len(kinds) > 0 && !strings.Contains(clause, " ") && !courtesy().MatchString(clause) {
			// "Begin, commit and rollback" is a list of names.
			return nil
		}
	}
	return kinds
}

var (
	promiseForm = pattern(`^(?:(?:now|next),? )?i(?:'ll| will) (?:now |next |also )?` +
		`(add|build|check|commit|create|delete|fix|implement|open|push|read|remove|rerun|run|test|update|verify|write)\b`)
	condition = anyOf(`?, no, nothing, if, when, whenever, once, until, unless, after, before, as, each, every, later, tomorrow, future,
		from now, next time, going forward, you, your`)
)

// Promise reads an unconditional "I will" that opens the sentence, and returns the order that it amounts to.
func (s Sentence) Promise() (order Sentence, found bool) {
	verb := promiseForm().FindStringSubmatchIndex(s.plain)
	if verb == nil || condition().foundIn(s.plain) {
		return Sentence{}, false
	}
	words := strings.Fields(s.Text)
	return Sentence{Text: strings.Join(words[len(strings.Fields(s.plain[:verb[2]])):], " "), plain: s.plain[verb[2]:]}, true
}
