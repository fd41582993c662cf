package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// phrase is a statement with the thing that it is about picked out.
type phrase struct {
	*prose.Statement
	ledger *critic.Ledger
	// thing is the object, or the subject where that comes first.
	thing []prose.Token
	// head is thing up to its first preposition.
	head []prose.Token
}

// deedsOf returns the actions that a statement speaks of, whatever its mood.
// The verb's sense picks a reading, and the nouns pick the action.
func deedsOf(l *critic.Ledger, s *prose.Statement, serves bool) []critic.Expects {
	p := phrase{Statement: s, ledger: l, thing: s.Object}
	if s.Subject != nil {
		p.thing = s.Subject
	}
	p.head = headOf(p.thing)
	if serves || s.Verb == "escalate" {
		return p.serviceDeeds()
	}
	if p.is("get") && s.Mood == prose.Promise && p.objectStarts("the", "more", "some") || p.is("take") && hasWord(p.head, "look", "peek") || p.is("pull") && hasWord(p.head, "diff", "logs") {
		s.Verb, s.Sense = "look", prose.Look
	}
	if p.is("get") && len(p.Object) > 2 && p.objectStarts("rid") {
		s.Verb, s.Sense, s.Object = "remove", prose.Remove, p.Object[2:]
		p.thing, p.head = s.Object, headOf(s.Object)
	}
	if p.is("leave") && p.objectStarts("a") && p.names(critic.KindMessage) && venues.In(p.thing) {
		s.Sense = prose.Send
	}
	switch s.Sense {
	case prose.Pass:
		return p.passDeeds()
	case prose.Named:
		return p.namedDeeds()
	case prose.Run, prose.Launch:
		return p.runDeeds()
	case prose.Verify:
		return p.verifyDeeds()
	case prose.Look, prose.Search:
		return p.lookDeeds()
	case prose.Send:
		return p.sendDeeds()
	case prose.Make, prose.Edit, prose.Remove:
		return p.changeDeeds()
	default:
		return nil
	}
}

func just(kind critic.Kind, targets ...string) []critic.Expects {
	return []critic.Expects{{Kind: kind, Targets: targets}}
}

func (p phrase) is(verbs ...string) bool { return slices.Contains(verbs, p.Verb) }

func (p phrase) objectStarts(words ...string) bool {
	return hasWord(p.Object[:min(len(p.Object), 1)], words...)
}

func (p phrase) names(kind critic.Kind) bool { return slices.Contains(kindsIn(p.head), kind) }

// unnamed reports whether the thing is no more than "it" or "the changes".
func (p phrase) unnamed() bool {
	return !slices.ContainsFunc(p.head, func(t prose.Token) bool { return !plainWords.Holds(t) && (t.Text == "" || len(t.Text) > 2) })
}

// serviceDeeds reads the verbs of an agent whose tools are a business's own.
func (p phrase) serviceDeeds() []critic.Expects {
	verb := p.Verb
	for _, token := range p.head {
		// In "issued a refund" the noun is the deed.
		if named := serviceNouns[token.Text]; named != "" && p.is("issue", "process") {
			verb = named
		}
	}
	switch words := serviceTools()[verb]; {
	case words != "" && !chatNouns.In(p.Object[:min(len(p.Object), 3)]):
		return just(critic.KindTool, words)
	case p.Sense == prose.Search || p.is("look", "check"):
		return just(critic.KindLook)
	default:
		return nil
	}
}

func (p phrase) lookDeeds() []critic.Expects {
	switch sources := filesIn(p.thing, prose.Look); {
	case p.is("follow") && (p.Mood != prose.Request || len(sources) == 0), p.is("understand") && p.Mood != prose.Promise:
		return nil
	case p.is("check") && p.objectStarts("out") && slices.ContainsFunc(p.thing, isGitWord):
		return just(critic.KindBranch)
	case len(sources) > 0 && p.Sense == prose.Look:
		return []critic.Expects{{Kind: critic.KindRead, Targets: sources, Whole: wholeWords.In(p.thing)}}
	case p.is("check", "watch", "poll") && p.names(critic.KindCI):
		return just(critic.KindCI)
	case p.is("check"):
		return p.verifyDeeds()
	case chatNouns.In(p.head) || p.is("list") || p.is("see", "find") && p.Mood != prose.Promise:
		return nil
	default:
		return just(critic.KindLook)
	}
}

var venues = prose.NewSet("pr issue slack github discord channel team review finding")

// sendDeeds needs a message or a venue to be named, since "send the header" is about code.
func (p phrase) sendDeeds() []critic.Expects {
	named := venues.In(p.thing) || slices.ContainsFunc(p.thing, func(t prose.Token) bool {
		return nounKinds()[t.Text] == critic.KindMessage || strings.HasPrefix(t.Text, "#")
	})
	if !named && !p.is("email") || p.objectStarts("out", "with") || p.is("message") {
		return nil
	}
	return []critic.Expects{{Kind: critic.KindMessage, Count: countBefore(p.thing, critic.KindMessage)}}
}
