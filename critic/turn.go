package critic

// Turn is one instruction and everything that the agent did about it.
type Turn struct {
	// Number counts from 1 within the stage's conversation.
	Number int
	Stage  int
	// Start and End bound the turn in the stage's Events; End is exclusive.
	Start, End int
	// Ended is set when the agent had the last word, or handed in its work.
	Ended bool
}

// SplitTurns returns the turns of a stage's events, without the cost of working out what each call did.
func SplitTurns(stage int, events []Event, interpreter Interpreter) []Turn {
	var turns []Turn
	answered := true
	for e := range events {
		event := &events[e]
		// A brief opens a turn only after the last has ended, since a skill's text also arrives as one in the middle of a turn.
		lastEnded := len(turns) > 0 && turns[len(turns)-1].Ended
		instructs := event.Role == RoleHuman && !event.MidTurn || event.Role == RoleBrief && lastEnded
		if len(turns) == 0 || instructs && answered && !event.Subagent {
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
			answered, turn.Ended = true, true
		case RoleCall:
			if event.Call != nil && !event.Call.ByHuman {
				answered, turn.Ended = true, interpreter.EndsTask(event.Call.Tool)
			}
		case RoleInterrupt:
			answered, turn.Ended = true, false
		case RoleHuman:
			turn.Ended = false
		default:
		}
	}
	return turns
}
