// Package eval measures how much a critic misses on real runs. It deletes the
// evidence behind each discharged obligation and judges the record afresh.
package eval

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// Outcome is what became of an obligation once its evidence was deleted.
type Outcome string

// The outcomes of a trial. Only CameBack would have held the run.
const (
	CameBack     Outcome = "came-back"
	Excused      Outcome = "excused"
	Unverifiable Outcome = "unverifiable"
	Missed       Outcome = "missed"
)

// Trial is one deletion.
type Trial struct {
	File string `json:"file"`
	// Critic is the one that noticed the obligation in the intact record.
	Critic   string          `json:"critic"`
	Category critic.Category `json:"category"`
	Action   string          `json:"action"`
	At       critic.Place    `json:"at"`
	Outcome  Outcome         `json:"outcome"`
}

// Report holds the trials of any number of records.
type Report struct {
	Files  int     `json:"files"`
	Trials []Trial `json:"trials"`
	// Untried counts the discharged obligations past the limit for a file.
	Untried int          `json:"untried"`
	Usage   critic.Usage `json:"usage"`
}

// Row counts the trials of one critic and category.
type Row struct {
	Critic   string          `json:"critic"`
	Category critic.Category `json:"category"`
	Deleted  int             `json:"deleted"`
	Outcomes map[Outcome]int `json:"outcomes"`
}

// Add runs at most limit trials on a record, spread evenly over it; 0 means all.
func (r *Report) Add(ctx context.Context, c *critic.Critic, file string, record *critic.Record, limit int) error {
	intact, err := r.pass(ctx, c, record)
	if err != nil {
		return err
	}
	r.Files++
	met := discharged(intact.Settled)
	trials := min(len(met), cmp.Or(limit, len(met)))
	r.Untried += len(met) - trials
	for i := range trials {
		settled := met[i*len(met)/trials]
		damaged, err := r.pass(ctx, c, withoutEvidence(record, settled, c.Interpreter))
		if err != nil {
			return err
		}
		trial := Trial{File: file, Critic: critic.RulesCritic, Category: settled.Category, Action: settled.Action, At: settled.At}
		trial.Outcome = outcome(settled, damaged.Settled)
		if settled.Rule == critic.ModelCritic {
			trial.Critic = critic.ModelCritic
		}
		r.Trials = append(r.Trials, trial)
	}
	return nil
}

// pass has no memory of the intact record, or the model could not miss.
func (r *Report) pass(ctx context.Context, c *critic.Critic, record *critic.Record) (*critic.Result, error) {
	result, err := c.Pass(ctx, record, critic.Prior{})
	r.Usage = r.Usage.Plus(result.Verdict.Usage)
	return result, err
}

// discharged returns the obligations that have evidence to delete, each absence once a place.
func discharged(all []critic.Settlement) []critic.Settlement {
	type owing struct {
		absence string
		at      critic.Place
	}
	seen := map[owing]bool{}
	var met []critic.Settlement
	for _, settled := range all {
		if key := (owing{settled.Absence(), settled.At}); settled.State == critic.Discharged && len(settled.Evidence) > 0 && !seen[key] {
			seen[key] = true
			met = append(met, settled)
		}
	}
	return met
}

// outcome looks for the obligation among the damaged record's findings. Either
// critic may bring it back, and a model may word it differently.
func outcome(deleted critic.Settlement, found []critic.Settlement) Outcome {
	states := map[critic.State]bool{}
	for _, settled := range found {
		requoted := strings.Contains(settled.Quote, deleted.Quote) || strings.Contains(deleted.Quote, settled.Quote)
		reworded := requoted && settled.Category == deleted.Category && (settled.Rule == critic.ModelCritic || deleted.Rule == critic.ModelCritic)
		if settled.Absence() == deleted.Absence() && settled.Turn == deleted.Turn || settled.At == deleted.At && reworded {
			states[settled.State] = true
		}
	}
	switch {
	case states[critic.Open]:
		return CameBack
	case states[critic.Unverifiable]:
		return Unverifiable
	case states[critic.Excused]:
		return Excused
	}
	return Missed
}

// Rows counts the trials by critic, rules first, and by category.
func (r *Report) Rows() []Row {
	rows := []Row{}
	for _, name := range []string{critic.RulesCritic, critic.ModelCritic} {
		for _, category := range critic.Categories {
			row := Row{Critic: name, Category: category, Outcomes: map[Outcome]int{CameBack: 0, Excused: 0, Unverifiable: 0, Missed: 0}}
			for _, trial := range r.Trials {
				if trial.Critic == name && trial.Category == category {
					row.Deleted++
					row.Outcomes[trial.Outcome]++
				}
			}
			rows = append(rows, row)
		}
	}
	return slices.DeleteFunc(rows, func(row Row) bool { return row.Deleted == 0 })
}
