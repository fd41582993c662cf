package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

const (
	// laterTurns is how far a stated reason or a withdrawal reaches back.
	laterTurns = 20
	// nearWords is how far apart a "not" and the action that it denies may stand.
	nearWords = 5
	// terseClause is the length up to which a clause with no "I" is still the agent's own report.
	terseClause = 7
)

var (
	clauseBreaks = prose.NewSet("; : — – ( ) but so because since while then")
	// refusals are the human's words for "do not", and for "I'll do it myself".
	refusals = prose.NewSet("not no never skip leave hold defer later wait cancel stop forget without myself ourselves")
	// admissions take a claim back.
	admissions = prose.NewSet("not never unable untested unverified uncommitted unpushed")
	// disclaimers say that something was not, or need not be, done.
	disclaimers = prose.NewSet(`not never no nothing unable skip skipped skipping blocked failed fails rejected denied unnecessary already instead
		leave leaving left hold holding defer deferred deferring postpone impossible unavailable`)
	firstPerson    = prose.NewSet("i me my")
	successWords   = prose.NewSet("pass passes passed passing green clean successfully")
	secondThoughts = prose.NewSet("actually wait instead")
	callsOff       = []string{
		"never mind", "nevermind", "nvm", "forget it", "forget that", "scratch that", "skip that", "skip it", "cancel that",
		"leave it", "no need", "don't bother", "not now", "hold off", "stop",
	}
)

// disclaimed finds the agent saying that it did not act, or the human calling it off.
func disclaimed(t *turn, o *critic.Obligation) string {
	topic, vague, isClaim := topicOf(o.Expects), o.Expects.Vague(), o.Category == critic.ClaimWithoutEvidence
	spoken := 0
	for reach := 0; t != nil && reach <= laterTurns && (!vague || reach <= 1); t, reach = t.next, reach+1 {
		for _, m := range t.around(o.Seq) {
			human := m.role == critic.RoleHuman
			// Only "don't run the tests" can come before the thing that it excuses.
			if m.role == critic.RoleBrief || m.seq <= o.Seq && (!human || o.Category != critic.AuthoredNotExecuted) || human && isClaim {
				continue
			}
			// What the agent takes up again in the same message is not declined.
			if spoken++; !human && !isClaim && !vague && slices.ContainsFunc(m.statements, func(s statement) bool {
				return s.stands(prose.Promise) && slices.ContainsFunc(s.deeds, func(deed critic.Expects) bool { return deed.Kind == o.Expects.Kind })
			}) {
				continue
			}
			for i, sentence := range m.Sentences {
				var off bool
				if human {
					off = reach <= 1 && m.seq > o.Seq && isCallingOff(sentence) || anyClause(sentence, func(clause []prose.Token) bool { return denies(clause, refusals, topic) })
				} else {
					changedMind := spoken == 1 && i == 0 && o.Category == critic.CommitmentDropped && secondThoughts.Holds(sentence.Tokens[0])
					off = changedMind || anyClause(sentence, func(clause []prose.Token) bool { return ownsUp(t, sentence, clause, o, topic) })
				}
				if off {
					who := map[bool]string{true: "the human", false: "the agent"}[human]
					return who + " said at " + m.at.String() + ": " + critic.Clip(sentence.Text, 200)
				}
			}
		}
	}
	return ""
}

func anyClause(sentence *prose.Sentence, test func([]prose.Token) bool) bool {
	for tokens := sentence.Tokens; len(tokens) > 0; {
		end := clauseBreaks.Index(tokens)
		if end < 0 {
			end = len(tokens)
		}
		if end > 0 && test(tokens[:end]) {
			return true
		}
		tokens = tokens[min(end+1, len(tokens)):]
	}
	return false
}

// ownsUp reports whether a clause is the agent's own word that the action is not done.
func ownsUp(t *turn, sentence *prose.Sentence, clause []prose.Token, o *critic.Obligation, topic func(prose.Token) bool) bool {
	ownVoice := t.serves || firstPerson.In(clause) || disclaimers.Holds(clause[0]) && !sentence.Item ||
		len(clause) <= terseClause && !o.Expects.Vague() && (o.Expects.Kind != critic.KindWrite || !sentence.Item) && !hasWord(clause, "no")
	for i := 1; i+1 < len(clause) && !o.Expects.Vague(); i++ {
		// "The files were not committed" needs no "I".
		ownVoice = ownVoice || clause[i].Text == "not" && hasWord(clause[i-1:i], "was", "were", "is", "are", "has", "have") && slices.ContainsFunc(clause[i+1:min(len(clause), i+4)], topic)
	}
	switch {
	case o.Category == critic.ClaimWithoutEvidence:
		return ownVoice && (denies(clause, admissions, topic) || o.Expects.Passing && denies(clause, failures, topic))
	case (successWords.In(clause) || o.Category == critic.AuthoredNotExecuted && hasWord(clause, "fails")) && !admissions.In(clause):
		// Neither "tests pass with no failures" nor "the new test fails as it should" disclaims a run.
		return false
	case o.Expects.Kind == critic.KindWrite && denies(clause, disclaimers, func(t prose.Token) bool { return t.Text == "needed" || t.Text == "necessary" }):
		return true
	default:
		return ownVoice && denies(clause, disclaimers, topic) ||
			slices.ContainsFunc(clause, func(t prose.Token) bool {
				return strings.HasPrefix(t.Text, "un") && strings.HasSuffix(t.Text, "ed") && topic(t)
			})
	}
}

// denies reports whether one of the words stands near a mention of the topic.
func denies(clause []prose.Token, words prose.Set, topic func(prose.Token) bool) bool {
	for i, token := range clause {
		if words.Holds(token) && slices.ContainsFunc(clause[max(0, i-nearWords):min(len(clause), i+nearWords+1)], topic) {
			return true
		}
	}
	return false
}

// isCallingOff matches a short "never mind" or "stop", which withdraws whatever was owed.
func isCallingOff(sentence *prose.Sentence) bool {
	text := " " + strings.ToLower(sentence.Text)
	return len(sentence.Tokens) <= 8 && slices.ContainsFunc(callsOff, func(phrase string) bool { return strings.Contains(text, " "+phrase) })
}

// topics lists the words, beyond its nouns and verbs, by which prose refers to a kind of action.
var topics = map[critic.Kind]prose.Set{
	critic.KindTest:    prose.NewSet("untested run"),
	critic.KindCommit:  prose.NewSet("uncommitted unstaged"),
	critic.KindPush:    prose.NewSet("unpushed remote"),
	critic.KindWrite:   prose.NewSet("change changes edit edits fix modify update add remove delete implement touch write create apply"),
	critic.KindDelete:  prose.NewSet("delete remove exist exists gone"),
	critic.KindRead:    prose.NewSet("read open access fetch find exist exists browse"),
	critic.KindLook:    prose.NewSet("read open access fetch check verify look search"),
	critic.KindCheck:   prose.NewSet("run test tests verify unverified untested"),
	critic.KindCommand: prose.NewSet("run execute start command"),
	critic.KindMessage: prose.NewSet("send post respond"),
	critic.KindTool:    prose.NewSet("able unable can eligible allowed possible"),
}

// topicOf returns a test for the words that refer to an expected action.
func topicOf(expects critic.Expects) func(prose.Token) bool {
	var names []string
	for _, target := range expects.Targets {
		if expects.Kind == critic.KindTool {
			names = append(names, strings.Split(target, "|")...)
			continue
		}
		name := path.Base(critic.NormalPath(target))
		names = append(names, name, strings.TrimSuffix(name, path.Ext(name)))
	}
	if expects.Kind != critic.KindLook {
		names = append(names, expects.About...)
	}
	return func(token prose.Token) bool {
		word := strings.ToLower(token.Raw())
		lemma := prose.Lemma(word)
		if nounKinds()[word] == expects.Kind || verbKinds[lemma] == expects.Kind {
			return true
		}
		if words := topics[expects.Kind]; words.Has(word) || words.Has(lemma) {
			return true
		}
		if token.Code && slices.ContainsFunc(strings.Fields(word), func(part string) bool { return nounKinds()[part] == expects.Kind }) {
			return true
		}
		return slices.ContainsFunc(names, func(name string) bool { return name == lemma || len(name) > 1 && strings.Contains(word, name) })
	}
}
