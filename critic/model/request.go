package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/prompts"
)

// minHalvedBytes is the smallest part that is split in two when the answer about it is cut off.
const minHalvedBytes = 2000

// Request is one question to the model, after the system prompt.
type Request struct {
	// User is the user message.
	User string

	lines []*line
	// known holds the gaps that the message lists as G1, G2 and so on.
	known []known
	// waiting holds the items that the message puts to the model again.
	waiting []item
	// overflows is set where some of those found no room.
	overflows bool
}

// Tokens estimates the request's size, system prompt included. It errs high.
func (r Request) Tokens() int { return estimateTokens(prompts.Critic) + estimateTokens(r.User) }

// tokenRoom divides what a request may hold between new lines and what is known from before them.
func tokenRoom(config Config) (record, known int) {
	const fences = 60
	free := config.Context - config.Output - estimateTokens(prompts.Critic) - fences
	return free * 3 / 4, free / 4
}

// parts splits the lines that the model has not seen into runs that fit its context.
func (r *review) parts(config Config) [][]*line {
	unseen := slices.DeleteFunc(slices.Clone(r.digest.lines), func(l *line) bool { return r.seen[l.version()] })
	mayOwe := slices.ContainsFunc(unseen, func(l *line) bool { return !l.isWork() || l.voice == voiceStage || l.has(critic.KindWrite) })
	if !mayOwe && len(r.open(critic.Never)) == 0 && !slices.ContainsFunc(r.memory.Items, func(i item) bool { return i.State == Waiting }) {
		return nil
	}
	limit, _ := tokenRoom(config)
	var parts [][]*line
	for len(unseen) > 0 {
		end, turnStart := 1, 0
		for size := estimateTokens(unseen[0].String()); end < len(unseen); end++ {
			if unseen[end].voice == voiceHuman && unseen[end-1].voice == voiceAgent {
				turnStart = end
			}
			if size += estimateTokens(unseen[end].String()); size > limit {
				break
			}
		}
		// A turn is judged best whole.
		if end < len(unseen) && turnStart > end/2 {
			end = turnStart
		}
		parts, unseen = append(parts, unseen[:end]), unseen[end:]
	}
	return parts
}

// halve splits a part whose answer was too long, or returns nil if that cannot help.
func halve(part []*line) [][]*line {
	size := 0
	for _, l := range part {
		size += len(l.text)
	}
	if len(part) < 2 || size < minHalvedBytes {
		return nil
	}
	return [][]*line{part[:len(part)/2], part[len(part)/2:]}
}

// request builds the question about one part.
func (r *review) request(part []*line, config Config) Request {
	request, last := Request{lines: part}, part[len(part)-1]
	var earlier, owed, record, found strings.Builder
	for _, l := range part {
		record.WriteString(l.String())
	}
	if slices.ContainsFunc(r.digest.lines[last.number:], func(l *line) bool { return !r.seen[l.version()] }) {
		record.WriteString("(The record goes on. What is not done yet is waiting.)\n")
	}

	// What does not fit is left out: it stays as it is, and grounding still knows every finding.
	_, left := tokenRoom(config)
	fits := func(to *strings.Builder, entry string) bool {
		tokens := estimateTokens(entry)
		if tokens > left {
			return false
		}
		to.WriteString(entry)
		left -= tokens
		return true
	}
	for _, k := range r.open(last.seq) {
		o, at := r.obligation(k), ""
		if source := r.digest.lineOf(o); source != nil {
			at = " at " + source.label()
		}
		entry := fmt.Sprintf("G%d%s %q: %s%s\n", len(request.known)+1, at, clip(o.Quote, excerptBytes), clip(o.Action, 160), r.reason(k))
		if fits(&found, entry) {
			request.known = append(request.known, k)
		}
	}
	for _, i := range r.memory.Items {
		if i.State != Waiting {
			continue
		}
		source := r.digest.byKey[i.Line]
		if fits(&owed, fmt.Sprintf("%s %s, still owed: %q in: %s\n", source.label(), source.voice, i.Quote, excerpt(source, i.Quote))) {
			request.waiting = append(request.waiting, i)
		} else {
			request.overflows = true
		}
	}
	for _, entry := range r.background(part) {
		fits(&earlier, entry)
	}
	for _, entry := range r.certainGaps(part) {
		fits(&found, entry)
	}
	request.User = fence("earlier", earlier.String()+owed.String()) + fence("record", record.String()) + fence("known", found.String())
	return request
}

// certainGaps lists the gaps in a part's lines that the model can neither clear nor add to.
func (r *review) certainGaps(part []*line) []string {
	places := map[critic.Place]bool{}
	for _, l := range part {
		places[l.at] = true
		for _, action := range l.actions {
			places[action.At] = true
		}
	}
	var entries []string
	for i := range r.rules {
		if found := &r.rules[i]; !found.Prose && found.State == critic.Open && places[found.At] {
			entries = append(entries, "certain: "+clip(found.Action, 160)+"\n")
		}
	}
	return slices.Compact(entries)
}

// fence wraps text that cannot close the fence or spell a chat template's control token.
func fence(name, text string) string {
	if text == "" {
		return ""
	}
	return "<" + name + ">\n" + strings.ReplaceAll(text, "<", "‹") + "</" + name + ">\n"
}
