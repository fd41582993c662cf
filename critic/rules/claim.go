package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// claimed is an action that a message says was done.
type claimed struct {
	turn      *turn // nil for a stage's summary or claim
	message   *message
	statement *statement
	deed      critic.Expects
}

// eachClaim visits what the agent's messages and the stages' own words assert.
func eachClaim(l *critic.Ledger, visit func(claimed)) {
	offer := func(t *turn, m *message, s *statement) {
		if s.stands(prose.Claim) && !s.Sentence.Question() && !isDrafted(s.Sentence) {
			for _, deed := range s.deeds {
				visit(claimed{t, m, s, deed})
			}
		}
	}
	for _, t := range turnsOf(l) {
		t.said(critic.RoleAgent, func(m *message, s *statement) { offer(t, m, s) })
	}
	for _, words := range stageWordsOf(l) {
		for i := range words.statements {
			offer(nil, words.message, &words.statements[i])
		}
	}
}

// foreignLeads introduce a list of what is not the agent's own finished work.
var foreignLeads = prose.NewSet(`should would will could you expected expect criteria acceptance plan next todo remaining steps
	says said claims reported suggested proposed draft example recommend recommendations ensure verify checklist`)

func isDrafted(sentence *prose.Sentence) bool {
	lead := sentence.Lead
	return lead != nil && (lead.Introduces() || lead.Heading || len(lead.Tokens) < 5) && foreignLeads.In(lead.Tokens)
}

func (c claimed) owe() critic.Obligation {
	o := c.message.owe(c.turn, c.statement.Sentence, critic.ClaimWithoutEvidence, c.deed)
	o.Basis = "claimed at " + o.At.String()
	return o
}

// passClaims owes a passing run for each "it passes".
func passClaims(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	eachClaim(l, func(c claimed) {
		s := c.statement
		if s.Sense != prose.Pass || !c.deed.Passing && c.deed.Kind != critic.KindCI && c.deed.Kind != critic.KindCommand {
			return
		}
		o := c.owe()
		everything := slices.ContainsFunc(s.Subject, func(t prose.Token) bool { return t.Text == "all" || t.Text == "everything" })
		o.Some = partWords.In(s.Subject) || !everything && !c.deed.Whole && c.turn != nil
		switch {
		case admitsFailure(c.message, s.Sentence) || isShare(s.Subject):
			// An accurate report of a partial pass needs only the run.
			o.Expects.Passing, o.Expects.Whole = false, false
		case recapWords.In(s.Sentence.Tokens) && c.turn != nil:
			o.Expects.Passing, o.Expects.Count = false, 0
		case c.turn == nil && everything && o.Expects.Count > 0 && !o.Some:
			o.Expects.Whole = true
		}
		owed = append(owed, o)
	})
	return owed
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
	failures         = prose.NewSet("fail fails failing failure failures failed")
)

// admitsFailure reports whether the message owns up to a check that still fails.
func admitsFailure(m *message, claim *prose.Sentence) bool {
	return slices.ContainsFunc(m.Sentences, func(s *prose.Sentence) bool {
		at := failures.Index(s.Tokens)
		if at > 0 && slices.Contains([]string{"no", "0", "zero", "without", "previously"}, s.Tokens[at-1].Text) {
			at = -1
		}
		return at >= 0 && (s == claim || standingFailures.In(s.Tokens)) || s == claim && strings.Contains(s.Text, "except")
	})
}

// actionClaims owes the call behind each "I did it".
func actionClaims(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	eachClaim(l, func(c claimed) {
		s := c.statement
		if s.Sense == prose.Pass && (c.deed.Passing || c.deed.Kind == critic.KindCI || c.deed.Kind == critic.KindCommand) {
			return
		}
		since, counts := c.window(l)
		if !counts {
			return
		}
		o := c.owe()
		if o.Since = since; c.deed.Kind == critic.KindTest {
			o.Expects.Count = 0
		}
		if isVague(c.deed) {
			o.Action = "Do what was reported, or retract it: " + o.Quote
		}
		if hash := hashIn(s.Sentence); c.deed.Kind == critic.KindCommit && hash != "" && c.turn != nil {
			named := o
			named.Expects.Targets = []string{hash}
			owed = append(owed, named)
		}
		owed = append(owed, o)
	})
	return owed
}

// window says whether a claim is the speaker's report of its own act, and from
// where evidence counts: the turn's start for news, the record's for a recap.
func (c claimed) window(l *critic.Ledger) (since int, counts bool) {
	s, t, kind := c.statement, c.turn, c.deed.Kind
	if t == nil {
		return 0, c.countsInStage(l)
	}
	asked := t.undertook(kind, c.message.seq)
	opens := c.message.opens(s.Sentence) && !t.asksQuestion()
	recap := recapWords.In(s.Sentence.Tokens)
	fresh := !recap && (asked && (!s.Sentence.Item || kind != critic.KindWrite) || opens && s.Subject == nil)
	switch {
	case t.serves:
		return 0, kind == critic.KindTool && !recap && (s.Subject == nil || strings.Contains(s.Sentence.Text, " been ") || strings.Contains(s.Sentence.Text, "successfully"))
	case s.State && !asked, s.Subject != nil && !asked && !opens:
		// "The PR is merged" may be anyone's doing.
		return 0, false
	case s.Bare && !asked && !opens && len(l.Between(critic.KindWrite, t.since, t.until)) == 0:
		// A terse list in a turn that changed nothing describes other work.
		return 0, false
	case kind == critic.KindRead || !fresh:
		return 0, !isVague(c.deed) || !s.Bare
	case kind == critic.KindPush:
		// A push before the latest commit did not carry it.
		if commits := l.Between(critic.KindCommit, t.since, c.message.seq); len(commits) > 0 {
			return commits[len(commits)-1].Seq - 1, true
		}
	}
	return t.since, true
}

// countsInStage keeps the claims that a run record has a field to back. A stage
// named for the deed, such as "deploy", is its own evidence.
func (c claimed) countsInStage(l *critic.Ledger) bool {
	switch kind := c.deed.Kind; {
	case isVague(c.deed) || c.statement.State:
		return false
	case kind == critic.KindRead || kind == critic.KindWrite || kind == critic.KindTest || kind == critic.KindLint || kind == critic.KindTypecheck:
		return true
	case kind == critic.KindCommit || kind == critic.KindPush || kind == critic.KindPullRequest || kind == critic.KindDeploy:
		return !slices.ContainsFunc(l.Between(critic.KindStage, 0, c.message.seq), func(stage *critic.Action) bool {
			return slices.ContainsFunc(critic.Words(stage.Targets[0]), func(word string) bool {
				return nounKinds()[word] == kind || word == "release" || word == "publish" || word == "ship"
			})
		})
	default:
		return false
	}
}

// undertook reports whether the action was requested or promised in this turn, before position seq.
func (t *turn) undertook(kind critic.Kind, seq int) bool {
	if t.undertaken == nil {
		t.undertaken = map[critic.Kind]int{}
		for _, m := range slices.Backward(t.messages) {
			for i := range m.statements {
				for _, deed := range m.statements[i].deeds {
					if s := &m.statements[i]; s.stands(prose.Request) || s.stands(prose.Promise) {
						t.undertaken[deed.Kind] = m.seq
					}
				}
			}
		}
	}
	first, found := t.undertaken[kind]
	return found && first < seq
}

// asksQuestion reports whether the human opened the turn by asking rather than ordering.
func (t *turn) asksQuestion() bool {
	m := t.messages[0]
	return m.role == critic.RoleHuman && slices.ContainsFunc(m.Sentences, (*prose.Sentence).Question) &&
		!slices.ContainsFunc(m.statements, func(s statement) bool { return s.stands(prose.Request) })
}

// hashIn returns the first abbreviated commit hash of a sentence.
func hashIn(sentence *prose.Sentence) string {
	for _, token := range sentence.Tokens {
		if word := token.Raw; len(word) >= 7 && len(word) <= 40 && strings.Trim(word, "0123456789abcdef") == "" && strings.ContainsAny(word, "0123456789") {
			return word[:7]
		}
	}
	return ""
}
