package critic

import (
	"slices"
	"strings"
)

// Turn is one instruction and everything that the agent did about it.
type Turn struct {
	// Number counts from 1 within the stage's conversation.
	Number int
	Stage  int
	// Start and End bound the turn in the stage's Events; End is exclusive.
	Start, End int
	// Ended is set when the agent had the last word, or handed in its work.
	Ended bool
	// Interrupted is set when the human, or a client error, cut the turn short.
	Interrupted bool
}

// closingTools are the calls with which benchmark agents end a task.
var closingTools = []string{"finish", "submit", "attempt_completion", "task_complete", "mark_task_complete", "final_answer"}

func splitTurns(stage int, events []Event) []Turn {
	var turns []Turn
	answered := true
	for e := range events {
		event := &events[e]
		instructs := !event.Subagent && !event.MidTurn && event.Role == RoleHuman
		// A skill's text also arrives as a brief, in the middle of a turn.
		instructs = instructs || !event.Subagent && event.Role == RoleBrief && len(turns) > 0 && turns[len(turns)-1].Ended
		if len(turns) == 0 || instructs && answered {
			turns = append(turns, Turn{Number: len(turns) + 1, Stage: stage, Start: e})
			answered = false
		}
		turn := &turns[len(turns)-1]
		turn.End = e + 1
		if event.Subagent {
			continue
		}
		switch event.Role {
		case RoleAgent:
			answered, turn.Ended, turn.Interrupted = true, true, false
		case RoleCall:
			if event.Call != nil && !event.Call.ByHuman {
				answered, turn.Ended = true, slices.ContainsFunc(closingTools, func(tool string) bool { return strings.EqualFold(tool, event.Call.Tool) })
				turn.Interrupted = event.Call.Status == CallDenied
			}
		case RoleInterrupt:
			answered, turn.Ended, turn.Interrupted = true, false, true
		case RoleHuman:
			turn.Ended = false
		default:
		}
	}
	return turns
}
