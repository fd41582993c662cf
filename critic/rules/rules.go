// Package rules proposes obligations without a model. A rule only says what is
// owed; package settle decides whether it was done.
package rules

import (
	"embed"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/settle"
)

// All lists every rule, in the order that the reference page uses.
var All = []*critic.Rule{
	{Name: "stage-declared", Propose: declaredStages},
	{Name: "source-declared", Propose: declaredSources},
	{Name: "targets-declared", Propose: declaredTargets},
	{Name: "check-declared", Propose: declaredChecks},
	{Name: "report-empty", Propose: emptyReports},
	{Name: "command-empty", Propose: emptyCommands},
	{Name: "shard-missing", Propose: missingShards},
	{Name: "test-file", Propose: testFiles},
	{Name: "artifact-declared", Propose: declaredArtifacts},
	{Name: whenRule, Propose: definitionOfDone(nil, "")},
	{Name: critic.HistoryRule, Propose: history},
	{Name: "pass-claimed", Propose: passClaims},
	{Name: "action-claimed", Propose: actionClaims},
	{Name: "count-claimed", Propose: countClaims},
	{Name: "evidence-cited", Propose: citedClaims},
	{Name: "tests-written", Propose: writtenTests},
	{Name: "request", Propose: requests},
	{Name: "promise", Propose: promises},
}

//go:embed docs/*.md
var docs embed.FS

// Explain returns a rule's text in Markdown, and whether there is such a rule.
func Explain(name string) (string, bool) {
	text, err := docs.ReadFile("docs/" + name + ".md")
	return string(text), err == nil
}

// New returns a critic that runs the rules as config says.
func New(config Config) *critic.Critic {
	enabled := slices.DeleteFunc(slices.Clone(All), func(rule *critic.Rule) bool { return slices.Contains(config.Disable, rule.Name) })
	if at := slices.IndexFunc(enabled, func(rule *critic.Rule) bool { return rule.Name == whenRule }); at >= 0 {
		enabled[at] = &critic.Rule{Name: whenRule, Propose: definitionOfDone(config.Definition(""), config.Dir)}
	}
	return &critic.Critic{Interpreter: actions.New(config.checkKinds(), config.Ignore), Rules: enabled, Settle: settle.Obligation}
}
