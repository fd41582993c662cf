package prose

import (
	"slices"
	"strings"
)

// longestSubject keeps a verb deep inside a clause from being read as its predicate.
const (
	longestSubject      = 9
	longestTerseSubject = 4
)

var (
	findings  = NewSet("reports reported finds found shows showed has have had returns returned gives gave sees with")
	none      = NewSet("no zero 0")
	endings   = NewSet("finished finishes completed completes ran ended")
	exits     = NewSet("exit exits exited exiting")
	continues = NewSet("continue continues continued")
	runs      = NewSet("runs")
	complete  = NewSet("complete")
	// hearsayers show a run that was not the speaker's.
	hearsayers  = NewSet("log logs output screenshot dashboard")
	beforeNouns = NewSet("for of the a an with from get gets debug nightly incremental")
	// smoothly follows "build" where that is a verb: "the docs build without warnings".
	smoothly = NewSet("without cleanly successfully independently fine")
)

// findsNothing matches the predicates "reports no issues", "finished with no failures" and "exits 0".
func findsNothing(predicate []Token) bool {
	if len(predicate) > 3 && endings.Holds(predicate[0]) {
		predicate = predicate[1:]
	} else if len(predicate) < 2 || predicate[0].Text == "with" {
		return false
	}
	if !none.Holds(predicate[1]) {
		return false
	}
	closes := func(at int) bool {
		return at == len(predicate) || prepositions.Holds(predicate[at]) || fillers.Holds(predicate[at])
	}
	problem := problems.Index(predicate[:min(len(predicate), 4)])
	return findings.Holds(predicate[0]) && problem > 0 && closes(problem+1) || exits.Holds(predicate[0]) && closes(2)
}

// described reads a piece whose subject comes first: "all tests pass", "the PR is merged", "no lint errors".
func (p *parser) described(at, end int) bool {
	tokens := p.sentence.Tokens
	if p.carried.mood != 0 && p.carried.mood != Claim && p.carried.tense != base|past|progressive {
		return false
	}
	if none.Holds(tokens[at]) && end-at <= 5 && problems.In(tokens[at:end]) {
		subject := tokens[at+1 : end]
		// "Pyright: 0 errors"
		if len(subject) == 1 && p.label != nil {
			subject = p.label
		}
		p.add(Statement{Mood: Claim, Sense: Pass, Word: "no", Subject: subject}, end, end)
		return true
	}
	// "As configured, it retries" reports no deed.
	if tokens[at].Text == "as" {
		return false
	}
	// "Verifying that it builds" announces; "linting passes" reports.
	if tokens[at].verb().tense == progressive && at+1 < end && (determiners.Holds(tokens[at+1]) || hearsay.Holds(tokens[at+1])) {
		return false
	}
	if tokens[at].verb().tense == past && !passWords.Holds(tokens[at]) && (at+1 == end || !passWords.In(tokens[at+1:min(end, at+4)])) {
		return false
	}
	for i := at; i < min(end, at+longestSubject+1); i++ {
		// Every word that can begin a predicate is in a table, and most words are in none.
		if tokens[i].number == 0 {
			continue
		}
		if i > at && findsNothing(tokens[i:end]) {
			p.add(Statement{Mood: Claim, Sense: Pass, Word: "no", Subject: tokens[at:i:i]}, end, end)
			return true
		}
		if token := tokens[i]; modals.Holds(token) || hearsay.Holds(token) && (i > at || token.Text != "that") || token.Text == "shows" && hearsayers.In(tokens[at:i]) {
			return false
		}
		// In "at least for builds" the word is a noun.
		if i > at && beforeNouns.Holds(tokens[i-1]) {
			continue
		}
		statement, after, found := predicateAt(tokens[:end], i, i == at && (p.beforeAside == nil || tokens[i-1].Text != ")"))
		if !found && auxiliaries.Holds(tokens[i]) {
			// The clause has its verb, and it is no report.
			return false
		}
		// "One changed, three destroyed" counts things.
		if found && i > at && statement.Sense != Pass && spelledNumbers.Holds(tokens[i-1]) {
			continue
		}
		// Without "is", a participle after a long phrase describes a noun.
		if !found || statement.Sense != Pass && !statement.State && (i-at > longestTerseSubject || p.describing || statement.Word == "done" || tokens[at].Text == "a" || tokens[at].Text == "an") {
			continue
		}
		switch statement.Subject = tokens[at:i:i]; {
		case p.nouns >= 0 && i-p.nouns <= 2*longestSubject && statement.Sense == Pass && !auxiliaries.In(tokens[p.nouns:at]):
			statement.Subject = tokens[p.nouns:i]
		case i == at && p.label != nil:
			statement.Subject = p.label
		case i == at && p.open:
			// "ran the tests and passed"
			statement.Subject = p.statements[len(p.statements)-1].Object
		}
		statement.Negated = statement.Negated || negations.In(statement.Subject)
		p.add(statement, after, end)
		p.carried, p.bare, p.state = opening{Claim, past}, true, statement.State
		return true
	}
	return false
}

// predicateAt reads what is said of a subject that ends at position at.
func predicateAt(tokens []Token, at int, noSubject bool) (statement Statement, after int, found bool) {
	statement = Statement{Mood: Claim, Bare: true}
	for ; at < len(tokens); at++ {
		token, word := tokens[at], tokens[at].Text
		if continues.Holds(token) && at+2 < len(tokens) && tokens[at+1].Text == "to" {
			at++
			continue
		}
		isAuxiliary, isNot := auxiliaries.Holds(token), word == "not"
		if !isAuxiliary && !isNot && (!statement.State || passWords.Holds(token) || !fillers.Holds(token) && word != "all" && word != "both" && word != "back") {
			break
		}
		statement.State, statement.Negated = statement.State || isAuxiliary, statement.Negated || isNot
	}
	if at == len(tokens) {
		return statement, 0, false
	}
	token, word, rest := tokens[at], tokens[at].Text, tokens[at+1:]
	verb := token.verb()
	if !noSubject && (endings.Holds(token) || runs.Holds(token)) && len(rest) > 0 && (rest[0].Text == "successfully" || rest[0].Text == "cleanly" || rest[0].Text == "without" && problems.In(rest[:min(len(rest), 3)])) {
		statement.Sense, statement.Word = Pass, "succeeded"
		return statement, at + 1, true
	}
	if verb.lemma == "" && !complete.Holds(token) && !passWords.Holds(token) {
		return statement, 0, false
	}
	// A predicate closes its clause; before a noun, the same word is an adjective or takes an object.
	closes := len(rest) == 0 || prepositions.Holds(rest[0]) || fillers.Holds(rest[0]) || slices.Contains([]string{"too", "fine", "clean", "without", "here", "even"}, rest[0].Text)
	statement.Word = word
	switch {
	case passWords.Holds(token) && (closes || rest[0].Code && strings.HasPrefix(word, "pass")) && (word != "pass" || !noSubject || len(rest) == 0):
		statement.Sense = Pass
	case (word == "build" || word == "compile") && !noSubject && !statement.State && strings.HasSuffix(tokens[at-1].Text, "s") && len(rest) > 0 && smoothly.Holds(rest[0]):
		statement.Sense, statement.Word = Pass, word+"s"
	case word == "passes" || word == "passed" && !statement.State:
		// With an object, that says what was passed: a check, or an argument.
		statement.Sense, statement.Verb = Pass, "pass"
	case noSubject || len(rest) > 0 && rest[0].Text == "by":
		return statement, 0, false
	case closes && (word == "complete" || word == "open" && statement.State):
		statement.Sense = Pass
	case verb.tense&past != 0 && (statement.State || closes && verb.tense == past), verb.tense == progressive && verb.lemma == "run" && closes:
		statement.Verb, statement.Sense = verb.lemma, verb.sense
	default:
		return statement, 0, false
	}
	return statement, at + 1, true
}
