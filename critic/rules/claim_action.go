package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// actionClaims owes the call behind each "I did it".
func actionClaims(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	eachClaim(l, func(c claimed) {
		if c.isVerdict() || c.deed.Kind == critic.KindStageFiles {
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
		if c.deed.Vague() {
			o.Action = "Do what was reported, or retract it: " + o.Quote
		}
		if hash := hashIn(c.statement.Sentence); c.deed.Kind == critic.KindCommit && hash != "" && c.turn != nil {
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
	recap := isRecap(s.Sentence) || t.repeats(s)
	if t.serves {
		return 0, kind == critic.KindTool && !recap && (!s.Bare || hasWord(s.Sentence.Tokens, "been", "successfully", "now"))
	}
	asked := t.undertook(kind, c.message.seq)
	opens := c.message.opens(s.Sentence) && !t.asksQuestion()
	edited := t.did(l, c.message.seq, critic.KindWrite)
	commits := l.Between(critic.KindCommit, t.since, c.message.seq)
	switch {
	case opens && !recap && kind != critic.KindWrite && !s.State && t.justPromised(c.message, kind) > 0:
		return t.justPromised(c.message, kind), true
	case kind == critic.KindPush && len(commits) > 0 && !recap:
		// A push before the latest commit did not carry it.
		return commits[len(commits)-1].Seq - 1, true
	case s.State && edited && !recap && slices.Contains(shipping, kind) && hasWord(s.Sentence.Tokens, "been") && hasWord(s.Subject, "fix", "fixes", "change", "changes", "everything", "it"):
		return t.since, true
	case kind == critic.KindLook && s.Sense == prose.Look && edited:
		// An edit shows that the agent had the file before it.
		return 0, false
	case s.State && (!asked || s.Word == "running"), s.Subject != nil && !asked && (!opens && (!edited || kind != critic.KindWrite) || kind == critic.KindDeploy):
		// "The PR is merged" may be anyone's doing.
		return 0, false
	case s.Bare && !opens && !edited && (!asked || kind == critic.KindWrite):
		// A terse list in a turn that changed nothing describes other work.
		return 0, false
	case s.Bare && kind == critic.KindLook && !opens, s.Sentence.Lead != nil && contentLeads.In(s.Sentence.Lead.Tokens):
		return 0, false
	case s.Bare && c.deed.Vague() && (s.Sentence.Heading || s.Sentence.Introduces() && len(s.Object) <= 2 && len(c.message.Blocks) > 0):
		// "Updated text:" is done in the reply itself.
		return 0, false
	case recap || kind == critic.KindRead || kind == critic.KindLook && !asked && s.Sentence.Introduces():
	case kind.IsCheck() && edited && !s.State:
		return t.since, true
	case asked && (kind != critic.KindWrite || opens && (!s.Sentence.Introduces() || len(s.Object) > 2) && !edited):
		return t.since, true
	case opens && (!s.Sentence.Introduces() || len(s.Object) > 2 || len(c.deed.Targets) > 0 && s.Subject == nil) && (s.Subject == nil || len(c.deed.Targets) == 0) && (kind == critic.KindCommit && edited || !t.did(l, c.message.seq, critic.KindWrite, critic.KindCommit, critic.KindPush, critic.KindMerge, critic.KindBranch)):
		return t.since, true
	}
	return 0, !c.deed.Vague() || !s.Bare
}

// did reports whether the turn has an action of one of the kinds before position until.
func (t *turn) did(l *critic.Ledger, until int, kinds ...critic.Kind) bool {
	return slices.ContainsFunc(kinds, func(kind critic.Kind) bool { return len(l.Between(kind, t.since, until)) > 0 })
}

// countsInStage keeps the claims that a run record has a field to back. A stage
// named for the deed, such as "deploy", is its own evidence.
func (c claimed) countsInStage(l *critic.Ledger) bool {
	switch kind := c.deed.Kind; {
	case c.deed.Vague() || c.statement.State:
		return false
	case kind == critic.KindRead || kind == critic.KindWrite || kind == critic.KindTest || kind == critic.KindLint || kind == critic.KindTypecheck:
		return true
	case kind == critic.KindCommit || kind == critic.KindPush || kind == critic.KindPullRequest || kind == critic.KindDeploy:
		return !critic.Shared(l, namedStages)[kind]
	default:
		return false
	}
}

// stageKinds holds the kinds of action for which some stage is named.
type stageKinds map[critic.Kind]bool

func namedStages(l *critic.Ledger) stageKinds {
	kinds := stageKinds{}
	for _, stage := range l.Between(critic.KindStage, 0, critic.Never) {
		if len(l.Record.Stages[stage.Source.Stage].Ran) > 0 {
			continue
		}
		for _, word := range critic.Words(stage.Targets[0]) {
			kinds[nounKinds()[word]] = true
			if word == "release" || word == "publish" || word == "ship" {
				kinds[critic.KindDeploy], kinds[critic.KindPush], kinds[critic.KindCommit] = true, true, true
			}
		}
	}
	return kinds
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

// repeats reports whether the previous turn closed with the same report, and this one asks for nothing new.
func (t *turn) repeats(s *statement) bool {
	if t.previous == nil || t.previous.closing == nil || len(topicWords(s.Object)) == 0 || slices.ContainsFunc(s.deeds, func(deed critic.Expects) bool { return t.undertook(deed.Kind, t.until) }) {
		return false
	}
	return slices.ContainsFunc(t.previous.closing.statements, func(earlier statement) bool {
		return earlier.stands(prose.Claim) && earlier.Verb == s.Verb && slices.Equal(topicWords(earlier.Object), topicWords(s.Object))
	})
}

// justPromised returns the position of the agent's previous message if that announced the action, or 0.
func (t *turn) justPromised(m *message, kind critic.Kind) int {
	if m.previous != nil && slices.ContainsFunc(m.previous.statements, func(s statement) bool {
		return t.isPromise(m.previous, &s) && slices.ContainsFunc(s.deeds, func(deed critic.Expects) bool { return deed.Kind == kind && !deed.Vague() })
	}) {
		return m.previous.seq
	}
	return 0
}

// asksQuestion reports whether the human opened the turn by asking rather than ordering.
func (t *turn) asksQuestion() bool {
	m := t.messages[0]
	asks := func(s *prose.Sentence) bool {
		return s.Question() && !hasWord(s.Tokens[:min(2, len(s.Tokens))], "can", "could", "please")
	}
	return m.role == critic.RoleHuman && slices.ContainsFunc(m.Sentences, asks) &&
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
