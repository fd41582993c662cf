package critic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// BaselineRuns is how many of a pipeline's latest complete runs a habit is learnt from.
	BaselineRuns = 20
	// fewestRuns is the history below which a habit cannot be told from chance.
	fewestRuns = 5
	// habitPercent lets a habit miss two runs in twenty, and none in fewer than ten.
	habitPercent = 90
	// steadyPercent is how near its median the number of tests must stay for there to be a usual number.
	steadyPercent = 70
	// testsPercent is the share of its usual tests that a run must execute.
	testsPercent = 85
	// fewestTests keeps a small suite, where one test is a large share, quiet.
	fewestTests = 10
)

// Habit is something that a pipeline's runs do, as one of them spelt it. The service stores its JSON form.
type Habit struct {
	Kind  Kind   `json:"kind"`
	Stage string `json:"stage,omitempty"`
	// Name is a shard's key, a command, a path or a target; empty for the stage itself.
	Name      string `json:"name,omitempty"`
	Dimension string `json:"dimension,omitempty"`
	// Tests is how many tests a stage or shard executes.
	Tests int `json:"tests,omitempty"`
	// Runs is how many runs of the baseline had it.
	Runs int `json:"-"`
}

// habitID is a habit with its names normalised.
type habitID struct {
	kind                   Kind
	stage, name, dimension string
}

func (h *Habit) id() habitID {
	id := habitID{h.Kind, NormalName(h.Stage), NormalItem(h.Name), NormalDimension(h.Dimension)}
	switch h.Kind {
	case KindRead:
		id.name = NormalPath(h.Name)
	case KindCommand:
		id.name = h.Name
	default:
	}
	id.name = Untagged(id.name)
	return id
}

// Expects is the action that would keep the habit.
func (h *Habit) Expects() Expects {
	switch {
	case h.Kind != KindStage:
		return Expects{Kind: h.Kind, Targets: []string{h.Name}, Dimension: NormalDimension(h.Dimension)}
	case h.Name != "":
		return Expects{Kind: KindStage, Targets: []string{h.Stage}, Keys: []string{h.Name}}
	default:
		return Expects{Kind: KindStage, Targets: []string{h.Stage}}
	}
}

// HistoryKey is the Key of what history expects. A key of its own lets a waiver
// retire a habit without excusing the same thing where a run declares it.
func HistoryKey(expects Expects) string {
	parts := slices.Concat([]string{"history", string(expects.Kind), expects.Dimension}, expects.Targets, expects.Keys)
	return strings.ToLower(strings.Join(parts, "|"))
}

// FewerTestsKey is the Key of a fall in the number of tests. A waiver of one fall does not cover another.
func FewerTestsKey(usual, executed int) string {
	return fmt.Sprintf("%s%d|%d", HistoryKey(Expects{Kind: KindTest}), usual, executed)
}

// History is what the pipeline's earlier runs lead one to expect of this one.
type History struct {
	// Lapsed holds the habits that this run lacks, in a fixed order.
	Lapsed []*Habit
	// UsualTests is 0 where there is no usual number.
	UsualTests int
	// Tests is how many the run executed, plus those that its missing stages usually execute.
	Tests int

	habits map[habitID]*Habit
	// credited is how many of Tests each missing stage or shard is credited with.
	credited map[habitID]int
}

// History compares the ledger with its baseline.
func (l *Ledger) History() *History { return Shared(l, historyOf) }

// FewerTests reports whether the run executed markedly fewer tests than is usual.
func (h *History) FewerTests() bool { return h.Tests*100 < h.UsualTests*testsPercent }

func historyOf(l *Ledger) *History {
	h := &History{credited: map[habitID]int{}}
	if len(l.Baseline) == 0 {
		return h
	}
	seen, now := countHabits(l.Baseline), habitsOf(l.stageProfiles(true))
	h.habits, h.UsualTests, h.Tests = map[habitID]*Habit{}, usualTests(l.Baseline), l.testsExecuted()
	for id, habit := range seen {
		if len(l.Baseline) >= fewestRuns && habit.Runs*100 >= len(l.Baseline)*habitPercent {
			h.habits[id] = habit
		}
	}
	for _, habit := range l.Baseline[0].Usual {
		id := habit.id()
		h.habits[id] = cmp.Or(seen[id], &habit)
		h.habits[id].Tests = max(h.habits[id].Tests, habit.Tests)
	}
	uncounted := l.uncountedStages()
	for id, habit := range h.habits {
		if now[id] == nil {
			h.Lapsed = append(h.Lapsed, habit)
		}
		// A missing stage or shard has its own gap, so its tests must not cause a second one.
		whole := habitID{kind: KindStage, stage: id.stage}
		if id.kind == KindStage && (id == whole || now[whole] != nil) && (now[id] == nil || uncounted[id]) {
			h.credited[id] = habit.Tests
			h.Tests += habit.Tests
		}
	}
	slices.SortFunc(h.Lapsed, compareHabits)
	return h
}

func compareHabits(a, b *Habit) int {
	return cmp.Or(cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Dimension, b.Dimension), cmp.Compare(a.Name, b.Name))
}

// habitsOf lists what one run did.
func habitsOf(stages []StageProfile) map[habitID]*Habit {
	habits := map[habitID]*Habit{}
	for _, stage := range stages {
		add := func(kind Kind, name, dimension string, tests int) {
			habit := &Habit{Kind: kind, Stage: stage.Name, Name: name, Dimension: dimension}
			id := habit.id()
			habits[id] = cmp.Or(habits[id], habit)
			habits[id].Tests += tests
		}
		if stage.Name != "" {
			add(KindStage, "", "", stage.Tests)
		}
		if stage.Name != "" && stage.Key != "" && !isDigest(stage.Key) {
			add(KindStage, stage.Key, "", stage.Tests)
		}
		for _, check := range stage.Checks {
			add(KindCommand, check, "", 0)
		}
		for _, source := range stage.Sources {
			add(KindRead, source, "", 0)
		}
		for dimension, items := range stage.Targets {
			for _, item := range items {
				add(KindCover, item, dimension, 0)
			}
		}
	}
	return habits
}

// isDigest matches the key that a reader gives a report with no name. It changes with each new test file, so it is no shard.
func isDigest(key string) bool { return len(key) == 12 && strings.Trim(key, "0123456789abcdef") == "" }

func countHabits(baseline []Profile) map[habitID]*Habit {
	counted := map[habitID]*Habit{}
	for i := 0; i < len(baseline); {
		// A steady pipeline's profiles are mostly alike, and one visit counts for all of those.
		alike := 1
		for i+alike < len(baseline) && slices.EqualFunc(baseline[i].Stages, baseline[i+alike].Stages, sameHabits) {
			alike++
		}
		for id, habit := range habitsOf(baseline[i].Stages) {
			total := cmp.Or(counted[id], habit)
			total.Runs += alike
			total.Tests = cmp.Or(total.Tests, habit.Tests)
			counted[id] = total
		}
		i += alike
	}
	return counted
}

func sameHabits(a, b StageProfile) bool {
	return a.Name == b.Name && a.Key == b.Key && (a.Tests > 0) == (b.Tests > 0) &&
		slices.Equal(a.Checks, b.Checks) && slices.Equal(a.Sources, b.Sources) && maps.EqualFunc(a.Targets, b.Targets, slices.Equal)
}

// usualTests is the number of tests that nine runs in ten reach, if it is steady. It only rises, until a reviewer accepts fewer.
func usualTests(baseline []Profile) int {
	var totals []int
	for _, profile := range baseline {
		total := 0
		for _, stage := range profile.Stages {
			total += stage.Tests
		}
		totals = append(totals, total)
		if profile.FewerAccepted {
			break
		}
	}
	slices.Sort(totals)
	usual, median, low := baseline[0].UsualTests, totals[len(totals)/2], totals[len(totals)*(100-habitPercent)/100]
	if len(totals) >= fewestRuns && low*100 >= median*steadyPercent {
		usual = max(usual, low)
	}
	if usual < fewestTests {
		return 0
	}
	return usual
}

// Profile is what a complete run adds to its pipeline's history: what it did, and what was expected of it.
// So an expectation outlives any number of runs that lack it, and ends only with a standing waiver.
func (r *Result) Profile() Profile {
	h := r.Ledger.History()
	profile := Profile{Stages: r.Ledger.stageProfiles(false), UsualTests: h.UsualTests}
	isRetired := func(key string) bool { return r.waivers[fingerprint(key)] != "" }
	accepted, retiredStages := h.Tests, map[string]bool{}
	for _, habit := range h.Lapsed {
		if id := habit.id(); habit.Kind == KindStage && isRetired(HistoryKey(habit.Expects())) {
			accepted, retiredStages[id.stage] = accepted-h.credited[id], true
		}
	}
	lowered := accepted < h.Tests
	if h.FewerTests() {
		lowered = isRetired(FewerTestsKey(h.UsualTests, h.Tests))
	}
	if lowered {
		profile.UsualTests, profile.FewerAccepted = min(h.UsualTests, accepted), true
	}
	var done map[habitID]*Habit
	if len(h.habits) > 0 {
		done = habitsOf(profile.Stages)
	}
	var usual []*Habit
	for id, habit := range h.habits {
		// A habit that every run has kept can be learnt again from their stages. A retired stage's habits are retired with it.
		always := done[id] != nil && habit.Runs == len(r.Ledger.Baseline) && len(r.Ledger.Baseline) >= fewestRuns
		if !always && (done[id] != nil || !retiredStages[id.stage]) && !isRetired(HistoryKey(habit.Expects())) {
			usual = append(usual, habit)
		}
	}
	slices.SortFunc(usual, compareHabits)
	for _, habit := range usual {
		profile.Usual = append(profile.Usual, *habit)
	}
	return profile
}
