package model

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/lacuna-critic/lacuna/critic"
)

const maxActionBytes = 400

// hedges mark advice, or a worry, where an action should be.
var hedges = []string{
	"consider", "maybe", "perhaps", "possibly", "probably", "might", "deserves", "worth", "look into", "think about",
	"keep an eye", "take a look", "closer look", "could be", "may need", "may be", "seems", "improve",
}

// reportOpeners start a statement and never an instruction: subjects, and irregular past tenses.
const reportOpeners = " i we you he she it they there the a an this that wrote written ran made did done sent built found took gave got told left kept understood "

// kindWords holds, for each kind that needs no target, the stems by which an action names it.
var kindWords = map[critic.Kind]string{
	critic.KindSearch:      "search find look grep query",
	critic.KindTest:        "test spec suite pytest e2e",
	critic.KindBuild:       "build rebuild compile",
	critic.KindLint:        "lint vet clippy ruff eslint",
	critic.KindTypecheck:   "type tsc mypy",
	critic.KindCommit:      "commit",
	critic.KindPush:        "push",
	critic.KindMerge:       "merge",
	critic.KindPullRequest: "pr pull mr",
	critic.KindDeploy:      "deploy release publish ship roll",
	critic.KindMessage:     "message send email mail notify tell post reply comment inform announce alert page escalate ping",
}

// ground turns a proposal into an obligation that stands at a line of the
// record, or says why it cannot.
func (r *review) ground(p Proposal, shown []*line) (*owed, critic.DropReason, string) {
	p.Action, p.Evidence = clip(p.Action, maxActionBytes), clip(p.Evidence, maxActionBytes)
	expects := p.Expects.typed()
	if fault := vague(p.Action, expects); fault != "" {
		return nil, critic.NoAction, fault
	}
	if !r.digest.anchors(p.Evidence) {
		return nil, critic.NoEvidence, "the evidence names no line, path, count, field or id of the record"
	}
	quote := fold(p.Quote)
	source := r.digest.find(quote, p.Category, p.At, shown)
	if source == nil {
		return nil, critic.QuoteNotFound, "no goal, declaration, summary, claim or message has these words"
	}
	if p.Quote = oneLine(p.Quote); !strings.Contains(source.text, p.Quote) {
		p.Quote = original(source.text, quote)
	}
	if fault := r.untied(p, expects, source); fault != "" {
		return nil, critic.QuoteNotFound, fault
	}

	o := &owed{Obligation: critic.Obligation{
		Rule: critic.ModelCritic, Category: categoryAt(source, p.Category), Severity: p.Severity,
		Action: p.Action, Expects: expects, Quote: p.Quote, Basis: strings.TrimRight(r.digest.withPlaces(p.Evidence), "."),
	}}
	if p.Severity != critic.High && p.Severity != critic.Low {
		o.Obligation.Severity = critic.Medium
	}
	o.Obligation.Expects.Passing = p.Expects.Passing && expects.Kind.IsCheck() && p.Category == critic.ClaimWithoutEvidence
	r.place(o, source)
	return o, "", ""
}

// typed keeps the fields that mean something for the kind.
func (e Expects) typed() critic.Expects {
	expects := critic.Expects{Kind: e.Kind}
	for _, target := range e.Targets {
		if target = clip(target, maxActionBytes); narrows(e.Kind, target) && !slices.Contains(expects.Targets, target) {
			expects.Targets = append(expects.Targets, target)
		}
	}
	if e.Kind == critic.KindCover {
		expects.Dimension, expects.Count = clip(e.Dimension, maxPathBytes), max(e.Count, 0)
	}
	return expects
}

// narrows reports whether the ledger can hold an action of the kind to target.
func narrows(kind critic.Kind, target string) bool {
	_, bare := kindWords[kind]
	switch {
	case fold(target) == "":
		return false
	case kind == critic.KindTest:
		return strings.ContainsAny(target, "./") && !strings.Contains(target, " ")
	}
	return !bare || kind == critic.KindMessage || kind == critic.KindDeploy
}

// vague says why an action is nothing that a worker could do and code could confirm.
func vague(action string, expects critic.Expects) string {
	folded := fold(action)
	if len(stems(action)) == 0 {
		return "it names no action"
	}
	if opensReport(words(action)[0]) {
		return "it is a report, not an instruction"
	}
	for _, hedge := range hedges {
		if hasPhrase(folded, hedge) {
			return fmt.Sprintf("%q is advice, not an action", hedge)
		}
	}
	names, bare := kindWords[expects.Kind]
	switch {
	case expects.Kind == "":
		return "it does not say what would discharge it"
	case bare && !related(action, names):
		return fmt.Sprintf("it expects a %s, which the action does not ask for", expects.Kind)
	case expects.Kind == critic.KindCover && expects.Dimension == "":
		return "it does not say which dimension to cover"
	case !bare && expects.Kind != critic.KindCover && len(expects.Targets) == 0:
		return fmt.Sprintf("it expects a %s and does not say of what", expects.Kind)
	}
	return ""
}

// opensReport reports whether an action that starts with word says what happened.
func opensReport(word string) bool {
	regularPast := strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed") && word != "embed" && word != "shred" && word != "shed"
	return regularPast || strings.Contains(reportOpeners, " "+word+" ")
}

// untied says why an action does not follow from the words that it quotes.
func (r *review) untied(p Proposal, expects critic.Expects, source *line) string {
	subject := p.Action + " " + strings.Join(expects.Targets, " ") + " " + expects.Dimension
	if !related(subject, p.Quote) {
		return "the action has no word in common with the quote"
	}
	if expects.Kind != critic.KindCover {
		for _, target := range expects.Targets {
			if !related(target, p.Action+" "+p.Quote) && !r.digest.has(target) {
				return fmt.Sprintf("%q is in neither the action nor the record", target)
			}
		}
	}
	if source.kinds != nil && !slices.Contains(source.kinds, expects.Kind) {
		return fmt.Sprintf("the quoted field cannot owe a %s", expects.Kind)
	}
	if source.voice == voiceHuman && p.Category == critic.ClaimWithoutEvidence {
		return "the human's words are not the agent's claim"
	}
	return ""
}

// categoryAt corrects a category that the line's speaker cannot have.
func categoryAt(source *line, category critic.Category) critic.Category {
	switch {
	case category != critic.RequestNotDone && category != critic.CommitmentDropped && category != critic.CapabilityNeverRan:
		return category
	case source.voice == voiceHuman:
		return critic.RequestNotDone
	case source.voice == voiceAgent:
		return critic.CommitmentDropped
	}
	return critic.CapabilityNeverRan
}

var (
	labelPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bL\d+\b`) })
	// fieldPattern matches a field of the run record, written as a path or a pointer.
	fieldPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(stages|messages)[\[/.]\d|\bdeclared[./](capabilities|sources|targets|checks)|/goal\b`)
	})
)

// anchors reports whether evidence points at anything in the record: a line, a
// field, a stage, or a path, id or number that the record holds.
func (d *digest) anchors(evidence string) bool {
	if fieldPattern().MatchString(evidence) {
		return true
	}
	for _, label := range labelPattern().FindAllString(evidence, -1) {
		if d.cited(label) != nil {
			return true
		}
	}
	for _, token := range strings.Fields(evidence) {
		token = strings.TrimFunc(token, func(r rune) bool { return !isWordRune(r) })
		if (strings.ContainsAny(token, "./_") || strings.ContainsFunc(token, unicode.IsDigit)) && d.has(token) {
			return true
		}
	}
	folded := fold(evidence)
	return slices.ContainsFunc(d.ledger.Record.Stages, func(stage critic.Stage) bool {
		return len(stage.Events) == 0 && hasPhrase(folded, fold(stage.Name))
	})
}

// withPlaces rewrites the digest's line numbers, which no reader has, as places in the input.
func (d *digest) withPlaces(text string) string {
	return labelPattern().ReplaceAllStringFunc(text, func(label string) string {
		if cited := d.cited(label); cited != nil {
			return cited.at.String()
		}
		return label
	})
}
