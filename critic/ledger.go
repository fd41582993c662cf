package critic

import (
	"cmp"
	"sort"
	"strings"
	"sync"
)

// Interpreter says what commands and tool calls did.
type Interpreter interface {
	// Interpret returns a call's actions, without their positions. A call with
	// no Tool is a notice, of which only the output counts.
	Interpret(call *Call) []Action
	// Inert reports whether an edit of path leaves every check's result as it was.
	Inert(path string) bool
}

// ShellTool is the Tool of a call whose Input is a shell script.
const ShellTool = "bash"

// Ledger is everything that a record shows to have been done, in order.
type Ledger struct {
	Record   *Record
	Actions  []*Action
	Turns    []Turn
	Baseline []Profile

	interpreter Interpreter
	excuse      func(*Ledger, *Obligation) (State, string)
	// stageStart holds the position of each stage in the timeline.
	stageStart []int
	// current is false for a stage that a retry replaced.
	current []bool
	// stagesByName lists current stages under their normal name.
	stagesByName map[string][]int
	byKind       map[Kind][]*Action
	// byLeaf lists actions under the last element of each target.
	byLeaf map[string][]*Action
	// byProgram lists commands under their first word.
	byProgram map[string][]*Action
	edits     []*Action
	opaque    []*Action
	coverage  map[coverageKey]*covered
	shared    sync.Map
}

// NewLedger lists what the record did.
func NewLedger(record *Record, interpreter Interpreter) *Ledger {
	l := &Ledger{
		Record: record, interpreter: interpreter,
		byKind: map[Kind][]*Action{}, byLeaf: map[string][]*Action{}, byProgram: map[string][]*Action{},
	}
	l.findRetries()
	seq := 1
	for s := range record.Stages {
		l.stageStart = append(l.stageStart, seq)
		seq = l.StageEndSeq(s) + 1
		if status := record.Stages[s].Status; status != StageSkipped && status != StageNotRun {
			l.addStage(s)
		}
	}
	l.sumCoverage()
	return l
}

// LedgerOf returns a ledger of actions kept from an earlier pass, in their
// order. With no record behind it, it can tell only what they discharge.
func LedgerOf(actions []*Action, interpreter Interpreter) *Ledger {
	l := NewLedger(&Record{}, interpreter)
	for _, action := range actions {
		if action.Kind != KindStage {
			l.add(action, action.Seq, action.At, action.Source)
		}
	}
	return l
}

// Shared returns what build makes of the ledger, building it once for each type.
// It lets rules share a reading of the record.
func Shared[T any](l *Ledger, build func(*Ledger) T) T {
	once, _ := l.shared.LoadOrStore((*T)(nil), sync.OnceValue(func() T { return build(l) }))
	return once.(func() T)()
}

// EventSeq is the position of a conversation's event in the timeline.
func (l *Ledger) EventSeq(stage, event int) int { return l.stageStart[stage] + 1 + event }

// StageSeq is the position of a stage's lists, before its commands.
func (l *Ledger) StageSeq(stage int) int { return l.stageStart[stage] }

// StageEndSeq is the position of a stage's summary and claims, after all its work.
func (l *Ledger) StageEndSeq(stage int) int {
	s := &l.Record.Stages[stage]
	return l.stageStart[stage] + len(s.Events) + len(s.Ran) + 2
}

// TurnAt returns the number of the turn at a position, or 0 outside a conversation.
func (l *Ledger) TurnAt(seq int) int {
	i := sort.Search(len(l.Turns), func(i int) bool { return l.EventSeq(l.Turns[i].Stage, l.Turns[i].End) > seq })
	if i == len(l.Turns) || l.EventSeq(l.Turns[i].Stage, l.Turns[i].Start) > seq {
		return 0
	}
	return l.Turns[i].Number
}

// Current reports whether no retry has replaced the stage.
func (l *Ledger) Current(stage int) bool { return l.current[stage] }

// StagesNamed returns the indexes of the current stages with this name.
func (l *Ledger) StagesNamed(name string) []int { return l.stagesByName[NormalName(name)] }

// Between returns the actions of a kind that lie after position since and before until.
func (l *Ledger) Between(kind Kind, since, until int) []*Action {
	return before(after(l.byKind[kind], since), until)
}

// Commands returns what a shell script would do, had it run.
func (l *Ledger) Commands(script string) []Action {
	return l.interpreter.Interpret(&Call{Tool: ShellTool, Input: script, Status: CallOK})
}

func (l *Ledger) findRetries() {
	stages := l.Record.Stages
	l.current, l.stagesByName = make([]bool, len(stages)), map[string][]int{}
	latest := map[[2]string]int{}
	for s := range stages {
		l.current[s] = true
		identity := [2]string{NormalName(stages[s].Name), NormalItem(stages[s].Key)}
		// Stages without a name cannot be told to be the same one.
		if earlier, retried := latest[identity]; retried && identity[0] != "" {
			l.current[earlier] = false
		}
		latest[identity] = s
	}
	for s := range stages {
		if name := NormalName(stages[s].Name); l.current[s] {
			l.stagesByName[name] = append(l.stagesByName[name], s)
		}
	}
}

func (l *Ledger) addStage(s int) {
	stage, start := &l.Record.Stages[s], l.stageStart[s]
	outcome := map[StageStatus]Outcome{StageFailed: Failed, StageRunning: Running}[stage.Status]
	l.add(&Action{Kind: KindStage, Targets: []string{stage.Name}, Outcome: cmp.Or(outcome, Succeeded)}, start, stage.At, Ref{Stage: s})
	for i, read := range stage.Read {
		l.add(&Action{Kind: KindRead, Targets: []string{read.Value}, Outcome: Succeeded}, start, read.At, Ref{s, FieldRead, i})
	}
	for i, wrote := range stage.Wrote {
		action := &Action{Kind: KindWrite, Targets: []string{wrote.Value}, Outcome: Succeeded, Inert: l.interpreter.Inert(wrote.Value)}
		l.add(action, start, wrote.At, Ref{s, FieldWrote, i})
	}
	for i, artifact := range stage.Artifacts {
		l.add(&Action{Kind: KindWrite, Targets: []string{artifact.Value}, Outcome: Succeeded, Inert: true}, start, artifact.At, Ref{s, FieldArtifacts, i})
	}
	l.addEvents(s)
	seq := start + len(stage.Events)
	for i, ran := range stage.Ran {
		call := &Call{Tool: ShellTool, Input: ran.Command, Output: ran.Output, ExitCode: ran.ExitCode, Status: CallOK}
		actions := l.interpreter.Interpret(call)
		for a := range actions {
			actions[a].Call = call
			l.add(&actions[a], seq+1+i, ran.At, Ref{s, FieldRan, i})
		}
	}
	if report := stage.Report; report != nil {
		action := &Action{Kind: KindTest, Command: stage.Name, Targets: report.Suites, Tests: report.Tally, Outcome: report.outcome()}
		l.add(action, seq+len(stage.Ran)+1, stage.At, Ref{Stage: s, Field: FieldReport})
	}
}

func (l *Ledger) addEvents(s int) {
	events := l.Record.Stages[s].Events
	interpreted := make([][]Action, len(events))
	InParallel(len(events), func(e int) {
		call := events[e].Call
		switch events[e].Role {
		case RoleAttachment:
			interpreted[e] = []Action{{Kind: KindRead, Targets: []string{events[e].Text}, Outcome: Succeeded}}
		case RoleNotice:
			call = &Call{Output: events[e].Text, Status: CallOK}
		default:
		}
		if call != nil {
			interpreted[e] = l.interpreter.Interpret(call)
			for a := range interpreted[e] {
				interpreted[e][a].Call = call
			}
		}
	})
	for e, actions := range interpreted {
		for a := range actions {
			l.add(&actions[a], l.EventSeq(s, e), events[e].At, Ref{s, FieldEvents, e})
		}
	}
	if l.current[s] {
		l.Turns = append(l.Turns, splitTurns(s, events)...)
	}
}

func (l *Ledger) add(action *Action, seq int, at Place, source Ref) {
	action.Seq, action.At, action.Source = seq, at, source
	l.Actions = append(l.Actions, action)
	l.byKind[action.Kind] = append(l.byKind[action.Kind], action)
	if action.Kind != KindStage {
		for _, target := range action.Targets {
			name := leaf(NormalPath(target))
			l.byLeaf[name] = append(l.byLeaf[name], action)
		}
	}
	if program, _, _ := strings.Cut(action.Command, " "); program != "" {
		l.byProgram[program] = append(l.byProgram[program], action)
	}
	if action.Opaque && action.ran() {
		l.opaque = append(l.opaque, action)
	}
	edits := action.Kind == KindWrite || action.Kind == KindDelete || action.Kind == KindMerge && strings.HasPrefix(action.Command, "git ")
	if edits && !action.Inert && action.took() {
		l.edits = append(l.edits, action)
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

// ran reports whether the action really executed, however it ended.
func (a *Action) ran() bool { return a.took() || a.Outcome == Failed }

// took reports whether the action may have had its effect.
func (a *Action) took() bool {
	return a.Outcome == Succeeded || a.Outcome == Unknown || a.Outcome == Running
}

func after(actions []*Action, since int) []*Action {
	return actions[sort.Search(len(actions), func(i int) bool { return actions[i].Seq > since }):]
}

func before(actions []*Action, until int) []*Action {
	return actions[:sort.Search(len(actions), func(i int) bool { return actions[i].Seq >= until })]
}
