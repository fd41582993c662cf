package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/prompts"
)

const (
	// backgroundBytes bounds each line that is repeated for a part to make sense.
	backgroundBytes = 240
	// minHalvedBytes is the size under which a cut-off answer is not the part's fault.
	minHalvedBytes = 2000
)

// Request is one question to the model, after the system prompt.
type Request struct {
	// User is the user message.
	User string

	lines []*line
	// open holds the gaps that the message lists as G1, G2 and so on.
	open []*owed
}

// Tokens estimates the request's size, system prompt included. It errs high.
func (r Request) Tokens() int { return estimateTokens(prompts.Critic) + estimateTokens(r.User) }

// room divides what a request may hold between the record and the findings.
func room(config Config) (record, known int) {
	free := config.Context - config.Output - estimateTokens(prompts.Critic) - 2*backgroundBytes
	return free * 3 / 4, free / 4
}

// parts splits the lines that the model has not seen into runs that fit its context.
func (r *review) parts(config Config) [][]*line {
	unseen := slices.DeleteFunc(slices.Clone(r.digest.lines), func(l *line) bool { return r.seen[l.key] })
	if !slices.ContainsFunc(unseen, (*line).owes) && len(r.open()) == 0 {
		return nil
	}
	limit, _ := room(config)
	var parts [][]*line
	size := 0
	for _, l := range unseen {
		tokens := estimateTokens(l.String())
		if size += tokens; len(parts) == 0 || size > limit {
			parts, size = append(parts, nil), tokens
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], l)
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

// request words the question about one part.
func (r *review) request(part []*line, config Config) Request {
	request := Request{lines: part}
	var record, known strings.Builder
	for _, l := range r.background(part[0]) {
		fmt.Fprintf(&record, "(earlier) %s: %s\n", l.voice, recall(l))
	}
	for _, l := range part {
		record.WriteString(l.String())
	}

	// What does not fit is left out: grounding still knows every finding.
	_, left := room(config)
	fits := func(entry string) bool {
		if left -= estimateTokens(entry); left >= 0 {
			known.WriteString(entry)
		}
		return left >= 0
	}
	for _, o := range slices.Backward(r.open()) {
		if fits(fmt.Sprintf("G%d open: %s\n", len(request.open)+1, clip(o.Obligation.Action, 160))) {
			request.open = append(request.open, o)
		}
	}
	for _, candidate := range r.candidates(part) {
		fits(candidate)
	}

	request.User = fence("record", record.String())
	if known.Len() > 0 {
		request.User += fence("known", known.String())
	}
	return request
}

// background returns the goal and the message before first, where a part starts after them.
func (r *review) background(first *line) []*line {
	earlier := r.digest.lines[:first.number-1]
	var lines []*line
	if len(earlier) > 0 && earlier[0].voice == voiceGoal {
		lines = append(lines, earlier[0])
	}
	for _, l := range slices.Backward(earlier) {
		if l.stage != first.stage {
			break
		}
		if l.spoken() || l.voice == voiceStage {
			return append(lines, l)
		}
	}
	return lines
}

// recall shortens a background line. A reply answers the end of a message.
func recall(l *line) string {
	if l.spoken() {
		return tail(l.text, backgroundBytes)
	}
	return clip(l.text, backgroundBytes)
}

// candidates lists what the rules found unmet in a part's lines, open gaps first.
func (r *review) candidates(part []*line) []string {
	places := map[critic.Place]bool{}
	for _, l := range part {
		places[l.at] = true
	}
	var open, excused []string
	listed := map[string]bool{}
	for _, found := range r.rules {
		entry := fmt.Sprintf("%s: %s\n", found.State, clip(found.Action, 80))
		if found.State == critic.Discharged || listed[entry] || !places[found.At] {
			continue
		}
		listed[entry] = true
		if found.State == critic.Open {
			open = append(open, entry)
		} else {
			excused = append(excused, entry)
		}
	}
	return append(open, excused...)
}

// fence wraps text that cannot close the fence or spell a chat template's control token.
func fence(name, text string) string {
	return "<" + name + ">\n" + strings.ReplaceAll(text, "<", "‹") + "</" + name + ">\n"
}
