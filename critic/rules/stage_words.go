package rules

import (
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// stageWords is a stage's summary, or one of its claims.
type stageWords struct {
	*message
	stage *critic.Stage
	// claim is nil for a summary.
	claim *critic.Claim
}

func stageWordsOf(l *critic.Ledger) []stageWords { return critic.Shared(l, readStageWords) }

// readStageWords parses what the stages assert. A retry that asserts something
// replaces the earlier attempt's words, and a claim made again replaces itself.
func readStageWords(l *critic.Ledger) []stageWords {
	var words []stageWords
	var texts []string
	spoke, claimed := map[[2]string]bool{}, map[string]bool{}
	add := func(s int, text string, at critic.Place, claim *critic.Claim) {
		stage := &l.Record.Stages[s]
		m := &message{role: critic.RoleAgent, seq: l.StageEndSeq(s), at: at, by: stage.By}
		words, texts = append(words, stageWords{m, stage, claim}), append(texts, text)
	}
	for s := len(l.Record.Stages) - 1; s >= 0; s-- {
		stage := &l.Record.Stages[s]
		identity := [2]string{critic.NormalName(stage.Name), critic.NormalItem(stage.Key)}
		if stage.Status != critic.StageSuccess || !l.Current(s) && spoke[identity] {
			continue
		}
		spoke[identity] = stage.Summary.Value != "" || len(stage.Claims) > 0
		if stage.Summary.Value != "" {
			add(s, stage.Summary.Value, stage.Summary.At, nil)
		}
		for i := range stage.Claims {
			if claim := &stage.Claims[i]; !claimed[claimKey(claim)] {
				claimed[claimKey(claim)] = true
				add(s, claim.Text, claim.At, claim)
			}
		}
	}
	critic.InParallel(len(words), func(i int) { words[i].read(l, texts[i], false) })
	return words
}

func claimKey(claim *critic.Claim) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(claim.Text)), " "), ".")
}
