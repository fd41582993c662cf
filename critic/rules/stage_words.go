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
		m := &message{seq: l.StageEndSeq(s), at: at, by: stage.By}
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

// countsInStage keeps the claims that a run record has a field to back. A stage
// named for the deed, such as "deploy", is its own evidence.
func (c claimed) countsInStage(l *critic.Ledger) bool {
	switch kind := c.deed.Kind; {
	case c.deed.Vague() || c.statement.State:
		return false
	case kind == critic.KindRead || kind == critic.KindWrite || kind == critic.KindTest || kind == critic.KindLint || kind == critic.KindTypecheck:
		return true
	case kind == critic.KindCommit || kind == critic.KindPush || kind == critic.KindPullRequest || kind == critic.KindDeploy:
		return !critic.Shared(l, namedStages)[kind]
	default:
		return false
	}
}

// stageKinds holds the kinds of action for which some stage is named.
type stageKinds map[critic.Kind]bool

func namedStages(l *critic.Ledger) stageKinds {
	kinds := stageKinds{}
	for _, stage := range l.Between(critic.KindStage, 0, critic.Never) {
		if len(l.Record.Stages[stage.Source.Stage].Ran) > 0 {
			continue
		}
		for _, word := range critic.Words(stage.Targets[0]) {
			kinds[nounKinds()[word]] = true
			if word == "release" || word == "publish" || word == "ship" {
				kinds[critic.KindDeploy], kinds[critic.KindPush], kinds[critic.KindCommit] = true, true, true
			}
		}
	}
	return kinds
}
