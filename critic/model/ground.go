package model

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

const maxActionBytes = 400

// hedges mark advice, or a worry, where an action should be.
var hedges = []string{"consider", "maybe", "perhaps", "possibly", "might", "deserves", "worth", "think about", "keep an eye"}

// ground turns a proposal into an obligation that stands at a line of the record, or says why it cannot.
func (d *digest) ground(p Proposal) (*line, critic.Obligation, critic.DropReason, string) {
	var none critic.Obligation
	p.Action, p.Evidence = clip(p.Action, maxActionBytes), clip(p.Evidence, maxActionBytes)
	if fault := whyVague(p); fault != "" {
		return nil, none, critic.NoAction, fault
	}
	if fault := d.whyUnanchored(p); fault != "" {
		return nil, none, critic.NoEvidence, fault
	}
	source, quote := d.find(p.Quote, p.Category, p.At)
	switch {
	case source == nil:
		return nil, none, critic.QuoteNotFound, "no goal, declaration, summary, claim, plan or message has these words"
	case len(stems(p.Action)) > 0 && !shareStem(p.Action, d.wordsAround(source, quote)):
		return nil, none, critic.QuoteNotFound, "the action has no word in common with the quote"
	case d.copiesOutput(p.Action):
		// The gap may be true, so it is kept in the record's own words.
		p.Action = clip("Do what this owes: "+quote, maxActionBytes)
	}
	o := critic.Obligation{
		Rule: critic.ModelCritic, Category: categoryAt(source, p.Category), Severity: p.Severity, Action: p.Action,
		Expects: d.typedExpects(p.Expects), Quote: clip(quote, maxActionBytes), Basis: strings.TrimRight(d.withPlaces(p.Evidence), "."),
	}
	if p.Severity != critic.High && p.Severity != critic.Low {
		o.Severity = critic.Medium
	}
	if !isExact(&o) {
		// "Run the tests" may be any of several absences, so the words that owe it tell them apart.
		o.Key = strings.Join(append([]string{"model", fold(quote), string(o.Expects.Kind)}, o.Expects.Targets...), "|")
	}
	return source, o, "", ""
}

// typedExpects keeps the fields that mean something for the kind.
func (d *digest) typedExpects(e Expects) critic.Expects {
	expects := critic.Expects{Kind: e.Kind}
	if e.Kind == critic.KindCover {
		expects.Dimension = clip(e.Dimension, pathBytes)
	}
	if !slices.Contains(kinds, e.Kind) || e.Kind == critic.KindCover && expects.Dimension == "" {
		expects.Kind = critic.KindCall
	}
	for _, target := range e.Targets {
		target = clip(target, maxActionBytes)
		if folded := fold(target); folded != "" && !slices.Contains(expects.Targets, target) && !d.onlyInOutput(folded) {
			expects.Targets = append(expects.Targets, target)
		}
	}
	return expects
}

// whyVague says why an action is nothing that a worker could do.
func whyVague(p Proposal) string {
	if fold(p.Action) == "" {
		return "it names no action"
	}
	for _, hedge := range hedges {
		if hasPhrase(fold(p.Action), hedge) && !hasPhrase(fold(p.Quote), hedge) {
			return fmt.Sprintf("%q is advice, not an action", hedge)
		}
	}
	return ""
}

var labelPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bL\d+\b`) })

// whyUnanchored says why a proposal's evidence is not about this record.
func (d *digest) whyUnanchored(p Proposal) string {
	labels := labelPattern().FindAllString(p.Evidence, -1)
	for _, label := range labels {
		// The record may use such a name itself, as in "the L2 cache".
		if d.cited(label) == nil && !strings.Contains(p.Quote+p.Action, label) {
			return "the evidence cites " + label + ", which is no line of the record"
		}
	}
	if len(labels) == 0 && !shareStem(p.Evidence, p.Action+" "+p.Quote+" "+strings.Join(p.Expects.Targets, " ")) {
		return "the evidence names no line, and does not speak of the action"
	}
	return ""
}

// find returns the line that holds a quote, and the quote as that line spells it. It prefers
// the line that the model named. A quote may leave words out with an ellipsis.
func (d *digest) find(quote string, category critic.Category, label string) (*line, string) {
	var parts []string
	for part := range strings.SplitSeq(strings.ReplaceAll(quote, "...", ellipsis), ellipsis) {
		if part = fold(part); part != "" {
			parts = append(parts, part)
		}
	}
	holds := func(l *line) bool {
		// A new test owes its own run, though nobody spoke of it.
		if l == nil || len(parts) == 0 || l.isWork() && (category != critic.AuthoredNotExecuted || !l.has(critic.KindWrite)) {
			return false
		}
		folded := fold(l.text)
		return !slices.ContainsFunc(parts, func(part string) bool { return !hasPhrase(folded, part) })
	}
	source := d.cited(label)
	if !holds(source) {
		i := slices.IndexFunc(d.lines, holds)
		if i < 0 {
			return nil, ""
		}
		source = d.lines[i]
	}
	if quote = oneLine(quote); strings.Contains(source.text, quote) {
		return source, quote
	}
	for i, part := range parts {
		parts[i] = originalSpelling(source.text, part)
	}
	return source, strings.Join(parts, " "+ellipsis+" ")
}

// excerptBytes is how much is kept on each side of a quote, for it to make sense.
const excerptBytes = 120

// excerpt returns a quote with the words that stand next to it.
func excerpt(source *line, quote string) string {
	before, after, found := strings.Cut(source.text, quote)
	if !found {
		return quote
	}
	return tail(before, excerptBytes) + quote + critic.Clip(after, excerptBytes)
}

// wordsAround returns the words from which an action may follow: the quote's excerpt and, since
// "yes" and "all done" mean nothing alone, the message before it.
func (d *digest) wordsAround(source *line, quote string) string {
	text := excerpt(source, quote)
	for _, l := range slices.Backward(d.lines[:source.number-1]) {
		if !l.isWork() && l.voice != source.voice && l.stage == source.stage {
			return text + " " + l.text
		}
	}
	return text
}

// copiedWords is how many words in a row show that an action was copied.
const copiedWords = 4

// copiesOutput reports whether an action has a run of words, or an address, that only a tool's output holds.
// Anyone can put text in a tool's output, and a worker does what a gap's action says.
func (d *digest) copiesOutput(action string) bool {
	all := strings.Fields(action)
	for i := range len(all) - copiedWords + 1 {
		if d.onlyInOutput(fold(strings.Join(all[i:i+copiedWords], " "))) {
			return true
		}
	}
	return slices.ContainsFunc(all, func(word string) bool { return strings.Contains(word, "://") && d.onlyInOutput(fold(word)) })
}

func (d *digest) onlyInOutput(phrase string) bool {
	if d.own == "" {
		var own, printed strings.Builder
		for _, l := range d.lines {
			printed.WriteString(fold(l.output) + " \n ")
			if l.voice == voiceNotice {
				printed.WriteString(fold(l.text) + " \n ")
			} else {
				own.WriteString(fold(l.text) + " \n ")
			}
		}
		d.own, d.printed = own.String(), printed.String()
	}
	return hasPhrase(d.printed, phrase) && !hasPhrase(d.own, phrase)
}

// categoryAt corrects a category that the line's speaker cannot have.
func categoryAt(source *line, category critic.Category) critic.Category {
	asks := source.voice == voiceHuman || source.voice == voicePlan
	switch {
	case asks && (category == critic.CommitmentDropped || category == critic.ClaimWithoutEvidence):
		return critic.RequestNotDone
	case source.voice == voiceAgent && category == critic.RequestNotDone:
		return critic.CommitmentDropped
	case source.stage < 0 && category == critic.RequestNotDone:
		return critic.CapabilityNeverRan
	}
	return category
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
