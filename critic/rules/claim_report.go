package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

var (
	changeLeads = prose.NewSet("changed changes created added modified updated applied touched")
	checkLeads  = prose.NewSet("verification validation verified validated checks ran tested")
	// testLeads may also head instructions, so only a bare list of commands after them is a report.
	testLeads = prose.NewSet("tests testing")
	// contentLeads introduce what a commit or pull request holds, whoever wrote it.
	contentLeads = prose.NewSet("commit commits committed pr includes including diff")
	reportVerbs  = prose.NewSet("shows showed reported returned found listed confirms confirmed printed completed ran")
)

// reportedWork reads the parts of a closing report that have no verb of the
// agent's: a list of changed files, a list of checks, and "X now does Y".
func reportedWork(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	for _, t := range turnsOf(l) {
		m := t.closing
		if m == nil || t.serves || t.ghostwrites {
			continue
		}
		owe := func(sentence *prose.Sentence, since int, deeds ...critic.Expects) {
			for _, deed := range deeds {
				o := m.owe(t, sentence, critic.ClaimWithoutEvidence, deed)
				if o.Since, o.Basis = since, "reported at "+m.at.String(); deed.Vague() {
					o.Action = "Do what was reported, or retract it: " + o.Quote
				}
				owed = append(owed, o)
			}
		}
		edited := t.did(l, m.seq, critic.KindWrite)
		for i, sentence := range m.Sentences {
			tokens, changed := sentence.Tokens, m.changedThing(sentence)
			first := max(0, slices.IndexFunc(tokens, func(t prose.Token) bool { return t.Text != "✓" }))
			switch lead := sentence.Lead; {
			case sentence.Row || isDrafted(sentence) || disclaimers.In(tokens) && !reportVerbs.In(tokens):
			case edited && lead != nil && changeLeads.In(lead.Tokens) && !contentLeads.In(lead.Tokens) && fileName(tokens[first]) != "" && !critic.IsURL(tokens[first].Raw()):
				owe(sentence, 0, critic.Expects{Kind: critic.KindWrite, Targets: []string{fileName(tokens[first])}})
			case edited && lead != nil && (isCheckLead(lead) || len(lead.Tokens) <= 2 && testLeads.Holds(lead.Tokens[0]) && len(tokens) <= 4):
				owe(sentence, t.since, commandsIn(l, tokens[first:first+1])...)
			case len(tokens) > 1 && tokens[0].Code && reportVerbs.Holds(tokens[1]) && strings.HasPrefix(tokens[0].Raw(), "git "):
				owe(sentence, 0, commandsIn(l, tokens[:1])...)
			case m.opens(sentence) && pullRequestIn(tokens) != "" && (hasWord(tokens, "open", "opened", "created", "up", "ready") || hasWord(tokens, "here") && len(tokens) <= 7 || edited && len(tokens) == 3 && tokens[0].Text == "pr"):
				owe(sentence, 0, critic.Expects{Kind: critic.KindPullRequest, Targets: []string{pullRequestIn(tokens)}})
			case edited && m.opens(sentence) && len(tokens) <= 5 && hasWord(tokens[:1], "fixed", "done") && hashIn(sentence) != "":
				owe(sentence, 0, critic.Expects{Kind: critic.KindCommit, Targets: []string{hashIn(sentence)}})
			case edited && labelledCheck(tokens) != nil:
				owe(sentence, t.since, commandsIn(l, labelledCheck(tokens))...)
			case len(changed) > 0 && fileOf(changed) != "" && t.works(l):
				owe(sentence, 0, critic.Expects{Kind: critic.KindWrite, Targets: []string{fileOf(changed)}})
			case !t.asksQuestion() && (i == 1 && isBareDone(m.Sentences[0]) && hasWord(tokens, "now") || m.reportsChange(sentence) && t.works(l)):
				owe(sentence, t.since, critic.Expects{Kind: critic.KindChange})
			case m.opens(sentence) && saysUnderway(sentence):
				owe(sentence, 0, critic.Expects{Kind: critic.KindJob, Live: t.next == nil, Count: countBefore(tokens[:min(len(tokens), 5)], critic.KindDelegate)})
			}
		}
		for _, block := range m.Blocks {
			if edited && block.Lead != nil && isCheckLead(block.Lead) && block.Lead.Introduces() {
				for line := range strings.Lines(block.Code) {
					command := strings.TrimSpace(strings.TrimPrefix(line, "$ "))
					if program, _, _ := strings.Cut(command, " "); actions.IsProgram(program) {
						owe(&prose.Sentence{Text: command}, t.since, commandDeeds(l, command)...)
					}
				}
			}
		}
	}
	return owed
}

func isCheckLead(lead *prose.Sentence) bool {
	return len(lead.Tokens) <= 8 && checkLeads.In(lead.Tokens) && !foreignLeads.In(lead.Tokens) && !hasWord(lead.Tokens, "to", "not", "how")
}

// labelledCheck returns the command of "Tests run: `make test`".
func labelledCheck(tokens []prose.Token) []prose.Token {
	colon := slices.IndexFunc(tokens[:min(len(tokens), 3)], func(t prose.Token) bool { return t.Text == ":" })
	if colon < 1 || colon+1 == len(tokens) || !checkLeads.Holds(tokens[0]) && !testLeads.Holds(tokens[0]) {
		return nil
	}
	return tokens[colon+1 : colon+2]
}

// pullRequestIn returns the first link to a pull request.
func pullRequestIn(tokens []prose.Token) string {
	for _, token := range tokens {
		if critic.IsURL(token.Raw()) && (strings.Contains(token.Raw(), "/pull/") || strings.Contains(token.Raw(), "/merge_requests/")) && !strings.Contains(token.Raw(), "/new") {
			return token.Raw()
		}
	}
	return ""
}

func isBareDone(sentence *prose.Sentence) bool {
	return len(sentence.Tokens) <= 2 && hasWord(sentence.Tokens, "done", "fixed", "updated", "passing")
}

// saysUnderway matches "the benchmark is running". A CI run or a server is not the agent's own job.
func saysUnderway(sentence *prose.Sentence) bool {
	tokens := sentence.Tokens
	at := slices.IndexFunc(tokens, func(t prose.Token) bool { return t.Text == "running" || t.Text == "re-running" || t.Text == "underway" })
	return at > 1 && hasWord(tokens[at-1:at], "is", "are") && !hasWord(tokens[:at], "not", "no", "ci", "checks", "server", "app", "you", "if", "while", "workflow", "pipeline", "deploy")
}
