package actions

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// unended gives the outcome of a call that has no end of its own to read.
var unended = map[critic.CallStatus]critic.Outcome{
	critic.CallRejected: critic.NeverRan, critic.CallDenied: critic.Denied, critic.CallRunning: critic.Running, critic.CallUnknown: critic.Unknown,
}

// toolOutcome reads how a call other than a script ended, and whether its tool is missing.
func toolOutcome(call *critic.Call) (outcome critic.Outcome, missing bool) {
	start := strings.TrimLeft(call.Output[:min(len(call.Output), 160)], " \n{\"<")
	head := strings.ToLower(start[:min(len(start), 16)])
	refused := call.Status == critic.CallError || call.Status == critic.CallRejected ||
		hasAnyPrefix(head, "error:", "error ", "failed:", "failed to", "unknown tool", "tool not found") ||
		strings.HasPrefix(head, `error"`) && !containsAny(head, "null", "false", `""`)
	if refused && containsAny(strings.ToLower(start), "tool not found", "no such tool", "unknown tool", "unknown function", "not a valid tool", "tool is not available") {
		return critic.NeverRan, true
	}
	if outcome := unended[call.Status]; outcome != "" {
		return outcome, false
	}
	if refused || call.ExitCode != nil && *call.ExitCode != 0 {
		return critic.Failed, false
	}
	return critic.Succeeded, false
}

// judge gives each action of a script its outcome. A script has one exit code
// and one output for all its steps, and the output outranks the code.
func judge(actions []critic.Action, origins []*step, steps []step, call *critic.Call) []critic.Action {
	if outcome := unended[call.Status]; outcome != "" {
		for i := range actions {
			if actions[i].Outcome == "" || outcome == critic.Denied {
				actions[i].Outcome = outcome
			}
		}
		return actions
	}
	exitedBadly := call.Status == critic.CallError && call.ExitCode == nil || call.ExitCode != nil && *call.ExitCode != 0
	var signs signs
	if exitedBadly || slices.ContainsFunc(actions, printsSigns) {
		signs = readSigns(call.Output)
	}
	stopped := map[*step]bool{}
	for i := range steps {
		if steps[i].argv[0] == "cd" && signs.neverStarted(&steps[i]) {
			stopped[&steps[i]] = true
		}
	}
	for i := range actions {
		action, origin := &actions[i], origins[i]
		if action.Outcome != "" {
			continue
		}
		shown, trusted := signs.outcomeOf(action.Kind), !exitedBadly && !origin.masked
		switch {
		case !trusted && (slices.Contains(signs.notFound, origin.argv[0]) || signs.lacksRunner(origin, action.Kind)):
			action.Outcome, action.Missing = critic.NeverRan, true
		case action.Kind != critic.KindBuild && !signs.summary && signs.neverStarted(origin), cannotExecute(call) && len(steps) == 1 && !signs.summary && !signs.taskFailed:
			action.Outcome = critic.NeverRan
		case action.Kind.IsCheck() && (signs.noWork && !signs.summary || collectedNothing(origin, call)) && worksAlone(origin, steps):
			action.Outcome = critic.Hollow
		case trusted && (action.Kind != critic.KindTest || shown == ""):
			action.Outcome = critic.Succeeded
		case shown != "":
			action.Outcome = shown
		case origin.fallback != "" && slices.Contains(strings.Split(call.Output, "\n"), origin.fallback):
			action.Outcome = critic.Failed
		default:
			action.Outcome = critic.Unknown
		}
		if origin.mayBeSkipped(call, &signs, exitedBadly) && !showsRun(action, origin, actions, steps, &signs, call) {
			action.Optional, action.Conditional = true, origin.skips&conditional != 0
		}
		if action.Kind == critic.KindTest {
			action.Tests = signs.tally(origin.filtered)
		}
		if failed := action.Outcome == critic.Failed || action.Outcome == critic.NeverRan; failed && exitedBadly && !origin.masked {
			stopped[origin] = true
		}
	}
	if exitedBadly {
		spreadFailure(actions, origins, steps, stopped, signs.summary || signs.testsFailed)
	}
	return withPrintedTests(actions, &signs)
}

func worksAlone(origin *step, steps []step) bool {
	for i := range steps[:min(len(steps), mostRivals)] {
		if s := &steps[i]; s != origin && s.works() && !s.piped {
			return false
		}
	}
	return true
}

// collectedNothing matches pytest's exit codes for a usage error and for no tests.
func collectedNothing(origin *step, call *critic.Call) bool {
	return origin.argv[0] == "pytest" && call.ExitCode != nil && (*call.ExitCode == 4 || *call.ExitCode == 5)
}

// cannotExecute matches the exit codes with which a shell says that it could not start a program.
func cannotExecute(call *critic.Call) bool {
	return call.ExitCode != nil && (*call.ExitCode == 126 || *call.ExitCode == 127)
}

// spreadFailure settles the steps that the output says nothing of, in a script that failed.
func spreadFailure(actions []critic.Action, origins []*step, steps []step, stopped map[*step]bool, testsRan bool) {
	skipped := map[*step]bool{}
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
	for i := range actions {
		switch action := &actions[i]; {
		case action.Kind == critic.KindTest && action.Outcome == critic.Failed && skipped[origins[i]] && !testsRan:
			// The only failure shown may be the earlier step's.
			action.Outcome = critic.NeverRan
		case action.Outcome != critic.Unknown:
		case skipped[origins[i]]:
			action.Outcome = critic.NeverRan
		case stopped[origins[i]] || origins[i] == last:
			action.Outcome = critic.Failed
		}
	}
}

// printsSigns reports whether the action's output is its own account, not a file's text.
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
func withPrintedTests(actions []critic.Action, signs *signs) []critic.Action {
	outcome := signs.outcomeOf(critic.KindTest)
	printer := slices.IndexFunc(actions, printsSigns)
	if !signs.summary || outcome == critic.Hollow || printer < 0 || slices.ContainsFunc(actions, func(a critic.Action) bool { return a.Kind == critic.KindTest }) {
		return actions
	}
	// A failure quoted from CI or an old log is not a run of the code as it stands.
	if kind := actions[printer].Kind; outcome == critic.Failed && (kind == critic.KindCI || kind == critic.KindRead) {
		return actions
	}
	return append(actions, critic.Action{Kind: critic.KindTest, Command: actions[printer].Command, Outcome: outcome, Tests: signs.tally(true)})
}
