package settle

import (
	"cmp"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// rerunIndex lists the checks that did execute.
type rerunIndex struct {
	byStage map[critic.StageID][]*critic.Action
	// answers holds those that a worker ran for some gap.
	answers []*critic.Action
	// latestElsewhere remembers, for a stage's name and a command, the last run of the command outside that stage.
	latestElsewhere map[[2]string]*critic.Action
}

func executed(a *critic.Action) bool { return a.Ran() && a.Unrun == "" && !a.Optional && !a.OnlyAsks }

func indexReruns(l *critic.Ledger) *rerunIndex {
	index := &rerunIndex{byStage: map[critic.StageID][]*critic.Action{}, latestElsewhere: map[[2]string]*critic.Action{}}
	for _, a := range l.Actions {
		if !a.Kind.IsCheck() || !executed(a) {
			continue
		}
		stage := &l.Record.Stages[a.Source.Stage]
		id := stage.ID()
		index.byStage[id] = append(index.byStage[id], a)
		if stage.Answers != "" {
			index.answers = append(index.answers, a)
		}
	}
	return index
}

// reportsByTests lists reports under the names of their groups that executed.
type reportsByTests map[string][]*critic.Action

func indexReportsByTests(l *critic.Ledger) reportsByTests {
	index := reportsByTests{}
	for _, a := range l.Of(critic.KindTest) {
		if a.Source.Field != critic.FieldReport || !executed(a) {
			continue
		}
		for _, group := range l.Record.Stages[a.Source.Stage].Report.Groups {
			if group.Executed() > 0 {
				addUnder(index, []string{actions.TestsOf(&group)}, a)
			}
		}
	}
	return index
}

// settleRerun settles what ran and executed nothing. Other tests are no evidence of these, so
// only a run of the same tests, a retry of the stage or work done for this very gap will do.
func (l *ledger) settleRerun(s *settlement) {
	var found *critic.Action
	if s.Expects.Kind == critic.KindCommand {
		found = l.findRerunOfCommand(s)
	} else {
		found = l.findRerunOfTests(s)
	}
	if found == nil {
		s.open("%s", s.Rerun.Why)
		return
	}
	s.Evidence = []*critic.Action{found}
}

func (l *ledger) findRerunOfCommand(s *settlement) *critic.Action {
	own := critic.NewStageID(s.Rerun.Stage, s.Rerun.Key)
	commands := l.Commands(s.Expects.Targets[0])
	wanted := &critic.Action{Kind: critic.KindTest}
	for i := range commands {
		if commands[i].Kind == critic.KindTest || commands[i].Kind == critic.KindBuild && wanted.Command == "" {
			wanted = &commands[i]
		}
	}
	index := critic.Shared(l.Ledger, indexReruns)
	isAgain := func(a *critic.Action) bool {
		// That `mvn verify` built something does not show that it tested anything.
		return a.Kind == wanted.Kind && a.Command == wanted.Command && settingOf(a).Dir == settingOf(wanted).Dir
	}
	if found := cmp.Or(l.findRetry(s, wanted.Kind), firstOf(critic.After(index.byStage[own], s.Since), isAgain)); found != nil {
		return found
	}
	// A run in a stage of the same name is another shard's and does not count, so the answer is the same for every shard.
	key := [2]string{own.Name, s.Expects.Targets[0]}
	latest, known := index.latestElsewhere[key]
	if !known {
		var fromTheEnd settlement
		fromTheEnd.Seq = critic.Never
		latest = l.findRun(&fromTheEnd, wanted, func(a *critic.Action) bool {
			stage := &l.Record.Stages[a.Source.Stage]
			elsewhere := critic.NormalName(stage.Name) != own.Name && settingOf(a).Dir == settingOf(wanted).Dir
			return a.Kind == wanted.Kind && a.Unrun == "" && (stage.Answers != "" || elsewhere)
		})
		index.latestElsewhere[key] = latest
	}
	if latest == nil || latest.Seq <= s.Since {
		return nil
	}
	return latest
}

func (l *ledger) findRerunOfTests(s *settlement) *critic.Action {
	for _, name := range s.Rerun.Tests {
		if reports := critic.After(critic.Shared(l.Ledger, indexReportsByTests)[name], s.Since); len(reports) > 0 {
			return reports[0]
		}
		if found := l.findTestRun(s, actions.FileOf(name), executed); found != nil &&
			(actions.IsTestFile(name) || len(found.Targets) > 0 || found.Shown != nil) {
			return found
		}
	}
	found := l.findRetry(s, critic.KindTest)
	// The search above finds any report of these tests and any run of a named file, so a retry that it missed ran others.
	if found != nil && len(s.Expects.Targets) > 0 && (found.Source.Field == critic.FieldReport || actions.IsTestFile(s.Expects.Targets[0])) {
		return nil
	}
	return found
}

// findRetry finds a check that executed in a retry of the stage, or in work for the gap.
func (l *ledger) findRetry(s *settlement, kind critic.Kind) *critic.Action {
	index, rerun := critic.Shared(l.Ledger, indexReruns), s.Rerun
	retries := index.byStage[critic.NewStageID(rerun.Stage, rerun.Key)]
	if rerun.AnyKey {
		retries = nil
		for _, stage := range l.StagesNamed(rerun.Stage) {
			retries = append(retries, index.byStage[critic.NewStageID(rerun.Stage, l.Record.Stages[stage].Key)]...)
		}
	}
	return cmp.Or(
		firstOf(retries, func(a *critic.Action) bool {
			return a.Kind == kind && rerun.Stage != "" && l.StageSeq(a.Source.Stage) > s.Since
		}),
		nearest(index.answers, &s.Obligation, func(a *critic.Action) bool { return a.Kind == kind && l.Answers(a.Source.Stage, &s.Obligation) }),
	)
}
