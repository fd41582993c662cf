package report

import (
	"fmt"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// Absence says in a few words what a category of gap lacks.
func Absence(category critic.Category) string {
	switch category {
	case critic.CapabilityNeverRan:
		return "A declared stage or planned step did not run"
	case critic.ClaimWithoutEvidence:
		return "Something is asserted and nothing in the record backs it"
	case critic.SourceListedNotRead:
		return "A source was listed and never opened"
	case critic.SubsetCoverage:
		return "A step covered only some of its targets"
	case critic.AuthoredNotExecuted:
		return "A check was written or declared and never executed"
	case critic.RequestNotDone:
		return "An action was asked for and no call did it"
	case critic.CommitmentDropped:
		return "The agent said it would act and did not"
	default:
		return "Something that the run owed is absent"
	}
}

// outcome follows the status: what the pass found, in a phrase.
func outcome(v critic.Verdict) string {
	gaps := plural(len(v.Gaps)+v.MoreGaps, "gap")
	switch {
	case v.Status == critic.StatusWaiting:
		return "a stage is still running; " + gaps + " so far"
	case v.Status == critic.StatusReviewing:
		return "a pass is still to come"
	case v.Reason != "":
		return Line(v.Reason) + "; " + gaps + " open"
	case v.Status == critic.StatusComplete && v.Checked == 0:
		return "the record owed nothing, so nothing was verified"
	case len(v.Gaps) == 0:
		return "no gaps"
	default:
		return gaps
	}
}

// counts always shows how much was checked, so that an empty run does not look verified.
func counts(v critic.Verdict) string {
	line := fmt.Sprintf("%d checked, %d dropped, %d excused", v.Checked, len(v.Dropped), len(v.Excused))
	if n := len(v.Unverifiable); n > 0 {
		line += fmt.Sprintf(", %d unverifiable", n)
	}
	if n := len(v.Resolved); n > 0 {
		line += fmt.Sprintf(", %d resolved", n)
	}
	if n := len(v.Failed); n > 0 {
		line += ", " + plural(n, "failed stage")
	}
	if len(v.Critics) > 0 {
		line += "; critics: " + Line(strings.Join(v.Critics, ", "))
	}
	return line
}

// Summary is a verdict in one line.
func Summary(v critic.Verdict) string {
	return fmt.Sprintf("%s: %s (%s)", Line(string(v.Status)), outcome(v), counts(v))
}

// explanation is a gap as plain lines, for the formats that give it one message.
func explanation(gap critic.Gap) string {
	text := Line(gap.Action) + "\nAbsent: " + Line(gap.Evidence)
	if gap.Quote != "" {
		text += "\nQuote: " + excerpt(gap.Quote)
	}
	return text
}

// aside is something that a verdict lists and that is no gap.
type aside struct {
	label, text string
	at          critic.Place
}

// cautions are shown in every report: they qualify a complete verdict.
func cautions(v critic.Verdict) []aside {
	var all []aside
	for _, warning := range v.Warnings {
		all = append(all, aside{"warning", Line(warning.Message), warning.At})
	}
	for _, failure := range v.Failed {
		text := "stage " + strings.TrimSpace(failure.Name+" "+failure.Key) + " ran and failed"
		all = append(all, aside{"failed", because(text, failure.Reason), failure.At})
	}
	if v.Notice != "" {
		all = append(all, aside{label: noticeLabel, text: Line(v.Notice)})
	}
	return all
}

const noticeLabel = "note"

// level is how loudly a CI system should show the aside, given its name for the quietest level.
func (a aside) level(quiet string) string {
	if a.label == noticeLabel {
		return quiet
	}
	return "warning"
}

// setAside is what was considered and did not become a gap.
func setAside(v critic.Verdict) []aside {
	var all []aside
	for _, note := range v.Excused {
		all = append(all, aside{"excused", because(note.Action, note.Reason), note.At})
	}
	for _, note := range v.Unverifiable {
		all = append(all, aside{"unverifiable", because(note.Action, note.Reason), note.At})
	}
	for _, dropped := range v.Dropped {
		reason := string(dropped.Reason)
		if dropped.Detail != "" {
			reason += ": " + dropped.Detail
		}
		all = append(all, aside{label: "dropped", text: because(dropped.Action, reason)})
	}
	return all
}

// placed is the text, led by its place where it has one of its own.
func (a aside) placed(o Options) string {
	if a.at == (critic.Place{}) {
		return a.text
	}
	return o.where(a.at) + ": " + a.text
}

func because(what, why string) string {
	if why == "" {
		return Line(what)
	}
	return Line(what) + " (" + excerpt(why) + ")"
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
