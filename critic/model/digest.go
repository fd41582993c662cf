package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// maxLineBytes keeps any one line small enough for the smallest context.
const maxLineBytes = 1500

// checkKinds are the ways to run a check.
var checkKinds = []critic.Kind{critic.KindCommand, critic.KindTest, critic.KindBuild, critic.KindLint, critic.KindTypecheck}

// voice says where a line of the digest comes from.
type voice string

const (
	voiceGoal     voice = "goal"
	voiceContext  voice = "context"
	voiceDeclared voice = "declared"
	voiceStage    voice = "stage"
	voiceSummary  voice = "summary"
	voiceClaim    voice = "claim"
	voiceHuman    voice = "human"
	voiceAgent    voice = "agent"
	voiceTools    voice = "tools"
	voiceDid      voice = "did"
)

// line is one numbered line of the digest: words that may owe, or actions.
type line struct {
	// number is 1-based, and holds for one pass.
	number int
	// key identifies the line in every revision of the record.
	key    string
	voice  voice
	text   string
	folded string
	at     critic.Place
	by     string
	seq    int
	// stage is the index of the line's stage, or -1.
	stage   int
	actions []*critic.Action
	// kinds, where set, are the only kinds of action that the line can owe: it
	// words a typed field, not prose.
	kinds []critic.Kind
}

// owes reports whether any obligation may quote the line.
func (l *line) owes() bool { return l.voice != voiceDid && l.voice != voiceTools }

// wrote reports whether the line lists edits, which owe only the run of a new check.
func (l *line) wrote() bool {
	return l.voice == voiceDid && len(l.actions) > 0 && l.actions[0].Kind == critic.KindWrite
}

func (l *line) spoken() bool { return l.voice == voiceHuman || l.voice == voiceAgent }

func (l *line) String() string { return fmt.Sprintf("L%d %s: %s\n", l.number, l.voice, l.text) }

// digest is a record as the model reads it: all that can owe, in full, and what
// was done, in short. It holds no tool output.
type digest struct {
	ledger *critic.Ledger
	lines  []*line
	byKey  map[string]*line
	// repeats counts the lines with the same words, to give each its own key.
	repeats map[string]int
}

func newDigest(ledger *critic.Ledger) *digest {
	d := &digest{ledger: ledger, byKey: map[string]*line{}, repeats: map[string]int{}}
	record := ledger.Record
	d.add(line{voice: voiceGoal, stage: -1, at: critic.Place{Pointer: "/goal"}}, record.Goal)
	d.addDeclared(record.Declared)
	d.add(line{voice: voiceContext, stage: -1, at: critic.Place{Pointer: "/context"}}, record.Context)

	actions := map[critic.Ref][]*critic.Action{}
	for _, action := range ledger.Actions {
		actions[action.Source] = append(actions[action.Source], action)
	}
	for s := range record.Stages {
		d.addStage(s, actions)
	}
	return d
}

// add appends text as one line or, if it is long, as several.
func (d *digest) add(template line, text string) {
	scope := ""
	if template.stage >= 0 {
		if d.replaced(template) {
			return
		}
		scope = d.ledger.Record.Stages[template.stage].Name
	}
	for _, piece := range pieces(text, maxLineBytes) {
		added := template
		if added.text = oneLine(piece); added.text == "" {
			continue
		}
		content := hash(string(added.voice), scope, added.text)[:12]
		d.repeats[content]++
		added.number, added.key, added.folded = len(d.lines)+1, content+strconv.Itoa(d.repeats[content]), fold(added.text)
		d.lines, d.byKey[added.key] = append(d.lines, &added), &added
	}
}

// replaced reports whether a retry takes a line back. What the stage did stays,
// and so does what it claimed unless the retry has words of its own.
func (d *digest) replaced(l line) bool {
	if l.voice == voiceDid || d.ledger.Current(l.stage) {
		return false
	}
	stages := d.ledger.Record.Stages
	return l.voice != voiceSummary && l.voice != voiceClaim || slices.ContainsFunc(d.ledger.StagesNamed(stages[l.stage].Name), func(s int) bool {
		retry := &stages[s]
		return critic.NormalItem(retry.Key) == critic.NormalItem(stages[l.stage].Key) && (retry.Summary.Value != "" || len(retry.Claims) > 0)
	})
}

func (d *digest) addDeclared(declared critic.Declared) {
	add := func(at critic.Place, text string, kinds ...critic.Kind) {
		d.add(line{voice: voiceDeclared, stage: -1, at: at, kinds: kinds}, text)
	}
	for _, capability := range declared.Capabilities {
		add(capability.At, "stage "+capability.Name+coverage(" for", capability.Targets), critic.KindStage, critic.KindCover)
	}
	for _, source := range declared.Sources {
		add(source.At, "source "+source.Value, critic.KindRead)
	}
	for _, dimension := range slices.Sorted(maps.Keys(declared.Targets)) {
		targets := declared.Targets[dimension]
		add(targets.At, coverage("targets", map[string]critic.Coverage{dimension: targets}), critic.KindCover)
	}
	for _, check := range declared.Checks {
		add(check.At, "check "+check.Value, checkKinds...)
	}
}

func (d *digest) addStage(s int, actions map[critic.Ref][]*critic.Action) {
	stage := &d.ledger.Record.Stages[s]
	end := d.ledger.StageEndSeq(s)
	at := func(v voice, place critic.Place) line {
		return line{voice: v, stage: s, seq: end, at: place, by: stage.By}
	}
	// A lone transcript is a stage only by convention.
	if len(stage.Events) == 0 || len(d.ledger.Record.Stages) > 1 || !d.ledger.Record.Declared.IsZero() {
		header := at(voiceStage, stage.At)
		header.actions, header.kinds = actions[critic.Ref{Stage: s}], []critic.Kind{critic.KindStage, critic.KindCover}
		d.add(header, describeStage(stage))
	}
	d.add(at(voiceTools, stage.At), clip(strings.Join(stage.Tools, " "), maxLineBytes))

	work := worklog{digest: d, stage: s}
	for i, read := range stage.Read {
		work.note("read", read.Value, actions[critic.Ref{Stage: s, Field: critic.FieldRead, Index: i}])
	}
	for i, wrote := range stage.Wrote {
		work.note("wrote", wrote.Value, actions[critic.Ref{Stage: s, Field: critic.FieldWrote, Index: i}])
	}
	for i, artifact := range stage.Artifacts {
		work.note("made", artifact.Value, actions[critic.Ref{Stage: s, Field: critic.FieldArtifacts, Index: i}])
	}
	for i := range stage.Events {
		event := &stage.Events[i]
		switch {
		case event.Call != nil:
			work.call(event, actions[critic.Ref{Stage: s, Field: critic.FieldEvents, Index: i}])
		case event.Subagent || event.Abandoned:
		case event.Role == critic.RoleHuman || event.Role == critic.RoleAgent:
			work.flush()
			said := line{voice: voiceHuman, stage: s, seq: d.ledger.EventSeq(s, i), at: event.At, by: cmp.Or(event.Model, stage.By)}
			if event.Role == critic.RoleAgent {
				said.voice = voiceAgent
			}
			d.add(said, event.Text)
		}
	}
	for i, ran := range stage.Ran {
		work.command(ran.Command, actions[critic.Ref{Stage: s, Field: critic.FieldRan, Index: i}])
	}
	if report := stage.Report; report != nil {
		work.note("tested", fmt.Sprintf("%d passed, %d failed, %d skipped", report.Passed, report.Failed, report.Skipped),
			actions[critic.Ref{Stage: s, Field: critic.FieldReport}])
	}
	work.flush()

	d.add(at(voiceSummary, stage.Summary.At), stage.Summary.Value)
	for _, claim := range stage.Claims {
		text := claim.Text
		if len(claim.Evidence) > 0 {
			text += " (cites " + strings.Join(claim.Evidence, ", ") + ")"
		}
		d.add(at(voiceClaim, claim.At), text)
	}
}

func describeStage(stage *critic.Stage) string {
	text := strings.Join([]string{stage.Name, stage.Key, "(" + string(stage.Status) + ")"}, " ")
	if stage.Reason != "" {
		text += " because " + stage.Reason
	}
	return text + coverage(" covered", stage.Covered)
}

func coverage(verb string, dimensions map[string]critic.Coverage) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(dimensions)) {
		covered := dimensions[name]
		part := name + ": " + strings.Join(covered.Items, ", ")
		if covered.Count > len(covered.Items) {
			part += fmt.Sprintf(" (%d in all)", covered.Count)
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return ""
	}
	return verb + " " + strings.Join(parts, "; ")
}

// cited returns the line that a label such as "L12" names, or nil.
func (d *digest) cited(label string) *line {
	if number := labelNumber(label, "L"); number >= 1 && number <= len(d.lines) {
		return d.lines[number-1]
	}
	return nil
}

// labelNumber returns the number of a label such as "L12" or "G3", or 0.
func labelNumber(label, prefix string) int {
	found := words(label)
	if len(found) == 0 {
		return 0
	}
	number, _ := strconv.Atoi(strings.TrimPrefix(found[0], strings.ToLower(prefix)))
	return number
}

// find returns the line that holds a folded quote: the one that the model
// named, else the first among those it was shown, else the first of all.
func (d *digest) find(quote string, category critic.Category, label string, shown []*line) *line {
	holds := func(l *line) bool {
		return l != nil && (l.owes() || category == critic.AuthoredNotExecuted && l.wrote()) && hasPhrase(l.folded, quote)
	}
	for _, lines := range [][]*line{{d.cited(label)}, shown, d.lines} {
		if i := slices.IndexFunc(lines, holds); i >= 0 {
			return lines[i]
		}
	}
	return nil
}

// has reports whether any line holds text.
func (d *digest) has(text string) bool {
	phrase := fold(text)
	return slices.ContainsFunc(d.lines, func(l *line) bool { return hasPhrase(l.folded, phrase) })
}
