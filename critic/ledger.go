package critic

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/lacuna-critic/lacuna/critic/internal/secrets"
)

// Interpreter says what commands and tool calls did.
type Interpreter interface {
	// Interpret returns a call's actions, without their positions. A call with
	// no Tool is a notice, of which only the output counts.
	Interpret(call *Call) []Action
	// Inert reports whether an edit of path leaves every check's result as it was.
	Inert(path string) bool
	// Cosmetic reports whether an edit changed only comments and blank lines.
	Cosmetic(edit *Action) bool
	// NamesCheck reports whether a stage's name, such as "e2e", is that of a check.
	NamesCheck(name string) bool
	// EndsTask reports whether a call of the tool hands in the agent's work.
	EndsTask(tool string) bool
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
	// scope makes the ids of the run's gaps.
	scope string
	// stageStart holds the position of each stage in the timeline.
	stageStart []int
	// current is false for a stage that a retry replaced.
	current []bool
	// stagesByName lists current stages under their normal name.
	stagesByName map[string][]int
	byKind       map[Kind][]*Action
	shared       sync.Map
}

// NewLedger lists what the record did.
func NewLedger(record *Record, interpreter Interpreter) *Ledger {
	l := &Ledger{Record: record, interpreter: interpreter, byKind: map[Kind][]*Action{}}
	l.findRetries()
	seq := 1
	for s := range record.Stages {
		l.stageStart = append(l.stageStart, seq)
		seq = l.StageEndSeq(s) + 1
		if !record.Stages[s].Idle() {
			l.addStage(s)
		}
	}
	return l
}

// Shared returns what build makes of the ledger, building it once for each type.
// It lets rules share a reading of the record.
func Shared[T any](l *Ledger, build func(*Ledger) T) T {
	once, known := l.shared.Load((*T)(nil))
	if !known {
		once, _ = l.shared.LoadOrStore((*T)(nil), sync.OnceValue(func() T { return build(l) }))
	}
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

// TurnIndexAt returns the index in Turns of the turn at a position, or -1 outside a conversation.
func (l *Ledger) TurnIndexAt(seq int) int {
	i := sort.Search(len(l.Turns), func(i int) bool { return l.EventSeq(l.Turns[i].Stage, l.Turns[i].End) > seq })
	if i == len(l.Turns) || l.EventSeq(l.Turns[i].Stage, l.Turns[i].Start) > seq {
		return -1
	}
	return i
}

// TurnAt returns the number of the turn at a position, or 0 outside a conversation.
func (l *Ledger) TurnAt(seq int) int {
	if i := l.TurnIndexAt(seq); i >= 0 {
		return l.Turns[i].Number
	}
	return 0
}

// Current reports whether no retry has replaced the stage.
func (l *Ledger) Current(stage int) bool { return l.current[stage] }

// StagesNamed returns the indexes of the current stages with this name.
func (l *Ledger) StagesNamed(name string) []int { return l.stagesByName[NormalName(name)] }

// Kinds returns the kinds of action that the ledger holds, sorted.
func (l *Ledger) Kinds() []Kind { return slices.Sorted(maps.Keys(l.byKind)) }

// Of returns the actions of a kind that count as evidence, in order.
func (l *Ledger) Of(kind Kind) []*Action { return l.byKind[kind] }

// Between returns the actions of a kind that lie after position since and before until.
func (l *Ledger) Between(kind Kind, since, until int) []*Action {
	return Between(l.byKind[kind], since, until)
}

// Between returns those of the actions, which are in order, that lie after position since and before until.
func Between(actions []*Action, since, until int) []*Action {
	return Before(After(actions, since), until)
}

// After returns those of the actions, which are in order, that follow position since.
func After(actions []*Action, since int) []*Action {
	return actions[sort.Search(len(actions), func(i int) bool { return actions[i].Seq > since }):]
}

// Before returns those of the actions, which are in order, that precede position until.
func Before(actions []*Action, until int) []*Action {
	return actions[:sort.Search(len(actions), func(i int) bool { return actions[i].Seq >= until })]
}

// StageAt returns the index of the stage that holds a position of the timeline.
func (l *Ledger) StageAt(seq int) int { return max(0, sort.SearchInts(l.stageStart, seq+1)-1) }

// PlaceAt returns where a position of the timeline stands in the input.
func (l *Ledger) PlaceAt(seq int) Place {
	s := l.StageAt(seq)
	stage := &l.Record.Stages[s]
	if e := seq - l.stageStart[s] - 1; e >= 0 && e < len(stage.Events) {
		return stage.Events[e].At
	}
	return stage.At
}

// Cosmetic reports whether an edit changed only comments and blank lines.
func (l *Ledger) Cosmetic(edit *Action) bool { return l.interpreter.Cosmetic(edit) }

// Commands returns what a shell script would do, had it run.
func (l *Ledger) Commands(script string) []Action {
	// Declarations that an older version stored may hold a secret that is now redacted in the runs which meet them.
	script = secrets.Replace(script, func(string) string { return "[REDACTED]" })
	return l.interpreter.Interpret(&Call{Tool: ShellTool, Input: script, Status: CallOK})
}

// Never is a position after every other.
const Never = math.MaxInt

func (s *Stage) failure(reason string) *Failure {
	return &Failure{Name: s.Name, Key: s.Key, Reason: reason, At: s.At}
}

func (l *Ledger) failures() (failed []Failure) {
	for i := range l.Record.Stages {
		if stage := &l.Record.Stages[i]; l.Current(i) && stage.Status == StageFailed {
			failed = append(failed, *stage.failure(cmp.Or(stage.Reason, stage.Summary.Value)))
		}
	}
	return failed
}

func (l *Ledger) stageRunning() bool {
	return slices.ContainsFunc(l.Of(KindStage), func(a *Action) bool { return a.Outcome == Running && l.Current(a.Source.Stage) })
}
