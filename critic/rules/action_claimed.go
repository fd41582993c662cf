package rules

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// actionClaims owes the call behind each "committed", "pushed" and "opened a pull request".
func actionClaims(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	for _, m := range reportsOf(l) {
		for _, sentence := range m.sentences {
			for _, kind := range sentence.Shipped() {
				o := m.owe(l, "claimed", sentence.Text, critic.ClaimWithoutEvidence, critic.Expects{Kind: kind})
				if m.turn >= 0 {
					since, isOwnWork := workToShip(l, m, kind)
					if !isOwnWork {
						continue
					}
					o.Since, o.Excuse = since, retraction(l, m.turn, m.seq, kind)
				}
				owed = append(owed, o)
			}
		}
	}
	return owed
}

// workToShip returns the position that the claimed action must follow: that of the last work which
// it would carry, or the start of the turn. With no such work, the agent speaks of someone else's.
func workToShip(l *critic.Ledger, m *message, kind critic.Kind) (since int, found bool) {
	if commits := l.Between(critic.KindCommit, 0, m.seq); kind != critic.KindCommit && len(commits) > 0 {
		if kind == critic.KindPullRequest {
			// Later commits join a pull request that is open.
			return 0, true
		}
		return min(commits[len(commits)-1].Seq-1, m.turnStart(l)), true
	}
	for _, edit := range slices.Backward(l.Between(critic.KindWrite, 0, m.seq)) {
		if edit.Took() && len(edit.Targets) > 0 && !actions.IsScratch(edit.Targets[0]) {
			return min(edit.Seq-1, m.turnStart(l)), true
		}
	}
	return 0, false
}
