package account

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

const (
	// contextLines is how many lines are kept on each side of a gap's place.
	contextLines = 3
	maxRelated   = 5
	// owingText and nearText are the bytes kept of a line that owes, and of its neighbours.
	owingText = 900
	nearText  = 240
)

// excerpts holds only the lines that it needs, since a record's listing is larger than the record.
func excerpts(record *critic.Record, gaps []critic.Gap) map[string][]Line {
	if len(gaps) == 0 {
		return nil
	}
	// One place can hold several lines, as a message does that has both text and calls.
	standing := map[critic.Place][]Line{}
	for i := range gaps {
		for _, at := range placesOf(&gaps[i]) {
			standing[at] = nil
		}
	}
	eachLine(record, func(line Line) {
		if found, wanted := standing[line.At]; wanted {
			standing[line.At] = append(found, line)
		}
	})
	owing, wantedBy := make([]map[int]bool, len(gaps)), map[int][]int{}
	for i := range gaps {
		owing[i] = linesAround(&gaps[i], standing)
		for index := range owing[i] {
			wantedBy[index] = append(wantedBy[index], i)
		}
	}
	byGap := map[string][]Line{}
	eachLine(record, func(line Line) {
		for _, i := range wantedBy[line.Index] {
			kept := line.Brief("", nearText)
			if owing[i][line.Index] {
				kept = line.Brief(gaps[i].Quote, owingText)
			}
			kept.Owes = owing[i][line.Index]
			byGap[gaps[i].ID] = append(byGap[gaps[i].ID], kept)
		}
	})
	return byGap
}

// placesOf lists a gap's own place and then its first related ones.
func placesOf(gap *critic.Gap) []critic.Place {
	return append([]critic.Place{gap.At}, gap.Related[:min(len(gap.Related), maxRelated)]...)
}

// linesAround returns the indexes of a gap's excerpt, each with whether that line owes it.
func linesAround(gap *critic.Gap, standing map[critic.Place][]Line) map[int]bool {
	owes := map[int]bool{}
	for n, at := range placesOf(gap) {
		candidates := standing[at]
		quoted := slices.IndexFunc(candidates, func(line Line) bool { return strings.Contains(line.Text, gap.Quote) })
		if len(candidates) == 0 || quoted < 0 && at == (critic.Place{}) {
			continue
		}
		index := candidates[max(quoted, 0)].Index
		for near := index - contextLines; n == 0 && near <= index+contextLines; near++ {
			owes[near] = false
		}
		owes[index] = true
	}
	return owes
}
