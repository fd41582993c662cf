package actions

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// unended gives the outcome of a call that was refused, is still running or has no result, whatever its output says.
var unended = map[critic.CallStatus]critic.Outcome{
	critic.CallRejected: critic.NeverRan, critic.CallDenied: critic.Denied, critic.CallRunning: critic.Running,
	critic.CallUnknown: critic.Unknown,
}

// toolOutcome reads how a call other than a script ended, and whether its tool is missing.
func toolOutcome(call *critic.Call) (outcome critic.Outcome, missing bool) {
	start := strings.TrimLeft(call.Output[:min(len(call.Output), 160)], " \n{\"<")
	head := strings.ToLower(start[:min(len(start), 16)])
	refused := call.Status == critic.CallError || call.Status == critic.CallRejected ||
		hasAnyPrefix(head, "error:", "error ", "failed:", "failed to", "unknown tool", "tool not found") ||
		strings.HasPrefix(head, `error"`) && !containsAny(head, "null", "false", `""`)
	if refused && containsAny(strings.ToLower(start), "tool not found", "no such tool", "unknown tool", "unknown function",
		"not a valid tool", "tool is not available") {
		return critic.NeverRan, true
	}
	if outcome := unended[call.Status]; outcome != "" {
		return outcome, false
	}
	if refused || call.Exit() != 0 {
		return critic.Failed, false
	}
	return critic.Succeeded, false
}

// script is a call's steps and their actions, while its output is judged.
type script struct {
	call  *critic.Call
	steps []step
	// origins holds the step of each action.
	actions     []critic.Action
	origins     []*step
	signs       signs
	exitedBadly bool
	// ownSummary gives a test step its summary line, where the output has one for each.
	ownSummary map[*step]runSummary
	suspects   suspects
	// knownPrinters is nil until the method printers has counted them.
	knownPrinters *printers
}

// judge gives each action of a script its outcome. A script has one exit code
// and one output for all its steps, and the output outranks the code.
func (sc *script) judge() []critic.Action {
	call, actions, signs := sc.call, sc.actions, &sc.signs
	if outcome := unended[call.Status]; outcome != "" {
		for i := range actions {
			if actions[i].Outcome == "" || outcome == critic.Denied {
				actions[i].Outcome = outcome
			}
		}
		return actions
	}
	sc.exitedBadly = call.Status == critic.CallError && call.ExitCode == nil || call.Exit() != 0
	if sc.exitedBadly || slices.ContainsFunc(actions, printsSigns) {
		*signs = readSigns(call.Output)
		sc.ownSummary, sc.suspects = sc.shareSummaries(), sc.findSuspects()
	}
	stopped, shown := map[*step]bool{}, signs.listing.shown(signs.counted)
	for i := range sc.steps {
		if s := &sc.steps[i]; s.argv[0] == "cd" && signs.neverStarted(s) != "" {
			stopped[s] = true
		}
	}
	for i := range actions {
		action, origin := &actions[i], sc.origins[i]
		if action.Outcome != "" {
			continue
		}
		if action.Kind == critic.KindTest {
			action.Tests, action.Shown = signs.tally(origin.filtered), shown
		}
		sc.judgeAction(action, origin)
		_, summedUp := sc.ownSummary[origin]
		if !summedUp && sc.mayHaveSkipped(origin) && !sc.showsRun(action, origin) {
			action.Optional, action.Conditional = true, origin.skips&conditional != 0
		}
		if failed := action.Outcome == critic.Failed || action.Outcome == critic.NeverRan; failed && sc.exitedBadly && !origin.masked {
			stopped[origin] = true
		}
	}
	if sc.exitedBadly {
		sc.spreadFailure(stopped)
	}
	return withPrintedTests(actions, signs, shown)
}

func (sc *script) judgeAction(action *critic.Action, origin *step) {
	signs, trusted := &sc.signs, !sc.exitedBadly && !origin.masked
	shown, missing, unstarted := signs.outcomeOf(action.Kind), signs.missingProgram(origin, action.Kind), signs.neverStarted(origin)
	if shown == critic.Failed && !sc.suspects.certain(action, origin) {
		shown = critic.Unknown
	}
	if action.Kind == critic.KindBuild && containsAny(unstarted, "Nothing to be done", "is up to date") {
		// A build that is up to date has done its job.
		unstarted = ""
	}
	switch own, summedUp := sc.ownSummary[origin]; {
	case summedUp && action.Kind == critic.KindTest:
		action.Outcome, action.Tests = own.outcome, own.tally
		if own.outcome == critic.Hollow {
			action.Unrun = own.line
		}
	case !trusted && missing != "":
		action.Outcome, action.Missing = critic.NeverRan, true
		if !signs.summary {
			action.Unrun = missing
		}
	case !signs.summary && unstarted != "":
		action.Outcome, action.Unrun = critic.NeverRan, unstarted
	case cannotExecute(sc.call) && len(sc.steps) == 1 && !signs.summary && !signs.taskFailed:
		action.Outcome, action.Unrun = critic.NeverRan, "exit code "+strconv.Itoa(sc.call.Exit())
	case action.Kind.IsCheck() && signs.noWork != "" && !signs.summary &&
		(sc.worksAlone(origin) || sc.suspects.checks == 1 && taskRunners()[origin.argv[0]]):
		action.Outcome, action.Unrun = critic.Hollow, signs.noWork
	case action.Kind.IsCheck() && collectedNothing(origin, sc.call) && sc.worksAlone(origin):
		action.Outcome, action.Unrun = critic.Hollow, cmp.Or(signs.unloaded, signs.nothingRan, "exit code "+strconv.Itoa(sc.call.Exit()))
	case trusted && (action.Kind != critic.KindTest || shown == ""):
		action.Outcome = critic.Succeeded
	case action.Kind == critic.KindTest && shown != "":
		sc.judgeTests(action, origin, shown)
	case shown != "":
		action.Outcome = shown
	case origin.fallback != "" && slices.Contains(strings.Split(sc.call.Output, "\n"), origin.fallback):
		action.Outcome = critic.Failed
	default:
		action.Outcome = critic.Unknown
	}
	if action.Kind == critic.KindTest && action.Outcome == critic.Failed {
		// Maven and Gradle fail the build when they find no test.
		if action.Unrun = signs.unloaded; action.Unrun == "" && !signs.showExecutedTests() && !origin.shortened {
			action.Unrun = signs.nothingRan
		}
	}
	if action.Outcome == critic.Hollow && !sc.exitedBadly && signs.unloaded == "" && origin.followsChanges() {
		action.Unrun = ""
	}
}

// judgeTests weighs what the output shows of a test run, which may hold the tests' own logs, or be only the run's end.
func (sc *script) judgeTests(action *critic.Action, origin *step, shown critic.Outcome) {
	signs := &sc.signs
	endsWell := signs.closing.Passed > 0 && signs.closing.Failed == 0 && !signs.testsFailed && !signs.saidFailed && !sc.exitedBadly
	action.Outcome = shown
	switch {
	case shown == critic.Failed && endsWell && origin.sumsUpOnce() && sc.suspects.tests == 1:
		action.Outcome, action.Tests = critic.Succeeded, signs.closing
	case shown == critic.Failed && origin.sumsUpOnce() && len(signs.summaries) == 1:
		// If it passed, the failure is an earlier runner's, for which the last one stands.
	case shown == critic.Failed && endsWell && !origin.masked:
		action.Outcome = critic.Unknown
	case shown == critic.Hollow && origin.shortened && !origin.sumsUpOnce() && !testsOnePackage(action, origin):
		// The lines that were dropped may be those of another package.
		action.Outcome = critic.Unknown
	case shown == critic.Hollow:
		action.Unrun = cmp.Or(signs.unloaded, signs.nothingRan, "every test was skipped")
	case shown == critic.Succeeded:
		action.Unrun = signs.aborted
	}
}

func testsOnePackage(action *critic.Action, origin *step) bool {
	return origin.argv[0] == "go" && len(action.Targets) == 1 && !strings.HasSuffix(action.Targets[0], "...")
}

func (sc *script) worksAlone(origin *step) bool {
	all := sc.printers().all
	return all == 0 || all == 1 && origin.works() && !origin.piped
}

// collectedNothing matches pytest's exit codes for a usage error and for no tests.
func collectedNothing(origin *step, call *critic.Call) bool {
	return origin.argv[0] == "pytest" && (call.Exit() == 4 || call.Exit() == 5)
}

// cannotExecute matches the exit codes with which a shell says that it could not start a program.
func cannotExecute(call *critic.Call) bool {
	return call.Exit() == 126 || call.Exit() == 127
}

// spreadFailure settles the steps that the output says nothing of, in a script that failed.
// stopped holds the steps that are known to have failed it.
func (sc *script) spreadFailure(stopped map[*step]bool) {
	if last := sc.suspects.last; len(stopped) == 0 && last != nil && !last.masked {
		stopped[last] = true
	}
	steps, skipped := sc.steps, map[*step]bool{}
	for i := 1; i < len(steps); i++ {
		skipped[&steps[i]] = steps[i].guarded && (stopped[&steps[i-1]] || skipped[&steps[i-1]])
	}
	// With no culprit in the output, the last step that could fail the script did not succeed.
	var last *step
	for i := range steps {
		if s := &steps[i]; !s.masked && (s.piped || !trivial()[s.argv[0]]) && len(stopped) == 0 {
			last = s
		}
	}
	testsRan := sc.signs.summary || sc.signs.showFailedTests()
	for i, origin := range sc.origins {
		switch action := &sc.actions[i]; {
		case action.Kind == critic.KindTest && action.Outcome == critic.Failed && skipped[origin] && !testsRan:
			// The only failure shown may be the earlier step's.
			action.Outcome, action.Unrun = critic.NeverRan, ""
		case action.Outcome != critic.Unknown:
		case skipped[origin]:
			action.Outcome = critic.NeverRan
		case stopped[origin] || origin == last:
			action.Outcome = critic.Failed
		}
	}
}

// printsSigns reports whether the action's output says how some work went, and is not just the text of a file.
func printsSigns(action critic.Action) bool {
	switch action.Kind {
	case critic.KindRead:
		return slices.ContainsFunc(action.Targets, func(file string) bool { return containsAny(file, ".log", ".out") })
	case critic.KindSearch, critic.KindWrite, critic.KindDelete:
		return false
	default:
		return true
	}
}

// withPrintedTests adds the test run that only the output shows: a commit hook's, a script's, a log's.
func withPrintedTests(actions []critic.Action, signs *signs, shown *critic.ShownTests) []critic.Action {
	outcome := signs.outcomeOf(critic.KindTest)
	printer := slices.IndexFunc(actions, printsSigns)
	if !signs.summary || outcome == critic.Hollow || printer < 0 ||
		slices.ContainsFunc(actions, func(a critic.Action) bool { return a.Kind == critic.KindTest }) {
		return actions
	}
	// A failure quoted from CI or an old log is not a run of the code as it stands.
	if kind := actions[printer].Kind; outcome == critic.Failed && (kind == critic.KindCI || kind == critic.KindRead) {
		return actions
	}
	return append(actions, critic.Action{
		Kind: critic.KindTest, Command: actions[printer].Command, Typed: actions[printer].Typed, Outcome: outcome, Tests: signs.tally(true),
		Shown: shown,
	})
}
