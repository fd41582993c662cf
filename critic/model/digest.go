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

// maxLineBytes keeps any one line small enough for the smallest context. Longer words take several lines.
const maxLineBytes = 2000

// voice says where a line of the digest comes from.
type voice string

// The voices whose words can owe something.
const (
	voiceGoal     voice = "goal"
	voiceContext  voice = "context"
	voiceDeclared voice = "declared"
	voiceSummary  voice = "summary"
	voiceClaim    voice = "claim"
	voiceHuman    voice = "human"
	voicePlan     voice = "plan"
	voiceAgent    voice = "agent"
	voiceTodo     voice = "todo"
)

// The voices that are only evidence.
const (
	voiceStage  voice = "stage"
	voiceCall   voice = "call"
	voiceSub    voice = "sub"
	voiceNotice voice = "notice"
)

// line is one numbered line of the digest.
type line struct {
	// number is 1-based, and holds for one pass.
	number int
	// key identifies the line in every revision of the record.
	key   string
	voice voice
	text  string
	// mark says how a call or stage ended, unless it simply succeeded.
	mark string
	// output is what a program printed. The model sees it, but no obligation may be quoted from it.
	output string
	at     critic.Place
	by     string
	seq    int
	// stage is the index of the line's stage, or -1.
	stage   int
	actions []*critic.Action
}

// isWork reports whether the line shows something that was done, rather than said.
func (l *line) isWork() bool {
	return l.voice == voiceCall || l.voice == voiceSub || l.voice == voiceStage || l.voice == voiceNotice
}

func (l *line) has(kind critic.Kind) bool {
	return slices.ContainsFunc(l.actions, func(a *critic.Action) bool { return a.Kind == kind })
}

// version differs from key once a line has changed, as when a running job ends.
func (l *line) version() string {
	if !l.isWork() {
		return l.key
	}
	return l.key + ":" + hash(l.text, l.mark)[:4]
}

func (l *line) label() string { return "L" + strconv.Itoa(l.number) }

func (l *line) String() string {
	text := l.label() + " " + string(l.voice) + ": " + l.text
	if l.voice == voiceCall && strings.HasPrefix(l.text, "$ ") {
		text = l.label() + " " + l.text
	}
	if l.mark != "" {
		text += " [" + l.mark + "]"
	}
	if l.output != "" {
		text += " => " + l.output
	}
	return text + "\n"
}

// digest is a record as the model reads it: a line for each thing said or done.
type digest struct {
	ledger *critic.Ledger
	lines  []*line
	byKey  map[string]*line
	// actions groups the ledger's actions by the part of the record that they came from.
	actions map[critic.Ref][]*critic.Action
	// repeats counts the lines with the same content, to give each its own key.
	repeats map[string]int
	// own and printed hold the words of the record and of its tools' output, folded. They are made on first use.
	own, printed string
}

func newDigest(ledger *critic.Ledger) *digest {
	d := &digest{ledger: ledger, byKey: map[string]*line{}, actions: map[critic.Ref][]*critic.Action{}, repeats: map[string]int{}}
	for _, action := range ledger.Actions {
		d.actions[action.Source] = append(d.actions[action.Source], action)
	}
	record := ledger.Record
	d.addWords(line{voice: voiceGoal, stage: -1, at: critic.Place{Pointer: "/goal"}}, record.Goal)
	d.addDeclared(record.Declared)
	d.addWords(line{voice: voiceContext, stage: -1, at: critic.Place{Pointer: "/context"}}, record.Context)
	for s := range record.Stages {
		d.addStage(s)
	}
	return d
}

// workPrefix starts the key of a line of work.
const workPrefix = "w"

// add appends a line. Its identity is the part of it that later revisions of the record keep.
func (d *digest) add(l line, identity string) *line {
	if l.stage >= 0 {
		identity = d.ledger.Record.Stages[l.stage].Name + "\x00" + identity
	}
	content := hash(string(l.voice), identity)[:12]
	if l.isWork() {
		content = workPrefix + content
	}
	d.repeats[content]++
	l.number, l.key = len(d.lines)+1, content+strconv.Itoa(d.repeats[content])
	d.lines, d.byKey[l.key] = append(d.lines, &l), &l
	return &l
}

// addWords appends text as one line or, if it is long, as several.
func (d *digest) addWords(template line, text string) {
	for _, piece := range pieces(oneLine(text), maxLineBytes) {
		if template.text = strings.TrimSpace(piece); template.text != "" {
			d.add(template, template.text)
		}
	}
}

func (d *digest) addDeclared(declared critic.Declared) {
	add := func(at critic.Place, text string) { d.addWords(line{voice: voiceDeclared, stage: -1, at: at}, text) }
	for _, capability := range declared.Capabilities {
		add(capability.At, "stage "+capability.Name+coverage(" for", capability.Targets))
	}
	for _, source := range declared.Sources {
		add(source.At, "source "+source.Value)
	}
	for _, dimension := range slices.Sorted(maps.Keys(declared.Targets)) {
		targets := declared.Targets[dimension]
		add(targets.At, coverage("targets", map[string]critic.Coverage{dimension: targets}))
	}
	for _, check := range declared.Checks {
		add(check.At, "check "+check.Value)
	}
}

func (d *digest) addStage(s int) {
	stage := &d.ledger.Record.Stages[s]
	// A transcript on its own is stored as one stage, which needs no header.
	if d.ledger.Current(s) && (len(stage.Events) == 0 || len(d.ledger.Record.Stages) > 1 || !d.ledger.Record.Declared.IsZero()) {
		header := line{voice: voiceStage, stage: s, seq: d.ledger.StageSeq(s), at: stage.At, by: stage.By}
		header.actions = d.actions[critic.Ref{Stage: s}]
		header.text = shorten(stage.Name+" "+stage.Key+coverage(" covered", stage.Covered), maxLineBytes)
		if stage.Status != critic.StageSuccess {
			header.mark = shorten(string(stage.Status)+" "+stage.Reason, messageBytes)
		}
		// A worker's failed work leaves such an empty stage, which must not be cited.
		if header.text+header.mark != "" {
			d.add(header, stage.Key)
		}
	}
	d.addFiles(s, critic.FieldRead, stage.Read)
	d.addFiles(s, critic.FieldWrote, stage.Wrote)
	d.addFiles(s, critic.FieldArtifacts, stage.Artifacts)
	d.addConversation(s)
	for i, ran := range stage.Ran {
		call := &critic.Call{Tool: critic.ShellTool, Input: ran.Command, Output: ran.Output, ExitCode: ran.ExitCode, Status: critic.CallOK}
		template := line{voice: voiceCall, stage: s, seq: d.ledger.EventSeq(s, len(stage.Events)+i), at: ran.At, by: stage.By}
		template.actions = d.actions[critic.Ref{Stage: s, Field: critic.FieldRan, Index: i}]
		d.addCall(template, call, i == len(stage.Ran)-1)
	}
	end := line{voice: voiceCall, stage: s, seq: d.ledger.StageEndSeq(s), at: stage.At, by: stage.By}
	if report := stage.Report; report != nil {
		tested := end
		tested.text = fmt.Sprintf("test report: %d passed, %d failed, %d skipped", report.Passed, report.Failed, report.Skipped)
		tested.actions = d.actions[critic.Ref{Stage: s, Field: critic.FieldReport}]
		d.add(tested, tested.text)
	}
	if d.wordsReplaced(s) {
		return
	}
	end.voice, end.at = voiceSummary, stage.Summary.At
	d.addWords(end, stage.Summary.Value)
	for _, claim := range stage.Claims {
		end.voice, end.at = voiceClaim, claim.At
		if len(claim.Evidence) > 0 {
			claim.Text += " (cites " + strings.Join(claim.Evidence, ", ") + ")"
		}
		d.addWords(end, claim.Text)
	}
}

// wordsReplaced reports whether a retry of a stage has a summary or claims of its own.
func (d *digest) wordsReplaced(s int) bool {
	stages := d.ledger.Record.Stages
	return !d.ledger.Current(s) && slices.ContainsFunc(d.ledger.StagesNamed(stages[s].Name), func(later int) bool {
		retry := &stages[later]
		return critic.NormalItem(retry.Key) == critic.NormalItem(stages[s].Key) && (retry.Summary.Value != "" || len(retry.Claims) > 0)
	})
}

// addFiles adds a stage's list of files.
func (d *digest) addFiles(s int, field critic.Field, files []critic.Text) {
	var last *line
	for i, file := range files {
		name, did := tail(oneLine(file.Value), pathBytes), d.actions[critic.Ref{Stage: s, Field: field, Index: i}]
		if last != nil && len(last.text) < commandBytes {
			last.text, last.actions = last.text+", "+name, append(last.actions, did...)
			continue
		}
		template := line{voice: voiceCall, stage: s, seq: d.ledger.StageSeq(s), at: file.At, actions: slices.Clone(did)}
		template.text = string(field) + " " + name
		last = d.add(template, template.text)
	}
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

// citedKey returns the key of the line that a label names, or "".
func (d *digest) citedKey(label string) string {
	return cmp.Or(d.cited(label), &line{}).key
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
