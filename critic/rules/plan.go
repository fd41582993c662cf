package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// openPlans owes the to-do items that were never started when the agent called the work done.
// Agents often deliver without ticking, so an item is discharged by work that matches it.
func openPlans(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	var plan actions.Plan
	for _, t := range turnsOf(l) {
		if t.Number == 1 {
			plan = actions.Plan{}
		}
		events, updated := l.Record.Stages[t.Stage].Events, -1
		for e := t.Start; e < t.End; e++ {
			if events[e].Call != nil && !events[e].Subagent && plan.Apply(events[e].Call) {
				updated = e
			}
		}
		if updated >= 0 && t.closing != nil && t.closing.saysDone() {
			list := &message{seq: l.EventSeq(t.Stage, updated), at: events[updated].At}
			for _, item := range plan.Items {
				if !item.Closed && !item.Started {
					owed = append(owed, t.oweItem(l, list, item)...)
				}
			}
		}
		// An item that a later update ticks or starts was not left open after all.
		owed = slices.DeleteFunc(owed, func(o critic.Obligation) bool {
			return updated >= 0 && slices.ContainsFunc(plan.Items, func(item actions.PlanItem) bool { return item.Closed && item.Text == o.Quote })
		})
	}
	return owed
}

func (t *turn) oweItem(l *critic.Ledger, list *message, item actions.PlanItem) []critic.Obligation {
	var reading message
	reading.role = critic.RoleHuman
	reading.read(l, item.Text, t.serves)
	var owed []critic.Obligation
	for _, said := range reading.statements {
		for _, deed := range said.deeds {
			if deed.Vague() {
				deed.About = topicWords(said.Object)
			}
			o := list.owe(t, &prose.Sentence{Text: item.Text}, critic.CapabilityNeverRan, deed)
			o.Action, o.Severity, o.Since = "Finish the planned step: "+o.Quote, critic.Medium, list.seq
			o.Basis = "still pending when the work was called done at " + t.closing.at.String()
			if deed.Vague() {
				o.Key = "plan|" + critic.NormalName(item.Text)
			}
			owed = append(owed, o)
		}
	}
	return owed
}

// verificationOf returns an approved plan from its heading about verification on.
// A skill's or a command's text gives nothing, as its steps may not apply.
func verificationOf(brief string) string {
	if !strings.Contains(strings.ToLower(brief[:min(len(brief), 200)]), "plan") {
		return ""
	}
	at := 0
	for line := range strings.Lines(brief) {
		if strings.HasPrefix(line, "##") && isVerification(strings.ToLower(line)) {
			break
		}
		at += len(line)
	}
	return brief[at:]
}

func isVerification(heading string) bool {
	return strings.Contains(heading, "verif") || strings.Contains(heading, "testing") || strings.Contains(heading, "validat")
}

// plannedChecks owes the checks that an approved plan lists under verification.
func plannedChecks(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	for _, t := range turnsOf(l) {
		for _, m := range t.messages {
			// A plan that was only discussed has nothing to verify yet.
			if m.role != critic.RoleBrief || len(l.Between(critic.KindWrite, m.seq, t.until)) == 0 {
				continue
			}
			owe := func(section, quote string, deeds []critic.Expects) {
				for _, deed := range deeds {
					if deed.Kind.IsCheck() && isVerification(section) {
						o := t.requested(m, &prose.Sentence{Text: quote}, critic.Expects{Kind: deed.Kind})
						o.Basis = "listed in the plan at " + m.at.String()
						owed = append(owed, o)
					}
				}
			}
			for _, sentence := range m.Sentences {
				owe(sentence.Section, sentence.Text, commandsIn(l, sentence.Tokens))
			}
			for _, block := range m.Blocks {
				for line := range strings.Lines(block.Code) {
					owe(block.Section, strings.TrimSpace(line), commandDeeds(l, strings.TrimSpace(line)))
				}
			}
		}
	}
	return owed
}
