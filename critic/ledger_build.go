package critic

import (
	"cmp"

	"github.com/lacuna-critic/lacuna/critic/internal/batches"
)

func (l *Ledger) findRetries() {
	stages := l.Record.Stages
	l.current, l.stagesByName = make([]bool, len(stages)), map[string][]int{}
	latest := map[StageID]int{}
	for s := range stages {
		l.current[s] = true
		id := stages[s].ID()
		// Stages without a name cannot be told to be the same one.
		if earlier, retried := latest[id]; retried && id.Name != "" {
			l.current[earlier] = false
		}
		latest[id] = s
	}
	for s := range stages {
		if name := NormalName(stages[s].Name); l.current[s] {
			l.stagesByName[name] = append(l.stagesByName[name], s)
		}
	}
}

var stageOutcomes = map[StageStatus]Outcome{StageFailed: Failed, StageRunning: Running}

func (l *Ledger) addStage(s int) {
	stage, start := &l.Record.Stages[s], l.stageStart[s]
	outcome := cmp.Or(stageOutcomes[stage.Status], Succeeded)
	l.add(&Action{Kind: KindStage, Targets: []string{stage.Name}, Outcome: outcome}, start, stage.At, Ref{Stage: s})
	for i, read := range stage.Read {
		l.add(&Action{Kind: KindRead, Targets: []string{read.Value}, Outcome: Succeeded}, start, read.At, Ref{s, FieldRead, i})
	}
	for i, wrote := range stage.Wrote {
		action := &Action{Kind: KindWrite, Targets: []string{wrote.Value}, Outcome: Succeeded, Inert: l.interpreter.Inert(wrote.Value)}
		l.add(action, start, wrote.At, Ref{s, FieldWrote, i})
	}
	for i, artifact := range stage.Artifacts {
		action := &Action{Kind: KindWrite, Targets: []string{artifact.Value}, Outcome: Succeeded, Inert: true}
		l.add(action, start, artifact.At, Ref{s, FieldArtifacts, i})
	}
	l.addEvents(s)
	seq := start + len(stage.Events)
	for i, ran := range stage.Ran {
		call := &Call{Tool: ShellTool, Input: ran.Command, Output: ran.Output, ExitCode: ran.ExitCode, Status: CallOK}
		// With no exit code, the command that a failed stage ended on is what failed.
		if stage.Status == StageFailed && ran.ExitCode == nil && i == len(stage.Ran)-1 {
			call.Status = CallError
		}
		actions := l.interpreter.Interpret(call)
		for a := range actions {
			actions[a].Call = call
			l.add(&actions[a], seq+1+i, ran.At, Ref{s, FieldRan, i})
		}
	}
	if report := stage.Report; report != nil {
		action := &Action{Kind: KindTest, Command: stage.Name, Typed: report.File, Targets: report.Suites}
		action.Tests, action.Outcome = report.Tally, report.outcome()
		l.add(action, seq+len(stage.Ran)+1, stage.At, Ref{Stage: s, Field: FieldReport})
	}
}

func (l *Ledger) addEvents(s int) {
	events := l.Record.Stages[s].Events
	interpreted := make([][]Action, len(events))
	batches.Each(len(events), func(from, to int) {
		for e := from; e < to; e++ {
			interpreted[e] = l.interpretEvent(&events[e])
		}
	})
	for e, actions := range interpreted {
		for a := range actions {
			l.add(&actions[a], l.EventSeq(s, e), events[e].At, Ref{s, FieldEvents, e})
		}
	}
	if l.current[s] {
		l.Turns = append(l.Turns, SplitTurns(s, events, l.interpreter)...)
	}
}

func (l *Ledger) interpretEvent(event *Event) []Action {
	call := event.Call
	switch {
	case event.Role == RoleAttachment:
		return []Action{{Kind: KindRead, Targets: []string{event.Text}, Outcome: Succeeded}}
	case event.Role == RoleNotice:
		call = &Call{Output: event.Text, Status: CallOK}
	case call == nil:
		return nil
	}
	actions := l.interpreter.Interpret(call)
	for a := range actions {
		actions[a].Call = call
	}
	return actions
}

func (l *Ledger) add(action *Action, seq int, at Place, source Ref) {
	action.Seq, action.At, action.Source = seq, at, source
	l.Actions = append(l.Actions, action)
	if action.IsEvidence() {
		l.byKind[action.Kind] = append(l.byKind[action.Kind], action)
	}
}

func (r *TestReport) outcome() Outcome {
	switch {
	case r.Failed > 0:
		return Failed
	case r.Passed == 0:
		return Hollow
	default:
		return Succeeded
	}
}
