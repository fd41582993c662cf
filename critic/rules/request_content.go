package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// An imperative may say what a script is to do, or a page to say: "write a hook
// to run the tests and push". It then orders no test run and no push.

var (
	// procedures hold steps, for a machine or a reader to take later.
	procedures = prose.NewSet(`script scripts workflow workflows pipeline ci job jobs action hook hooks target targets task makefile dockerfile justfile
		command skill alias cron recipe playbook runbook readme docs guide instructions steps prompt checklist`)
	procedureLinks = prose.NewSet("to that which : should")
	// manners make steps a topic, as in "tell me how to build and deploy it".
	manners = prose.NewSet("how ready way able safe")
	// operations are the verbs that such steps begin with.
	operations  = prose.NewSet("run build compile install lint format test commit push pull deploy publish checkout clone fetch")
	linkFillers = prose.NewSet("will would should first always automatically also")
)

// isContent reports whether an order is a step of a procedure that the human wants written.
func (m *message) isContent(s *statement) bool {
	tokens := s.Sentence.Tokens
	before := tokens[:s.Start()]
	if s.Sense != prose.Edit && s.Sense != prose.Make && isPlacedInProcedure(tokens, s.Start()) {
		return true
	}
	for i, token := range before {
		rest := tokens[i+1:]
		for len(rest) > 0 && linkFillers.Holds(rest[0]) {
			rest = rest[1:]
		}
		// After "to", a "then" goes back to the orders: "add a job to run it, then push".
		if !procedureLinks.Holds(token) || i == 0 || len(rest) == 0 || !operations.Holds(rest[0]) || token.Text == "to" && hasWord(before[i:], "then") {
			continue
		}
		if manners.Holds(before[i-1]) || namesProcedure(before[max(0, i-nearWords):i]) && m.authors(s.Sentence, i) {
			return true
		}
	}
	return m.listsSteps(s.Sentence.Lead)
}

// isPlacedInProcedure matches "in CI, run the tests" and "run the linter in the hook".
func isPlacedInProcedure(tokens []prose.Token, verb int) bool {
	end := len(tokens)
	if next := slices.IndexFunc(tokens[verb:], func(t prose.Token) bool { return t.Text == "," || t.Text == "and" || t.Text == "then" }); next >= 0 {
		end = verb + next
	}
	for i, token := range tokens[:end] {
		if (i == 0 || i > verb) && token.Text == "in" && hasWord(tokens[i:min(end, i+4)], "ci", "workflow", "pipeline", "hook", "dockerfile") {
			return true
		}
	}
	return false
}

// listsSteps reports whether a list gives the steps of a procedure named in its lead, or just before it.
func (m *message) listsSteps(lead *prose.Sentence) bool {
	at := slices.Index(m.Sentences, lead)
	if at < 0 || at+1 == len(m.Sentences) || !operations.Holds(m.Sentences[at+1].Tokens[0]) {
		return false
	}
	if at > 0 && hasWord(lead.Tokens, "should", "must", "steps", "needs") && !hasWord(lead.Tokens, "you", "next") && len(lead.Tokens) <= 4 {
		lead = m.Sentences[at-1]
	}
	return namesProcedure(lead.Tokens) && m.authors(lead, len(lead.Tokens))
}

// authors reports whether the sentence asks for writing, or says what should be, before token position end.
func (m *message) authors(sentence *prose.Sentence, end int) bool {
	return hasWord(sentence.Tokens[:min(len(sentence.Tokens), end+1)], "should", "want", "need") && !hasWord(sentence.Tokens[:end], "you") ||
		slices.ContainsFunc(m.statements, func(s statement) bool {
			return s.Sentence == sentence && s.Start() < end && (s.Sense == prose.Edit || s.Sense == prose.Make) && s.Verb != "fix"
		})
}

func namesProcedure(tokens []prose.Token) bool {
	return slices.ContainsFunc(tokens, func(t prose.Token) bool {
		name := critic.NormalPath(fileName(t))
		return procedures.Holds(t) || slices.ContainsFunc([]string{".md", ".sh", ".yml", ".yaml"}, func(extension string) bool { return strings.HasSuffix(name, extension) })
	})
}
