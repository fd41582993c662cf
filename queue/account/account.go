// Package account keeps the working behind a verdict for people to read: what
// was owed beside what was done, and each gap's place in the record.
//
// An account is made by the pass and is small whatever the record's size, so
// showing a run costs no reading of its record.
package account

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic"
)

const (
	// maxRows caps each list of an account.
	maxRows = 200
	// brief is the bytes kept of a text that stands in a table.
	brief = 300
)

// Account is stored as JSON, so a field may be added but never renamed.
type Account struct {
	Format string `json:"format,omitempty"`
	// Owed and Stages hold at most maxRows. An obligation that is open is the last to be left out.
	Owed       []Owed  `json:"owed,omitempty"`
	Stages     []Stage `json:"stages,omitempty"`
	OwedCount  int     `json:"owed_count,omitempty"`
	StageCount int     `json:"stage_count,omitempty"`
	// Excerpts maps a gap's id to the lines around its places.
	Excerpts map[string][]Line `json:"excerpts,omitempty"`
}

// Owed is an obligation and what became of it.
type Owed struct {
	Category critic.Category `json:"category"`
	Quote    string          `json:"quote,omitempty"`
	Action   string          `json:"action"`
	State    critic.State    `json:"state"`
	// Why is the evidence of absence, the excuse, or the action that discharged it.
	Why string `json:"why,omitempty"`
	// Gap is the id of an open one's gap. An account from before that was kept has the gap's Fingerprint instead.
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

// Stage is a stage in brief.
type Stage struct {
	Name     string             `json:"name,omitempty"`
	Key      string             `json:"key,omitempty"`
	Status   critic.StageStatus `json:"status"`
	By       string             `json:"by,omitempty"`
	Note     string             `json:"note,omitempty"`
	Replaced bool               `json:"replaced,omitempty"`
	// Line is its first line in Lines.
	Line   int `json:"line"`
	Read   int `json:"read,omitempty"`
	Wrote  int `json:"wrote,omitempty"`
	Ran    int `json:"ran,omitempty"`
	Events int `json:"events,omitempty"`
}

// Of returns a pass's account, encoded for the store.
func Of(result *critic.Result) []byte {
	ledger, record := result.Ledger, result.Record
	account := Account{
		Format: record.Format, OwedCount: len(result.Settled), StageCount: len(record.Stages),
		Owed: owedOf(result), Excerpts: excerpts(record, result.Verdict.Gaps[:min(len(result.Verdict.Gaps), maxRows)]),
	}
	eachLine(record, func(line Line) {
		if s := len(account.Stages); line.Label == labelStage && s < maxRows {
			stage := &record.Stages[s]
			account.Stages = append(account.Stages, Stage{
				Name: critic.Clip(stage.Name, brief), Key: critic.Clip(stage.Key, brief), Status: stage.Status, By: critic.Clip(stage.By, brief),
				Note: critic.Clip(cmp.Or(stage.Reason, stage.Summary.Value), brief), Replaced: !ledger.Current(s), Line: line.Index,
				Read: len(stage.Read), Wrote: len(stage.Wrote) + len(stage.Artifacts), Ran: len(stage.Ran), Events: len(stage.Events),
			})
		}
	})
	encoded, _ := json.Marshal(account) // Strings, numbers and lists of them always encode.
	return encoded
}

// Decode reads what Of returned. A pass that kept no account has an empty one.
func Decode(encoded []byte) (*Account, error) {
	account := &Account{}
	if len(encoded) == 0 {
		return account, nil
	}
	return account, json.Unmarshal(encoded, account)
}

// About cuts an encoded account down to what it says of some gaps.
func About(encoded []byte, gaps []string) []byte {
	excerpts, owed := map[string]json.RawMessage{}, []json.RawMessage{}
	gjson.GetBytes(encoded, "excerpts").ForEach(func(id, lines gjson.Result) bool {
		if slices.Contains(gaps, id.Str) {
			excerpts[id.Str] = json.RawMessage(lines.Raw)
		}
		return true
	})
	for _, row := range gjson.GetBytes(encoded, "owed.#(total>0)#").Array() {
		if slices.Contains(gaps, row.Get("gap").Str) {
			owed = append(owed, json.RawMessage(row.Raw))
		}
	}
	part, _ := json.Marshal(map[string]any{"excerpts": excerpts, "owed": owed}) // It was cut from JSON.
	return part
}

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
		row := Owed{
			Category: settled.Category, State: settled.State, Covered: settled.Covered, Total: settled.Total, seq: settled.Seq,
			Quote: critic.Clip(settled.Quote, brief), Action: critic.Clip(settled.Action, brief), Why: critic.Clip(settled.Why, brief),
		}
		if settled.State == critic.Open {
			row.Gap = result.GapOf(settled)
		} else if settled.State == critic.Discharged && len(settled.Evidence) > 0 {
			row.Why = describe(settled.Evidence[len(settled.Evidence)-1], result.Ledger.Record)
		}
		owed = append(owed, row)
	}
	slices.SortStableFunc(owed, func(a, b Owed) int { return cmp.Compare(a.seq, b.seq) })
	return owed
}

// describe words the action that discharged an obligation.
func describe(action *critic.Action, record *critic.Record) string {
	what := string(action.Kind)
	switch stage := &record.Stages[action.Source.Stage]; {
	case action.Kind == critic.KindStage && action.Outcome == critic.Failed:
		what = "ran and failed"
	case action.Kind == critic.KindStage:
		what = "ran"
	case action.Command != "":
		what = "`" + critic.Clip(action.Command, brief/2) + "`"
	case stage.Name != "":
		what += " in " + critic.Clip(stage.Name, brief/2)
	}
	if action.At.File != "" {
		return what + " (" + critic.Clip(action.At.File, brief/2) + ")"
	}
	return what + " at " + action.At.String()
}
