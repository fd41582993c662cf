package critic

import "strings"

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
var closingTools = map[string]bool{"finish": true, "submit": true, "attempt_completion": true, "task_complete": true, "mark_task_complete": true, "final_answer": true}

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
				answered, turn.Ended = true, closingTools[strings.ToLower(event.Call.Tool)]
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
