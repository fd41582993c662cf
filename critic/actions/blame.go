package actions

import "github.com/lacuna-critic/lacuna/critic"

// suspects says which steps of a script may have printed the failures and summaries in its output.
type suspects struct {
	// checks and tests count the steps that run a check, and those that run tests.
	checks, tests int
	// only maps a kind to its one command in the script, or to "" where there are several. KindCheck stands for all checks.
	only map[critic.Kind]string
	// lastOf holds the last step of each kind that may have printed its failure.
	lastOf map[critic.Kind]*step
	// last is the last of them all. The script got no further.
	last *step
	// testsFailed is set when the failure is one that only a test run prints.
	testsFailed bool
}

func (sc *script) findSuspects() suspects {
	found := suspects{testsFailed: sc.signs.showFailedTests(), only: map[critic.Kind]string{}}
	var lastCheck *step
	for i := range sc.actions {
		action, origin := &sc.actions[i], sc.origins[i]
		if action.Kind.IsCheck() && origin != lastCheck {
			found.checks, lastCheck = found.checks+1, origin
		}
		found.note(action.Kind, action.Command)
		if action.Kind.IsCheck() {
			found.note(critic.KindCheck, action.Command)
		}
		if action.Kind == critic.KindTest {
			found.tests++
		}
		failedTask := sc.signs.taskFailed && taskRunners()[origin.argv[0]] && !action.Kind.IsCheck()
		if action.Outcome == "" && (action.Kind.IsCheck() && sc.signs.outcomeOf(action.Kind) == critic.Failed || failedTask) {
			if found.lastOf == nil {
				found.lastOf = map[critic.Kind]*step{}
			}
			found.lastOf[action.Kind], found.last = origin, origin
		}
	}
	return found
}

func (s *suspects) note(kind critic.Kind, command string) {
	if earlier, seen := s.only[kind]; seen && earlier != command {
		command = ""
	}
	s.only[kind] = command
}

// certain reports whether the failure in the output can be put down to this action. Of several checks
// of one kind the last stands for them all: either it failed, or the one before it did.
func (s *suspects) certain(action *critic.Action, origin *step) bool {
	if !action.Kind.IsCheck() {
		return true
	}
	if action.Kind == critic.KindTest && s.testsFailed {
		return s.lastOf[critic.KindTest] == origin
	}
	for _, last := range s.lastOf {
		if last != origin {
			return false
		}
	}
	return true
}

// shareSummaries pairs several test steps with the output's summary lines, if there is exactly one for each.
// Go, Maven and Gradle print no such line, so what is left of the output is theirs.
func (sc *script) shareSummaries() map[*step]runSummary {
	summaries := sc.signs.summaries
	// A failure that no line counts would be lost.
	if len(summaries) == 0 || sc.signs.showFailedTests() && sc.signs.counted.Failed == 0 {
		return nil
	}
	own := map[*step]runSummary{}
	var others []*step
	for i, origin := range sc.origins {
		if action := &sc.actions[i]; action.Kind != critic.KindTest || action.Outcome != "" {
			continue
		}
		// A failure could be either's.
		if oneOf(origin.argv[0], "go", "mvn", "gradle") && !sc.signs.showFailedTests() && !sc.signs.buildFailed {
			others = append(others, origin)
			continue
		}
		runsOnce := origin.sumsUpOnce() || !origin.repeated && oneOf(origin.argv[0], "npm", "pnpm", "yarn") &&
			!origin.has("-r", "--recursive", "--workspaces", "-ws")
		if !runsOnce || origin.skips&conditional != 0 || len(own) == len(summaries) {
			return nil
		}
		own[origin] = summaries[len(own)]
	}
	if len(own) < len(summaries) || len(own)+len(others) < 2 {
		return nil
	}
	if len(others) == 1 && !others[0].shortened && others[0].skips&conditional == 0 && sc.signs.restRanNothing() {
		own[others[0]] = runSummary{line: sc.signs.nothingRan, outcome: critic.Hollow}
	}
	return own
}

// restRanNothing reports whether the output, apart from its summary lines, says that no test executed.
func (s *signs) restRanNothing() bool {
	rest := s.counted.Executed() + s.listed.Executed()
	for _, summary := range s.summaries {
		rest -= summary.tally.Executed()
		if summary.outcome == critic.Hollow {
			return false
		}
	}
	return s.nothingRan != "" && rest == 0 && !s.testsPassed && !s.testsFailed && !s.moduleTested
}
