package rules

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

func hasWord(tokens []prose.Token, words ...string) bool {
	return slices.ContainsFunc(tokens, func(t prose.Token) bool { return slices.Contains(words, t.Text) })
}

func isNumber(token prose.Token) bool {
	_, counts := token.Number()
	part, whole, _ := strings.Cut(token.Text, "/")
	return counts || whole != "" && strings.Trim(part+whole, "0123456789") == ""
}

func isTestName(token prose.Token) bool {
	name := token.Raw()
	return !strings.ContainsAny(name, " ./") && (strings.HasPrefix(name, "test_") || len(name) > 5 && strings.HasPrefix(name, "Test") && unicode.IsUpper(rune(name[4])))
}

func hasCode(tokens []prose.Token) bool {
	return slices.ContainsFunc(tokens, func(t prose.Token) bool { return t.Code })
}

// afterLast returns what follows the last of the words, or nothing.
func afterLast(tokens []prose.Token, words ...string) []prose.Token {
	for i, token := range slices.Backward(tokens) {
		if slices.Contains(words, token.Text) {
			return tokens[i+1:]
		}
	}
	return nil
}

// headOf returns a phrase up to its first preposition: "the tests" of "the tests in the PR".
func headOf(phrase []prose.Token) []prose.Token {
	if len(phrase) > 0 && (phrase[0].Text == "off" || phrase[0].Text == "out" || phrase[0].Text == "up") {
		phrase = phrase[1:]
	}
	for i, token := range phrase {
		// "that" before a noun is no conjunction.
		if objectEnds.Holds(token) && (i > 0 || token.Text != "that") {
			return phrase[:i]
		}
	}
	return phrase
}

// nounAt returns the action named by the noun at position i, and how many words it takes.
// A noun that only describes another, as in "test server", names none.
func nounAt(phrase []prose.Token, i int) (critic.Kind, int) {
	kind, length := nounKinds()[phrase[i].Text], 1
	if i+1 < len(phrase) && slices.Contains([]string{"type", "typescript", "ci", "pr", "status", "github", "pull", "merge"}, phrase[i].Text) {
		if pair := nounKinds()[phrase[i].Text+" "+phrase[i+1].Text]; pair != "" {
			kind, length = pair, 2
		}
	}
	if next := i + length; kind != "" && next < len(phrase) {
		word := phrase[next].Text
		plural := strings.HasSuffix(phrase[next-1].Text, "s")
		if !plural && len(word) > 1 && word[0] >= 'a' && word[0] <= 'z' && !headFollowers.Has(word) && !objectEnds.Has(word) && !actions.IsFile(word) && !isHash(word) {
			return "", 1
		}
	}
	return kind, length
}

// kindsIn returns the actions that the nouns of a phrase name.
func kindsIn(phrase []prose.Token) []critic.Kind {
	var kinds []critic.Kind
	for i := 0; i < len(phrase); {
		kind, length := nounAt(phrase, i)
		// In "build check" the first word says which check.
		describes := kind == critic.KindCheck && i > 0 && nounKinds()[phrase[i-1].Text] != ""
		if kind != "" && !describes && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
		i += length
	}
	return kinds
}

// checksIn returns the checks that a phrase names, in words or as commands.
func checksIn(l *critic.Ledger, phrase []prose.Token) []critic.Expects {
	deeds := commandsIn(l, phrase)
	for _, kind := range kindsIn(phrase) {
		if !kind.IsCheck() || kind == critic.KindCheck && len(deeds) > 0 {
			continue
		}
		deed := critic.Expects{Kind: kind}
		if kind == critic.KindTest {
			deed.Whole = wholeWords.In(phrase) && !partWords.In(phrase) && !hasCode(phrase)
			deed.Count = countBefore(phrase, kind)
		}
		deeds = append(deeds, deed)
	}
	return deeds
}

// commandsIn returns what the commands in a phrase's code spans do. A check is
// owed by kind, since the project may wrap it; anything else, as written.
func commandsIn(l *critic.Ledger, phrase []prose.Token) []critic.Expects {
	var deeds []critic.Expects
	for _, token := range phrase {
		if token.Code {
			deeds = append(deeds, commandDeeds(l, token.Raw())...)
		}
	}
	return deeds
}

func commandDeeds(l *critic.Ledger, command string) []critic.Expects {
	program, _, hasArguments := strings.Cut(command, " ")
	if !actions.IsProgram(program) && (!hasArguments || strings.ContainsAny(program, "(=:{<") || program != strings.ToLower(program)) || strings.ContainsAny(command, "<…") || isExpression(command) {
		return nil
	}
	var deeds []critic.Expects
	done := l.Commands(command)
	for _, action := range done {
		switch {
		case action.Kind.IsCheck():
			// One step of an umbrella task stands for it.
			if umbrella := len(done) > 3 && done[0].Command == done[3].Command; !umbrella || action.Kind == critic.KindTest {
				whole := action.Kind == critic.KindTest && slices.Contains(action.Targets, "./...") && !action.Partial
				deed := critic.Expects{Kind: action.Kind, Whole: whole}
				if action.Kind == critic.KindTest && action.Partial {
					deed.Targets = action.Targets
				}
				deeds = append(deeds, deed)
			}
		case len(deeds) == 0 && hasArguments:
			deeds = append(deeds, critic.Expects{Kind: critic.KindCommand, Targets: []string{command}})
		}
	}
	if strings.Contains(command, "vet") {
		return deeds[min(1, len(deeds)):min(2, len(deeds))]
	}
	return deeds
}

// isExpression matches "total - failures".
func isExpression(code string) bool {
	words := strings.Fields(code)
	return len(words) > 2 && strings.Trim(words[1], "+-*/=!") == "" && !actions.IsProgram(words[0])
}

// countBefore returns the number that counts a noun of this kind: 40 in "all 40 unit tests".
func countBefore(phrase []prose.Token, kind critic.Kind) int {
	for i := range phrase {
		if named, _ := nounAt(phrase, i); named != kind || !strings.HasSuffix(phrase[i].Text, "s") || strings.HasPrefix(phrase[i].Text, "suite") {
			continue
		}
		for j := i - 1; j >= max(0, i-3); j-- {
			if n, counts := phrase[j].Number(); counts {
				// In "38 of 40 tests" the first number is the one that passed.
				if j > 1 && phrase[j-1].Text == "of" {
					n, _ = phrase[j-2].Number()
				}
				return n
			}
		}
	}
	return 0
}

// filesIn returns the files that are a verb's object: the first one named, and those listed with it.
func filesIn(phrase []prose.Token, sense prose.Sense) []string {
	withURLs, removes := sense == prose.Look, sense == prose.Remove || sense == prose.Look
	var files []string
	for i, token := range phrase {
		name := fileName(token)
		switch {
		case name != "" && (withURLs || !critic.IsURL(name)):
			files = append(files, name)
		case len(files) > 0 && token.Text != "," && token.Text != "and" && token.Text != "the",
			i > 0 && asides.Holds(token) && (token.Text != "from" || !removes),
			token.Text == "to" && (sense == prose.Remove || i > 0 && hasWord(phrase[i-1:i], "reference", "references", "link", "links", "path", "call", "calls")),
			(token.Text == "," || token.Text == "and") && opensOrder(phrase[i+1:]),
			token.Text == "to" && i+1 < len(phrase) && i > 0 && isPurpose(phrase[i+1]):
			return files
		}
	}
	return files
}

// opensOrder matches "regen the README", whose verb the tables may lack.
func opensOrder(words []prose.Token) bool {
	return len(words) > 2 && isPurpose(words[0]) && words[0].Text != "and" && words[0].Text != "in" && hasWord(words[1:2], "the", "a")
}

// isPurpose tells "to use config.yaml" from "to the README.md".
func isPurpose(next prose.Token) bool {
	return next.Text != "" && fileName(next) == "" && !slices.Contains([]string{"the", "a", "your", "our", "my", "both"}, next.Text)
}

// fileName returns the file or web address that a token names, without a line number.
func fileName(token prose.Token) string {
	name := strings.TrimPrefix(token.Raw(), "@")
	if name == "CHANGELOG" || name == "CONTRIBUTING" || len(name) == len("README") && strings.EqualFold(name, "README") {
		return strings.ToUpper(name)
	}
	if strings.IndexByte(name, '.') < 0 && strings.IndexByte(name, 'M') < 0 || token.Text == "" && !token.Code {
		return ""
	}
	if critic.IsURL(name) {
		return name
	}
	if colon := strings.LastIndexByte(name, ':'); colon > 1 {
		name = name[:1+strings.IndexByte(name[1:], ':')]
	}
	if name, _, _ = strings.Cut(name, "#"); actions.IsFile(name) {
		return name
	}
	return ""
}

// mostTopicWords bounds Expects.About.
const mostTopicWords = 12

// topicWords returns the stems by which a call about this phrase could be recognised.
func topicWords(phrase []prose.Token) []string {
	var words []string
	for _, token := range phrase {
		word := strings.ToLower(token.Raw())
		isDigits := len(word) > 1 && strings.Trim(word, "0123456789") == ""
		if !isDigits && (len(word) < 3 || plainWords.Has(word)) || strings.Contains(word, " ") {
			continue
		}
		for _, ending := range []string{"ing", "ed", "es", "s"} {
			if stem, cut := strings.CutSuffix(word, ending); cut && len(stem) > 3 && !token.Code {
				word = stem
				break
			}
		}
		if !slices.Contains(words, word) && len(words) < mostTopicWords {
			words = append(words, word)
		}
	}
	return words
}
