package model

import (
	"encoding/json"
	"fmt"

	"github.com/lacuna-critic/lacuna/critic"
)

const memoryVersion = 2

// memory is what one pass hands to the next. It is stored, so a field may be
// added but never renamed or retyped.
type memory struct {
	Version int `json:"version"`
	// Spent is the run's tokens so far.
	Spent int `json:"spent,omitempty"`
	// Seen holds the version of each line that the model has answered for.
	Seen []string `json:"seen,omitempty"`
	// Owed holds every grounded gap, closed or not: a later revision may lose the evidence.
	Owed []*owed `json:"owed,omitempty"`
	// Items holds what was owed and is no gap.
	Items []item `json:"items,omitempty"`
	// Cleared holds the model's decisions on gaps that the rules read from prose, by ruleKey.
	Cleared map[string]item `json:"cleared,omitempty"`
	// Dropped stays in later verdicts, although its lines are not sent again.
	Dropped []critic.Dropped `json:"dropped,omitempty"`
}

// owed is a grounded gap, with the keys of the lines that it rests on.
type owed struct {
	Obligation critic.Obligation `json:"obligation"`
	Line       string            `json:"line"`
	// Read is the last line that the model had read when it found the gap.
	Read      string   `json:"read,omitempty"`
	Also      []string `json:"also,omitempty"`
	DoneBy    string   `json:"done_by,omitempty"`
	ExcusedBy string   `json:"excused_by,omitempty"`
}

// item is an Item with the keys of its lines in place of their labels.
type item struct {
	Line     string          `json:"line,omitempty"`
	Quote    string          `json:"quote,omitempty"`
	Category critic.Category `json:"category,omitempty"`
	State    State           `json:"state"`
	By       string          `json:"by,omitempty"`
}

func readMemory(stored []byte) (memory, error) {
	m := memory{Version: memoryVersion}
	if len(stored) == 0 {
		return m, nil
	}
	if err := json.Unmarshal(stored, &m); err != nil {
		return m, permanent(fmt.Errorf("the run's earlier findings cannot be read: %w", err))
	}
	if m.Version > memoryVersion {
		return m, fmt.Errorf("the run's earlier findings are from a newer Lacuna (version %d)", m.Version)
	}
	if m.Version == 1 {
		// Version 1 kept met obligations in Owed too. Forgetting what was seen has the model read the record and judge them again.
		m.Version, m.Seen = memoryVersion, nil
	}
	return m, nil
}
