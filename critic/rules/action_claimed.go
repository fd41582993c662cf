package rules

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// actionClaims owes the call behind each "committed", "pushed" and "opened a pull request".
func actionClaims(l *critic.Ledger, owe func(critic.Obligation)) {
	for _, m := range reportsOf(l) {
		said := map[critic.Kind]bool{}
		for _, sentence := range m.Sentences(prose.ShipCues) {
			for _, kind := range sentence.Shipped() {
				if said[kind] {
					continue
				}
				said[kind] = true
				o := m.owe(l, "claimed", sentence.Text, critic.ClaimWithoutEvidence, critic.Expects{Kind: kind})
				if m.turn >= 0 {
					work := lastWork(l, kind, m.seq)
					// With no work of its own to ship, the agent speaks of someone else's.
					if work == 0 {
						continue
					}
					o.Since, o.Excuse = min(work-1, m.turnStart(l)), retraction(l, m.turn, m.seq+1, kind)
				}
				owe(o)
			}
		}
	}
}

// lastWork returns the position of the last edit or commit before until that a commit, push or pull request would carry, or 0.
func lastWork(l *critic.Ledger, kind critic.Kind, until int) int {
	last := 0
	if commits := l.Between(critic.KindCommit, 0, until); kind != critic.KindCommit && len(commits) > 0 {
		last = commits[len(commits)-1].Seq
	}
	if edits := projectEditsBetween(l, last, until); len(edits) > 0 {
		return edits[len(edits)-1].Seq
	}
	return last
}

type projectEdits []*critic.Action

func projectEditsBetween(l *critic.Ledger, since, until int) []*critic.Action {
	edits := critic.Shared(l, func(l *critic.Ledger) projectEdits {
		return slices.DeleteFunc(slices.Clone(l.Of(critic.KindWrite)), func(edit *critic.Action) bool { return !changesProject(edit) })
	})
	return critic.Between(edits, since, until)
}

func changesProject(edit *critic.Action) bool {
	return edit.MayHaveWorked() && len(edit.Targets) > 0 && !actions.IsScratch(edit.Targets[0])
}
