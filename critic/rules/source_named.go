package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

func namedSources(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	for _, t := range turnsOf(l) {
		if t.serves || t.toolless {
			continue
		}
		t.said(critic.RoleHuman, func(m *message, s *statement) {
			if !s.stands(prose.Request) || ordersNothing(s.Sentence) || len(m.Sentences) > longestOrder && s.Verb != "read" {
				return
			}
			for _, source := range sourcesOf(s) {
				o := m.owe(t, s.Sentence, critic.SourceListedNotRead, critic.Expects{Kind: critic.KindRead, Targets: []string{source}})
				// A file read earlier is still in the agent's context, unless a fresh look is asked for.
				if strings.HasPrefix(s.Word, "re") && s.Word != s.Verb {
					o.Since = m.seq
				}
				o.Basis = "named at " + m.at.String()
				owed = append(owed, o)
			}
		})
		owed = append(owed, t.askedAbout()...)
	}
	return owed
}

// askedAbout owes the links in a short question, such as "is this right? URL".
func (t *turn) askedAbout() []critic.Obligation {
	var owed []critic.Obligation
	for _, m := range t.messages {
		if m.role != critic.RoleHuman || len(m.Sentences) > longestBrushOff || !slices.ContainsFunc(m.Sentences, (*prose.Sentence).Question) ||
			slices.ContainsFunc(m.statements, func(s statement) bool { return s.Mood == prose.Request }) {
			continue
		}
		for _, sentence := range m.Sentences {
			// A link inside the question is its subject matter; one that opens a sentence is shown for reading.
			if link := sentence.Tokens[0].Raw(); critic.IsURL(link) && !isLocal(link) {
				o := m.owe(t, sentence, critic.SourceListedNotRead, critic.Expects{Kind: critic.KindRead, Targets: []string{link}})
				o.Basis = "asked about at " + m.at.String()
				owed = append(owed, o)
			}
		}
	}
	return owed
}

func isLocal(link string) bool {
	return strings.Contains(link, "//localhost") || strings.Contains(link, "//127.")
}

// sourcesOf returns the files and pages that a request tells the agent to take in.
func sourcesOf(s *statement) []string {
	var sources []string
	for _, deed := range s.deeds {
		if deed.Kind == critic.KindRead {
			sources = append(sources, deed.Targets...)
		}
	}
	if s.Verb == "implement" {
		sources = slices.DeleteFunc(filesIn(s.Object, prose.Look), func(file string) bool { return !strings.HasSuffix(file, ".md") && !critic.IsURL(file) })
	}
	// "Read this: URL" names its source outside the verb's phrase.
	if len(sources) == 0 && s.Sense == prose.Look && (pronouns.In(s.Object) || len(s.Object) == 0) {
		for _, token := range s.Sentence.Tokens {
			if critic.IsURL(token.Raw()) {
				sources = append(sources, token.Raw())
			}
		}
	}
	return slices.DeleteFunc(sources, isLocal)
}
