package critic

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// mostCited is how many commands of one call a citation quotes.
const mostCited = 3

// Citation is the action that met an obligation, as a reader is shown it. The service stores its JSON form.
type Citation struct {
	// Typed is the commands as they were typed, a tool with its file, or a report's name. A stage has none.
	Typed string `json:"typed,omitempty"`
	// Ended says how it ended, as in "passed 3 tests".
	Ended string `json:"ended"`
	// Outcome is Succeeded only where neither the action nor its call shows a sign of failure, and Ended has no caveat.
	Outcome Outcome `json:"outcome"`
	At      Place   `json:"at,omitzero"`
	// Others counts the further actions that met the rest of the obligation.
	Others int `json:"others,omitempty"`
	// Call is nil unless a call or command is cited.
	Call *Call `json:"-"`
}

// Citation returns the evidence of a discharged settlement, or nil if it has none.
// Of several actions it cites one that failed, so that no failure hides behind a success, and otherwise the last.
func (s *Settlement) Citation() *Citation {
	if s.State != Discharged || len(s.Evidence) == 0 {
		return nil
	}
	if s.Expects.OnDisk && s.Expects.Kind == KindTest {
		return &Citation{Ended: "a report shows it executing", Outcome: Unknown}
	} else if s.Expects.OnDisk {
		return &Citation{Ended: "it was found in the checkout", Outcome: Succeeded}
	}
	evidence := s.Evidence
	// The model cites its own evidence for a gap that it clears.
	if len(s.Passed) > 1 && !s.Cleared {
		evidence = []*Action{s.likeliestRun()}
	}
	cited := evidence[len(evidence)-1]
	if i := slices.IndexFunc(evidence, (*Action).failed); i >= 0 {
		cited = evidence[i]
	}
	var typed []string
	others := map[*Action]bool{}
	for _, a := range evidence {
		if a != cited && (a.Call == nil || a.Call != cited.Call) {
			others[a] = true
		} else if text := a.AsTyped(); !slices.Contains(typed, text) && (len(typed) < mostCited || a == cited) {
			typed = append(typed, text)
		}
	}
	citation := &Citation{Typed: strings.Join(typed, " … "), At: cited.At, Others: len(others), Call: cited.Call}
	citation.Ended, citation.Outcome = cited.ending()
	if cited.Call != nil && cited.Call.Tool == "" {
		// A hook or a subagent told of the run. No call shows it.
		citation.Typed, citation.Ended = "", "reportedly "+citation.Ended
	}
	if caveat := s.caveatOf(cited); caveat != "" {
		citation.Ended = caveat + ", and " + citation.Ended
		if citation.Outcome == Succeeded {
			citation.Outcome = Unknown
		}
	}
	return citation
}

// caveatOf says why an action that the rules accept may not be the very thing that was owed. They match prose generously.
func (s *Settlement) caveatOf(a *Action) string {
	switch owed := s.Expects.Kind; {
	case s.Category == RequestNotDone && a.Seq < s.Seq:
		return "came before the request"
	case s.Prose && !s.Cleared && owed.IsCheck() && owed != KindCheck && a.Kind != owed && !s.quotesCommand(a):
		return "is taken for the " + Expects{Kind: owed}.Noun()
	default:
		return ""
	}
}

// likeliestRun picks, of the runs that bear out a claim, the one that the claim is about. Of equals it is the last.
func (s *Settlement) likeliestRun() (best *Action) {
	words, bestScore := Words(s.Quote), 0
	for _, run := range s.Passed {
		counted := run.Tests.Passed > 0 && slices.Contains(words, strconv.Itoa(run.Tests.Passed))
		// Each sign outweighs all those after it.
		signs := []bool{s.quotesCommand(run), counted, run.Kind == s.Expects.Kind, run.Seq < s.Seq, !run.Partial, run.Outcome == Succeeded}
		score := 0
		for _, sign := range signs {
			score *= 2
			if sign {
				score++
			}
		}
		if score >= bestScore {
			best, bestScore = run, score
		}
	}
	return best
}

// quotesCommand reports whether the obligation's words quote an action's command, between backticks.
func (s *Settlement) quotesCommand(a *Action) bool {
	spans := strings.Split(s.Quote, "`")
	for i := 1; i < len(spans); i += 2 {
		if strings.Contains(" "+a.Typed+" ", " "+spans[i]+" ") {
			return true
		}
	}
	return false
}

// AsTyped spells an action for a reader. Command will not do, since it is rewritten for matching.
func (a *Action) AsTyped() string {
	switch {
	case a.Typed != "" || a.Kind == KindStage:
		return a.Typed
	case a.Source.Field == FieldReport:
		return a.Command
	case a.Call == nil:
		return strings.Join(a.Targets, ", ")
	default:
		return strings.TrimSpace(a.Command + " " + List(a.Targets, ""))
	}
}

// ending words how an action ended.
func (a *Action) ending() (string, Outcome) {
	exit, callFailed := "", a.Call != nil && a.Call.Status == CallError
	if a.Call != nil && a.Call.Exit() != 0 {
		exit, callFailed = fmt.Sprintf(" with exit code %d", a.Call.Exit()), true
	}
	switch {
	case a.Outcome == Failed && a.Tests.Failed > 0:
		return fmt.Sprintf("failed %d of %d tests", a.Tests.Failed, a.Tests.Executed()), Failed
	case a.Outcome == Failed:
		return "ran and failed" + exit, Failed
	case callFailed:
		// Another command of the same script may be the one that failed.
		return "ran in a call that failed" + exit, Unknown
	case a.Outcome == Running:
		return "was started, with no end recorded", Running
	case a.Outcome == Hollow:
		return "ran and executed nothing", Hollow
	case a.Outcome != Succeeded:
		return "ran, with no result shown", Unknown
	case a.Tests.Passed == 1:
		return "passed 1 test", Succeeded
	case a.Tests.Passed > 1:
		return fmt.Sprintf("passed %d tests", a.Tests.Passed), Succeeded
	case a.Call == nil:
		return cmp.Or(map[Kind]string{KindRead: "was read", KindWrite: "was written"}[a.Kind], "ran"), Succeeded
	default:
		return "succeeded", Succeeded
	}
}
