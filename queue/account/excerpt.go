package account

import (
	"maps"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

const (
	// reach is how many lines are kept on each side of a gap's place.
	reach      = 3
	maxRelated = 5
	// owingText and nearText are the bytes kept of a line that owes, and of its neighbours.
	owingText = 900
	nearText  = 240
)

func excerpts(lines []Line, gaps []critic.Gap) map[string][]Line {
	if len(gaps) == 0 {
		return nil
	}
	standing := map[critic.Place][]int{}
	for i := range gaps {
		for _, at := range placesOf(&gaps[i]) {
			standing[at] = nil
		}
	}
	for i := range lines {
		if found, wanted := standing[lines[i].At]; wanted {
			standing[lines[i].At] = append(found, i)
		}
	}
	byGap := map[string][]Line{}
	for i := range gaps {
		if excerpt := excerptOf(&gaps[i], lines, standing); excerpt != nil {
			byGap[gaps[i].ID] = excerpt
		}
	}
	return byGap
}

// placesOf lists a gap's own place and then its first related ones.
func placesOf(gap *critic.Gap) []critic.Place {
	return append([]critic.Place{gap.At}, gap.Related[:min(len(gap.Related), maxRelated)]...)
}

func excerptOf(gap *critic.Gap, lines []Line, standing map[critic.Place][]int) (excerpt []Line) {
	owes := map[int]bool{}
	for n, at := range placesOf(gap) {
		// One place can hold several lines, as a message does that has both text and calls.
		candidates := standing[at]
		quoted := slices.IndexFunc(candidates, func(i int) bool { return strings.Contains(lines[i].Text, gap.Quote) })
		if len(candidates) == 0 || quoted < 0 && at == (critic.Place{}) {
			continue
		}
		line := candidates[max(quoted, 0)]
		for near := max(0, line-reach); n == 0 && near <= min(len(lines)-1, line+reach); near++ {
			owes[near] = false
		}
		owes[line] = true
	}
	for _, i := range slices.Sorted(maps.Keys(owes)) {
		line := lines[i].Brief("", nearText)
		if owes[i] {
			line = lines[i].Brief(gap.Quote, owingText)
		}
		line.Owes = owes[i]
		excerpt = append(excerpt, line)
	}
	return excerpt
}
