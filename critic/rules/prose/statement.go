package prose

import (
	"slices"
	"strings"
)

// Mood is what a statement does with its verb.
type Mood int

// The moods. Only the first three can create an obligation.
const (
	Request Mood = iota + 1
	Promise
	Claim
	// Offer is anything merely possible: an offer, a suggestion, a purpose.
	Offer
)

// Speaker is who wrote a sentence.
type Speaker int

// The speakers.
const (
	Agent Speaker = iota
	Human
	// Reporter is a stage's summary, which gives no orders: its "Read a.md" is past.
	Reporter
)

// Statement is a verb with what it applies to.
type Statement struct {
	Sentence *Sentence
	Mood     Mood
	// Verb is the base form; Word is the verb as written.
	Verb, Word string
	Sense      Sense
	// Subject is set where the thing comes first: "the branch is pushed".
	Subject []Token
	Object  []Token
	// Bare is set where no "I" says who acts: "Pushed.", "Running the tests".
	Bare bool
	// State is set on a description with "is" or "was", which need not be the speaker's act.
	State       bool
	Negated     bool
	Conditional bool

	objectStart int
}

// Start is the position of the statement's verb among its sentence's tokens.
func (s *Statement) Start() int { return max(0, s.objectStart-1) }

// parser reads one sentence from left to right, a piece at a time. A piece runs
// to the next comma or conjunction; a segment, to the next stronger break.
type parser struct {
	sentence   *Sentence
	speaker    Speaker
	statements []Statement
	reports    bool
	// carried is the mood that a following verb of the same form continues.
	carried opening
	negated bool
	bare    bool
	// supposed is set inside a clause opened by "if", "before" or the like.
	supposed bool
	// describing is set once the sentence has had a clause with a subject of its own.
	describing bool
	// aside is set inside brackets.
	aside bool
	// state is set while verbs continue a description: "is clean and pushed".
	state bool
	// open is set while further words belong to the last statement's object.
	open bool
	// listing is set while the last object runs on as a list of nouns.
	listing bool
	// nouns is where a run of pieces without a verb began, or -1.
	nouns int
	// label is a preceding segment without a verb, as in "Tests: passing".
	label []Token
	// beforeAside is the label that the last brackets interrupted.
	beforeAside []Token
}

// Statements returns what the sentence asks, promises, asserts or offers. It overwrites spare.
func Statements(spare []Statement, sentence *Sentence, speaker Speaker) []Statement {
	p := parser{statements: spare[:0], sentence: sentence, speaker: speaker, nouns: -1}
	if speaker == Reporter {
		p.speaker, speaker, p.reports = Agent, Agent, true
	}
	tokens := sentence.Tokens
	start := 0
	for i := 0; i <= len(tokens); i++ {
		var token Token
		if i < len(tokens) {
			token = tokens[i]
		}
		word, isBreak := token.Text, hardBreaks.Holds(token) || softBreaks.Holds(token) || subordinators.Holds(token)
		opensClause := i > start && speaker == Agent && (word == "i" || word == "let") && !fillers.Holds(tokens[i-1]) && !modals.Holds(tokens[i-1])
		if i < len(tokens) && !isBreak && !opensClause {
			continue
		}
		p.piece(start, i)
		if start = i + 1; opensClause {
			// "the tests I ran" is a relative clause; "To be safe I will" is not.
			start, p.supposed = i, p.supposed || i+1 < len(tokens) && !slices.Contains([]string{"will", "me", "am"}, tokens[i+1].Text)
		} else {
			p.cross(token, i)
		}
	}
	if len(p.statements) == 0 {
		return p.statements
	}
	condition := conditionAt(sentence, speaker)
	for i := range p.statements {
		said := &p.statements[i]
		// "The check passes when the list is empty" states a rule, not a result.
		if end := said.objectStart + len(said.Object); said.Sense == Pass && end < len(tokens) && qualifiers.Holds(tokens[end]) {
			said.Conditional = true
		}
		if condition >= 0 && (said.Mood != Claim || conditions.Holds(tokens[0])) {
			said.Conditional = said.Conditional || governs(tokens, condition, said.objectStart)
		}
	}
	return p.statements
}

// cross moves the parser past the break at position at.
func (p *parser) cross(token Token, at int) {
	switch word := token.Text; {
	case subordinators.Holds(token):
		p.supposed, p.nouns = true, -1
		p.open = p.open && (word == "if" || word == "whether")
	case hardBreaks.Holds(token):
		p.label, p.state, p.aside = nil, false, word == "("
		if p.nouns >= 0 {
			p.label = p.sentence.Tokens[p.nouns:at]
		}
		// "All tests (unit and e2e) pass" has its subject before the brackets.
		if word == "(" {
			p.beforeAside = p.label
		} else if word == ")" && p.beforeAside != nil {
			p.label = p.beforeAside
		}
		p.open, p.nouns, p.negated, p.supposed = false, -1, false, word == "which" || word == "because" || word == "since"
		// An aside in brackets does not end a list of verbs.
		if word != "(" && word != ")" {
			p.carried = opening{}
		}
		if word == "so" {
			p.carried = opening{Offer, 0}
		}
	case word == "," || word == "then":
		// "Don't push, commit or deploy" denies all three.
		listsOn := word == "," && slices.ContainsFunc(p.sentence.Tokens[at:min(len(p.sentence.Tokens), at+6)], isOr)
		p.supposed, p.negated = false, p.negated && listsOn
	}
}

func (p *parser) piece(start, end int) {
	tokens := p.sentence.Tokens
	at := skipFillers(tokens, start, end)
	if at == end {
		// "✓" and "ok" are fillers before a verb, and verdicts after a label.
		if at > start && p.speaker == Agent && passWords.Holds(tokens[start]) && p.label != nil {
			p.add(Statement{Mood: Claim, Sense: Pass, Subject: p.label}, end, end)
		}
		return
	}
	if p.opened(at, end) || p.speaker == Agent && p.described(at, end) || p.continued(start, at, end) {
		return
	}
	switch last := len(p.statements) - 1; {
	case finiteVerbs.In(tokens[at:end]) && p.carried.mood != Promise && p.carried.mood != Request:
		// A clause with a subject of its own: its further verbs are not the speaker's.
		p.open, p.nouns, p.carried, p.describing = false, -1, opening{Offer, base | past | progressive}, true
		// Not so in "looks good, commit and push", where no verb has begun a list.
		if p.speaker == Human && end < len(tokens) && tokens[end].Text == "," && !listOpeners.In(tokens[at:end]) {
			p.carried = opening{}
		}
	case p.speaker == Human && p.carried.mood == 0 && clauseOpeners.Holds(tokens[at]) && (listOpeners.In(tokens[at:end]) || end < len(tokens) && tokens[end].Text != ","):
		// "They made us file a ticket and run a check" gives no order.
		p.nouns, p.carried = -1, opening{Offer, base}
	case p.open:
		p.listing = true
		p.statements[last].Object = tokens[p.statements[last].objectStart:end]
	case p.nouns < 0:
		p.nouns = at
	}
}

func isOr(t Token) bool { return t.Text == "or" }

func skipFillers(tokens []Token, at, end int) int {
	for at < end && fillers.Holds(tokens[at]) {
		at++
	}
	return at
}

// opened reads a piece that begins with an opener such as "let me" or "can you".
func (p *parser) opened(at, end int) bool {
	tokens := p.sentence.Tokens
	openers := tokens[at].entry().openers
	if openers == nil {
		return false
	}
	var best opener
	next := at
	for _, candidate := range openers[p.speaker] {
		if after, matches := matchWords(tokens[:end], at, candidate.words); matches && len(candidate.words) > len(best.words) {
			best, next = candidate, after
		}
	}
	if best.words == nil {
		return false
	}
	p.carried, p.negated, p.bare, p.open, p.nouns = opening{best.mood, best.tense}, false, false, false, -1
	p.state = false
	p.verbAt(next, end)
	return true
}

// matchWords matches an opener, letting fillers stand between its words.
func matchWords(tokens []Token, at int, words []string) (int, bool) {
	for _, word := range words {
		if at = skipFillers(tokens, at, len(tokens)); at == len(tokens) || tokens[at].Text != word {
			return 0, false
		}
		at++
	}
	return at, true
}

// verbAt reads the verb that the carried mood governs, past any negation and words such as "try to".
func (p *parser) verbAt(at, end int) bool {
	tokens, want := p.sentence.Tokens, p.carried.tense
	for ; at < end; at++ {
		token := tokens[at]
		word, next := token.Text, ""
		if at+1 < end {
			next = tokens[at+1].Text
		}
		found := token.verb()
		switch {
		case negations.Holds(token):
			p.negated = true
		case fillers.Holds(token), next == "not" && (modals.Holds(token) || auxiliaries.Holds(token) || word == "do"):
			if next == "not" {
				want |= base
			}
		case word == "follow" && next == "up":
			at, want = at+1, want|progressive
		case next == "by" && (found.lemma == "start" || found.sense == Other || word == "begin"), found.lemma == "try" && wordToken(next).verb().tense&progressive != 0:
			want |= progressive
		case word == "by" && want&progressive != 0:
		case next == "to" && (found.lemma == "try" || found.lemma == "proceed") || next == "ahead" && found.lemma == "go":
			at, want = at+1, want|base
		case found.tense == base|past && word != "read" && p.carried.mood == Claim && !p.negated && !slices.ContainsFunc(tokens[:at], func(t Token) bool { return t.Text == "have" }):
			return false
		case found.tense&want != 0:
			p.add(Statement{Mood: p.carried.mood, Verb: found.lemma, Word: word, Sense: found.sense, Bare: p.bare, State: p.state}, at+1, end)
			return true
		default:
			return false
		}
	}
	return false
}

// continued reads a piece that begins with its verb: the next in a list, an order, or a terse report.
func (p *parser) continued(start, at, end int) bool {
	tokens := p.sentence.Tokens
	found, rest := tokens[at].verb(), tokens[at+1:end]
	// "Build is broken" and "Running it takes a minute" begin with a subject.
	if finite := finiteVerbs.Index(rest); finite >= 0 && !hearsay.In(rest[:finite]) && (found.sense != Verify || found.lemma == "test") &&
		(finite < 3 && !determiners.In(rest[:finite]) || p.speaker == Human && finite > 0 && isBareNoun(rest[0]) || p.carried.mood == 0 && p.speaker == Agent) {
		return false
	}
	// In "the doc and test changes", "test" is one more noun.
	if last := len(p.statements) - 1; p.open && len(p.statements[last].Object) > 0 && len(rest) > 0 && (tokens[at].Text == "test" || tokens[at].Text == "build") &&
		!determiners.Holds(rest[0]) && !prepositions.Holds(rest[0]) {
		return false
	}
	// In "through tests, review and push", "push" is one more noun as well.
	if p.listing && len(rest) == 0 && p.speaker == Agent && p.carried.mood == Promise && tokens[start-1].Text != "then" {
		return false
	}
	before := p.carried
	switch {
	case p.speaker == Agent && found.tense == progressive && len(rest) > 0 && rest[len(rest)-1].Text == "now" && !p.supposed && p.carried.mood != Promise:
		p.carried, p.bare = opening{Promise, progressive}, true
	case p.speaker == Human && len(rest) == 0 && (p.aside && tokens[at-1].Text == "(" || p.sentence.Item && end < len(tokens) && tokens[end].Text == ":"):
		// "lower(email)" and "- run: npm ci" are pasted code.
		return false
	case p.speaker == Human && at > start && tokens[at-1].Text == "please":
		p.carried = opening{Request, base}
	case found.tense&p.carried.tense != 0:
	case p.speaker == Human && p.sentence.Asks() && (found.lemma == "do" || len(rest) <= 1 || slices.ContainsFunc(tokens, isOr)) && (len(rest) == 0 || rest[0].Text != "not"):
		return false
	case p.speaker == Human:
		p.carried = opening{Request, base}
	case p.carried.mood != 0 && p.carried.mood != Claim || p.open && found.tense&past == 0:
		return false
	case found.tense == past && (p.nouns >= 0 || p.aside || p.describing):
		// "PR 46, merged as abc" describes a noun.
		return false
	case found.tense == past || p.reports && found.lemma == "read" && at == 0:
		p.carried, p.bare = opening{Claim, past}, true
	case found.tense == progressive && found.lemma == "look" && finiteVerbs.In(tokens[end:]):
		// "Looking at it, the fix is in place" announces nothing.
		return false
	case found.tense == progressive:
		p.carried, p.bare = opening{Promise, progressive}, true
	case at > start && slices.ContainsFunc(tokens[start:at], func(t Token) bool { return t.Text == "now" }):
		p.carried, p.bare = opening{Promise, base}, true
	default:
		return false
	}
	if !p.verbAt(at, end) {
		p.carried = before
		return false
	}
	return true
}

func isBareNoun(t Token) bool {
	return t.Text != "" && t.Text != "sure" && !determiners.Holds(t) && !prepositions.Holds(t) && !strings.ContainsAny(t.Text, "./")
}

func (p *parser) add(statement Statement, objectStart, end int) {
	statement.Sentence, statement.Negated = p.sentence, statement.Negated || p.negated
	statement.Conditional = p.supposed
	statement.objectStart, statement.Object = objectStart, p.sentence.Tokens[objectStart:end]
	// "ran no tests", "changed nothing"
	statement.Negated = statement.Negated || statement.Sense != Pass && objectStart < end && negations.Holds(statement.Object[0])
	p.listing = p.listing && len(statement.Object) == 0
	p.statements, p.open, p.nouns = append(p.statements, statement), statement.Subject == nil || objectStart < end, -1
}

// HasFiniteVerb reports whether the words make a clause rather than a label.
func HasFiniteVerb(tokens []Token) bool { return finiteVerbs.In(tokens) }
