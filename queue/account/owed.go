package account

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// Owed is an obligation and what became of it.
type Owed struct {
	Category critic.Category `json:"category"`
	Quote    string          `json:"quote,omitempty"`
	Action   string          `json:"action"`
	State    critic.State    `json:"state"`
	// Why is the evidence of absence, or the excuse. In accounts stored without Evidence, it also says what met the obligation.
	Why      string           `json:"why,omitempty"`
	Evidence *critic.Citation `json:"evidence,omitempty"`
	// EvidenceLine is the evidence's index in Lines.
	EvidenceLine *int `json:"evidence_line,omitempty"`
	// ByModel is set on the model's own obligations, and Cleared on a rule's gap that the model found to be none.
	ByModel bool `json:"by_model,omitempty"`
	Cleared bool `json:"cleared,omitempty"`
	// Gap is the id of an open obligation's gap. Accounts stored without it have the gap's Fingerprint instead.
	Gap         string `json:"gap,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// Covered of Total is set where targets were owed.
	Covered int `json:"covered,omitempty"`
	Total   int `json:"total,omitempty"`
	// seq puts declarations first, and the rest in the order in which they were said.
	seq int
}

// Of reports whether the obligation is part of a gap.
func (o *Owed) Of(gap *critic.Gap) bool {
	if o.Gap != "" {
		return o.Gap == gap.ID
	}
	whole := critic.Obligation{Expects: gap.Expects}
	return o.Fingerprint == gap.Fingerprint || o.Fingerprint == whole.Fingerprint()
}

// Repeats reports whether two rows would read alike, as when one sentence owes two things and one command does both.
func (o *Owed) Repeats(other *Owed) bool {
	sameEvidence := o.Evidence == other.Evidence || o.Evidence != nil && other.Evidence != nil && *o.Evidence == *other.Evidence
	return o.Quote != "" && o.Quote == other.Quote && o.Why == other.Why && o.Total == 0 && sameEvidence
}

// owedOf lists at most maxRows obligations. One that is open is the last to be left out.
func owedOf(result *critic.Result) (owed []Owed) {
	spare := maxRows
	for i := range result.Settled {
		if result.Settled[i].State == critic.Open {
			spare--
		}
	}
	for i := 0; i < len(result.Settled) && len(owed) < maxRows; i++ {
		settled := &result.Settled[i]
		if settled.State != critic.Open {
			if spare--; spare < 0 {
				continue
			}
		}
		owed = append(owed, rowOf(result, settled))
	}
	slices.SortStableFunc(owed, func(a, b Owed) int { return cmp.Compare(a.seq, b.seq) })
	return owed
}

func rowOf(result *critic.Result, settled *critic.Settlement) Owed {
	row := Owed{
		Category: settled.Category, State: settled.State, Covered: settled.Covered, Total: settled.Total, seq: settled.Seq,
		Quote: critic.Clip(settled.Quote, maxCellBytes), Action: critic.Clip(settled.Action, maxCellBytes),
		Why: critic.Clip(settled.Why, maxCellBytes), Evidence: settled.Citation(),
		ByModel: settled.Rule == critic.ModelCritic, Cleared: settled.Cleared,
	}
	if row.Evidence != nil {
		row.Evidence.Typed = critic.Clip(row.Evidence.Typed, maxCellBytes)
	}
	if settled.State == critic.Open {
		row.Gap = result.GapOf(settled)
		if reason := waiverOf(&result.Verdict, row.Gap, settled); reason != "" {
			row.State, row.Why = critic.Excused, critic.Clip(reason, maxCellBytes)
		}
	}
	return row
}

// waiverOf returns the reason for which an open settlement is no longer part of its gap, if it is not.
func waiverOf(verdict *critic.Verdict, gapID string, settled *critic.Settlement) string {
	note := slices.IndexFunc(verdict.Excused, func(n critic.Note) bool {
		return n.ID == gapID && strings.HasPrefix(n.Reason, critic.WaivedPrefix)
	})
	if note < 0 {
		return ""
	}
	if gap := slices.IndexFunc(verdict.Gaps, func(g critic.Gap) bool { return g.ID == gapID }); gap >= 0 {
		stillLacked := func(a critic.Absence) bool { return slices.Contains(verdict.Gaps[gap].Absences, a) }
		if slices.ContainsFunc(settled.Absences(), stillLacked) {
			return ""
		}
	}
	return verdict.Excused[note].Reason
}

// citing groups the rows that cite a place, by that place.
func citing(owed []Owed) map[critic.Place][]*Owed {
	rows := map[critic.Place][]*Owed{}
	for i := range owed {
		if evidence := owed[i].Evidence; evidence != nil && evidence.At != (critic.Place{}) {
			rows[evidence.At] = append(rows[evidence.At], &owed[i])
		}
	}
	return rows
}

// link points the row at a line that has its evidence's place. If several calls share that place, the cited call wins.
func (o *Owed) link(line Line) {
	if o.EvidenceLine == nil || line.call != nil && line.call == o.Evidence.Call {
		o.EvidenceLine = new(line.Index)
	}
}
