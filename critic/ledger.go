package critic

// Interpreter says what commands and tool calls did.
type Interpreter interface {
	// Interpret returns a call's actions with Kind, Targets, Command, Outcome,
	// Tests and Partial set.
	Interpret(call *Call) []Action
}

// Ledger is everything that a record shows to have been done, in order.
type Ledger struct {
	Record   *Record
	Actions  []*Action
	Baseline []Profile

	// stageStart holds the position of each stage in the timeline.
	stageStart []int
}

// NewLedger lists what the record did.
func NewLedger(record *Record, interpreter Interpreter) *Ledger {
	l := &Ledger{Record: record}
	seq := 1
	for s := range record.Stages {
		stage := &record.Stages[s]
		l.stageStart = append(l.stageStart, seq)
		if stage.Status == StageSuccess {
			l.Actions = append(l.Actions, &Action{Kind: KindStage, Targets: []string{stage.Name}, Outcome: Succeeded, Seq: seq, At: stage.At, Source: Ref{Stage: s}})
		}
		for i, read := range stage.Read {
			l.Actions = append(l.Actions, &Action{Kind: KindRead, Targets: []string{read.Value}, Outcome: Succeeded, Seq: seq, At: read.At, Source: Ref{s, FieldRead, i}})
		}
		for i, wrote := range stage.Wrote {
			l.Actions = append(l.Actions, &Action{Kind: KindWrite, Targets: []string{wrote.Value}, Outcome: Succeeded, Seq: seq, At: wrote.At, Source: Ref{s, FieldWrote, i}})
		}
		seq += len(stage.Events) + len(stage.Ran) + 3
	}
	return l
}

// EventSeq is the position of a conversation's event in the timeline.
func (l *Ledger) EventSeq(stage, event int) int { return l.stageStart[stage] + 1 + event }

// StageEndSeq is the position of a stage's summary and claims, after all its work.
func (l *Ledger) StageEndSeq(stage int) int {
	s := &l.Record.Stages[stage]
	return l.stageStart[stage] + len(s.Events) + len(s.Ran) + 2
}

func (l *Ledger) failures() []Failure { return nil }

func (l *Ledger) stageRunning() bool {
	for i := range l.Record.Stages {
		if l.Record.Stages[i].Status == StageRunning {
			return true
		}
	}
	return false
}

// Settle decides an obligation: discharged, excused, unverifiable or a gap.
func (l *Ledger) Settle(o Obligation) Settlement {
	settled := Settlement{Obligation: o, State: Discharged}
	for _, target := range o.Expects.Targets {
		found := false
		for _, action := range l.Actions {
			if action.Kind == o.Expects.Kind && action.Seq > o.Since && NormalPath(action.Targets[0]) == NormalPath(target) {
				found, settled.Evidence = true, append(settled.Evidence, action)
			}
		}
		if !found {
			settled.State, settled.Why = Open, "nothing in the record shows "+target
			settled.Missing = append(settled.Missing, target)
		}
	}
	return settled
}
