// Package account keeps the details behind a verdict for the dashboard to show: what
// was owed beside what was done, and each gap's place in the record.
//
// An account is made by the pass and is small whatever the record's size, so
// showing a run does not need to read its record.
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
	// maxCellBytes is the bytes kept of a text that stands in a table.
	maxCellBytes = 300
)

// Account is stored as JSON, so a field may be added but never renamed.
type Account struct {
	Format string `json:"format,omitempty"`
	// Owed and Stages hold at most maxRows.
	Owed       []Owed  `json:"owed,omitempty"`
	Stages     []Stage `json:"stages,omitempty"`
	OwedCount  int     `json:"owed_count,omitempty"`
	StageCount int     `json:"stage_count,omitempty"`
	// Excerpts maps a gap's id to the lines around its places.
	Excerpts map[string][]Line `json:"excerpts,omitempty"`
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

	Report *Report `json:"report,omitempty"`
}

// Of returns a pass's account, encoded for the store.
func Of(result *critic.Result) []byte {
	ledger, record := result.Ledger, result.Record
	account := Account{
		Format: record.Format, OwedCount: len(result.Settled), StageCount: len(record.Stages),
		Owed: owedOf(result), Excerpts: excerpts(record, result.Verdict.Gaps[:min(len(result.Verdict.Gaps), maxRows)]),
	}
	cited, fileRoom := citing(account.Owed), maxRows
	eachLine(record, func(line Line) {
		for _, row := range cited[line.At] {
			row.link(line)
		}
		if s := len(account.Stages); line.Label == labelStage && s < maxRows {
			stage := &record.Stages[s]
			account.Stages = append(account.Stages, Stage{
				Name: critic.Clip(stage.Name, maxCellBytes), Key: critic.Clip(stage.Key, maxCellBytes), By: critic.Clip(stage.By, maxCellBytes),
				Status: stage.Status, Note: critic.Clip(cmp.Or(stage.Reason, stage.Summary.Value), maxCellBytes),
				Replaced: !ledger.Current(s), Line: line.Index,
				Read: len(stage.Read), Wrote: len(stage.Wrote) + len(stage.Artifacts), Ran: len(stage.Ran), Events: len(stage.Events),
			})
			if stage.Report != nil {
				report := reportOf(stage.Report, fileRoom)
				account.Stages[s].Report, fileRoom = report, fileRoom-len(report.Files)
			}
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
