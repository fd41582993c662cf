// Package rules proposes obligations without a model, one file a rule.
package rules

import "github.com/lacuna-critic/lacuna/critic"

// All lists every rule, in the order that the reference page uses.
var All = []*critic.Rule{stageDeclared}

// New returns a critic that runs the rules as config says.
func New(_ Config) *critic.Critic { return &critic.Critic{Rules: All} }

var stageDeclared = &critic.Rule{Name: "stage-declared", Doc: "A declared stage did not run.", Propose: func(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	for _, capability := range l.Record.Declared.Capabilities {
		owed = append(owed, critic.Obligation{
			Category: critic.CapabilityNeverRan, Severity: critic.High, Action: "Run " + capability.Name, Quote: capability.Name,
			At: capability.At, Expects: critic.Expects{Kind: critic.KindStage, Targets: []string{capability.Name}},
		})
	}
	return owed
}}
