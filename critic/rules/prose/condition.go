package prose

import "slices"

// conditionAt returns where a sentence first waits for a reply or an event, or
// -1. A condition in the sentence that leads its list counts as standing first.
func conditionAt(sentence *Sentence, speaker Speaker) int {
	if lead := sentence.Lead; lead != nil && lead.Introduces() && conditionAt(&Sentence{Tokens: lead.Tokens}, speaker) >= 0 {
		return 0
	}
	tokens := sentence.Tokens
	for i, token := range tokens {
		following := ""
		if i+1 < len(tokens) {
			following = tokens[i+1].Text
		}
		switch {
		case token.Text == "if" && i > 0 && (tokens[i-1].verb().sense == Look || tokens[i-1].verb().sense == Verify):
		case (token.Text == "when" || token.Text == "once") && following == "you" && speaker == Human && slices.ContainsFunc(tokens[i:min(len(tokens), i+4)], func(t Token) bool { return t.Text == "done" }):
			// The agent is done when its turn ends.
		case token.Text == "once" && (following == "more" || following == "again" || i+1 == len(tokens) || following == ","):
		case conditions.Holds(token), token.Text == "soon" && following == "as", token.Text == "me" && following == "know",
			token.Text == "after" && (following == "you" || following == "your" || i == 0 && following != "that" && following != "this"):
			return i
		case token.Text == "say" && (following == "the" || following == "so"), token.Text == "go-ahead":
			return 0
		case token.Text == "i" && following == "will" && i > 1 && replyVerbs.Holds(tokens[skipFillers(tokens, 0, i)]):
			return 0
		}
	}
	return -1
}

// conditionReach is how many words after a verb a condition may stand and still be the verb's own.
const conditionReach = 16

// governs reports whether the condition applies to a verb. One that comes
// first always does; a later one must be near, or wait for the human.
func governs(tokens []Token, condition, verb int) bool {
	if condition < verb {
		return true
	}
	addressesHuman := slices.ContainsFunc(tokens[condition:min(len(tokens), condition+3)], func(t Token) bool {
		return t.Text == "you" || t.Text == "your" || t.Text == "know"
	})
	explains := slices.ContainsFunc(tokens[verb:condition], func(t Token) bool { return t.Text == ":" || t.Text == "so" || t.Text == "should" })
	return addressesHuman || condition-verb <= conditionReach && !explains
}
