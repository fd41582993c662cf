package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// isVerdict reports whether the claim gives the result of a check.
func (c claimed) isVerdict() bool {
	if c.statement.Sense == prose.Verify && c.deed.Kind.IsCheck() && c.deed.Kind != critic.KindCheck {
		return true
	}
	return c.statement.Sense == prose.Pass && (c.deed.Passing || c.deed.Kind == critic.KindCI || c.deed.Kind == critic.KindCommand)
}

// passClaims owes a passing run for each "it passes".
func passClaims(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	eachClaim(l, func(c claimed) {
		if !c.isVerdict() || c.relays(l) {
			return
		}
		s, t, o := c.statement, c.turn, c.owe()
		o.Expects.Passing = o.Expects.Kind.IsCheck()
		everything := hasWord(s.Subject, "all", "everything")
		o.Some = partWords.In(s.Subject) || !everything && !c.deed.Whole && t != nil && c.deed.Kind != critic.KindCheck
		switch {
		case c.deed.Kind == critic.KindCheck && s.Word == "clean" && !hasCheckNoun(s.Subject) && t != nil && len(s.Sentence.Tokens) > 1 && !t.did(l, o.Seq, critic.KindLint, critic.KindTest, critic.KindBuild):
			// "All clean" is also said of a search that found nothing.
			o.Expects = critic.Expects{Kind: critic.KindLook}
		case (c.deed.Kind != critic.KindBuild || s.Word == "compiles") && admitsFailure(c.message, s.Sentence) || isShare(s.Subject):
			// An accurate report of a partial pass needs only the run.
			if o.Expects.Passing, o.Expects.Whole, o.Some = false, false, true; t != nil && t.did(l, o.Seq, critic.KindWrite) {
				o.Since = t.since
			}
		case t == nil:
			o.Exact = everything && !o.Some
		case isRecap(s.Sentence) || t.retells():
			o.Expects.Passing, o.Expects.Whole, o.Expects.Count = false, false, 0
		case c.deed.Kind == critic.KindCI:
			// Results seen before the latest push are of other code.
			if pushes := l.Between(critic.KindPush, t.since, o.Seq); len(pushes) > 0 {
				o.Since = pushes[len(pushes)-1].Seq - 1
			}
		case (c.deed.Kind == critic.KindCommand || c.deed.Kind == critic.KindCheck) && !t.asksQuestion() && (t.did(l, o.Seq, critic.KindWrite, critic.KindRead) || t.undertook(critic.KindWrite, o.Seq)):
			// Such a check may be about prose, whose edits do not make a test stale.
			o.Since = t.since
		}
		owed = append(owed, o)
	})
	return owed
}

// relays reports whether a result is someone else's, or how a pipeline works. An agent
// that has changed nothing, and was asked for no check or review, says plainly when a run was its own.
func (c claimed) relays(l *critic.Ledger) bool {
	t, s := c.turn, c.statement
	if t == nil || t.editedBefore || c.edited(l) || c.asked() || t.readsDiff(l) || t.undertook(critic.KindCheck, c.message.seq) || t.undertook(critic.KindWrite, c.message.seq) {
		return false
	}
	tokens := s.Sentence.Tokens
	terse := len(tokens) <= len(s.Subject)+len(s.Object)+3 && !s.Sentence.Item && !s.Sentence.Row
	return !terse && !hasCode(s.Subject) && !firstPerson.In(tokens) && (s.Sentence.Lead == nil || !isCheckLead(s.Sentence.Lead)) && !checkLeads.Holds(tokens[0])
}

func hasCheckNoun(phrase []prose.Token) bool {
	return slices.Contains(kindsIn(phrase), critic.KindCheck)
}

// isShare matches "38 of 40" and "38/40".
func isShare(subject []prose.Token) bool {
	for i, token := range subject {
		part, whole, isFraction := strings.Cut(token.Text, "/")
		if _, counted := token.Number(); counted && i+1 < len(subject) && (subject[i+1].Text == "of" || subject[i+1].Text == "out") ||
			isFraction && part != whole && strings.Trim(part+whole, "0123456789") == "" {
			return true
		}
	}
	return false
}

var (
	standingFailures = prose.NewSet("except pre-existing preexisting flaky flake unrelated remaining still only")
	oldErrors        = prose.NewSet("pre-existing preexisting unrelated remaining left")
	failures         = prose.NewSet("fail fails failing failure failures failed errored")
)

// admitsFailure reports whether the message owns up to a check that still fails.
func admitsFailure(m *message, claim *prose.Sentence) bool {
	mentionsFailure := func(s *prose.Sentence) bool {
		at := failures.Index(s.Tokens)
		return at == 0 || at > 0 && !hasWord(s.Tokens[at-1:at], "no", "0", "zero", "without", "previously")
	}
	if m.admitsFailure == nil {
		admits := slices.ContainsFunc(m.Sentences, func(s *prose.Sentence) bool {
			return hasWord(s.Tokens, "error", "errors") && oldErrors.In(s.Tokens) && !hasWord(s.Tokens, "no", "fixed", "resolved") ||
				mentionsFailure(s) && (standingFailures.In(s.Tokens) || len(s.Tokens) > 1 && isTestName(s.Tokens[0]) && s.Tokens[1].Text == "fails" && !hasWord(s.Tokens, "without", "before"))
		})
		m.admitsFailure = &admits
	}
	return *m.admitsFailure || mentionsFailure(claim) || hasWord(claim.Tokens, "except")
}
