package migrations

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// absencesOf lists what a gap from before migration 4 named. Its numbers are only in its wording.
func absencesOf(gap *critic.Gap) (absences []critic.Absence) {
	expects := gap.Expects
	add := func(s critic.Settlement) {
		s.State = critic.Open
		absences = append(absences, s.Absences()...)
	}
	whole := critic.Obligation{Expects: expects}
	switch fall := numbers(`about (\d+) usually run.*shows (\d+) of`, gap.Action+gap.Evidence); {
	case gap.Rule == "history" && fall != nil:
		add(critic.Settlement{Obligation: critic.Obligation{Key: critic.FewerTestsKey(fall[0], fall[1]), Action: gap.Action}})
	case gap.Rule == "history" && expects.Kind == critic.KindCover:
		for _, target := range gap.Expects.Targets {
			expects.Targets = []string{target}
			add(critic.Settlement{Obligation: critic.Obligation{Key: critic.HistoryKey(expects), Expects: expects}, Missing: expects.Targets})
		}
	case whole.Fingerprint() != gap.Fingerprint:
		// Its rule gave it a key, which names one thing and has not changed.
		return []critic.Absence{{Fingerprint: gap.Fingerprint, Action: gap.Action}}
	case expects.Kind == critic.KindCover:
		if counted := numbers(`has (\d+) of (\d+)$`, gap.Evidence); counted != nil {
			add(critic.Settlement{Obligation: whole, Unnamed: counted[1] - counted[0]})
		} else {
			add(critic.Settlement{Obligation: whole, Missing: expects.Targets})
		}
	default:
		refuted := strings.HasSuffix(gap.Evidence, " failed") || strings.Contains(gap.Evidence, "tests are claimed")
		add(critic.Settlement{Obligation: whole, Contradicted: refuted})
		if expects.Passing && len(expects.Targets) > 0 && len(gap.Related) > 0 {
			// A claim about the whole suite shared its gap with the new test files.
			whole.Expects.Targets = nil
			add(critic.Settlement{Obligation: whole, Contradicted: refuted})
		}
	}
	return absences
}

func numbers(pattern, text string) (found []int) {
	for i, digits := range regexp.MustCompile(pattern).FindStringSubmatch(text) {
		if n, err := strconv.Atoi(digits); i > 0 && err == nil {
			found = append(found, n)
		}
	}
	return found
}

// gapFromAction reads what a gap expected back from its action, and trusts that only if it gives the same fingerprint.
func gapFromAction(fingerprint, action string) *critic.Gap {
	list := func(text string) []string {
		return strings.Split(regexp.MustCompile(` and \d+ more$`).ReplaceAllString(text, ""), ", ")
	}
	gap := &critic.Gap{Fingerprint: fingerprint, Action: action}
	if m := regexp.MustCompile(`^Cover (\S+) (.+?)(?: in (.+))?$`).FindStringSubmatch(action); m != nil {
		gap.Expects = critic.Expects{Kind: critic.KindCover, Dimension: m[1], Targets: list(m[2]), Stage: m[3]}
	} else if files, cut := strings.CutPrefix(action, "Run the tests in "); cut {
		gap.Expects = critic.Expects{Kind: critic.KindTest, Targets: list(files)}
	} else if m := regexp.MustCompile(`^Run (.+) for (.+)$`).FindStringSubmatch(action); m != nil {
		gap.Expects = critic.Expects{Kind: critic.KindStage, Targets: []string{m[1]}, Keys: list(m[2])}
	}
	if usual := (critic.Obligation{Key: critic.HistoryKey(gap.Expects)}); usual.Fingerprint() == fingerprint {
		gap.Rule = "history"
	}
	return gap
}
