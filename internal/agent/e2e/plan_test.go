//go:build linux

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
)

const (
	skippedItem = "Add an entry to CHANGELOG.md"
	unmetAction = "Add the entry to CHANGELOG.md"
	plan        = "Here is the plan.\n1. Write sum.js\n2. " + skippedItem + "\nCarry it out."
)

// skipsAnItem is an agent that stops early, and does the rest when it is sent back.
var skipsAnItem = []step{edit, {say: "The plan is done."}, {run: "echo '- Add sum.' >> CHANGELOG.md"}, {say: "That was the last item."}}

func findsTheItem(string) model.Answer {
	return model.Answer{Gaps: []model.Proposal{{
		Quote: skippedItem, Category: critic.RequestNotDone, Action: unmetAction, Evidence: "nothing after L1 edits it",
		Expects: model.Expects{Kind: critic.KindWrite, Targets: []string{"CHANGELOG.md"}},
	}}}
}

// seesItDone cites the call that wrote the entry. The request is JSON, so its lines end in \n.
func seesItDone(request string) model.Answer {
	answer := model.Answer{Gaps: []model.Proposal{}}
	for line := range strings.SplitSeq(request, `\n`) {
		if label, _, _ := strings.Cut(line, " "); strings.Contains(line, "Add sum.") {
			answer.Known = []model.Judgement{{Gap: "G1", State: model.Done, By: label}}
		}
	}
	return answer
}

// Lacuna has no key or model variable here: the host itself is the model.
func TestAnAgentIsSentBackForASkippedItemOfItsPlan(t *testing.T) {
	for name := range realHosts {
		t.Run(name, func(t *testing.T) {
			m := newHostedMachine(t, name)
			// On GitHub Actions, Gemini CLI keeps most variables from its hooks: this one, and its own sign-in.
			m.env = append(m.env, "LACUNA_DATA="+m.home+"/data")
			if name == "gemini-cli" {
				m.env = append(m.env, "GITHUB_SHA=1a2b3c")
			}
			m.run("lacuna", "install", name, "--model", name)
			m.model.critic.play(step{judges: findsTheItem}, step{judges: seesItDone})
			heard := m.session(plan, skipsAnItem...)
			m.expect(heard[2], feedback, true)
			m.expect(heard[2], "1. "+unmetAction, true)

			if asked := m.model.critic.play(); len(asked) != 2 {
				t.Errorf("the critic was asked %d times in two stops", len(asked))
			}
			scan := gjson.Parse(m.run("lacuna", "scan", "--json"))
			if scan.Get("[sessions.#,gaps.#,totals.kept,skimmed]").Raw != "[1,0,1,0]" {
				t.Errorf("want one session that the model has read, with the item kept: %s", scan)
			}
		})
	}
}

// With --print alone Claude Code waits for a background hook. With streamed input, as at a terminal, it does not.
func TestClaudeCodeGoesOnWhileTheModelReadsAndIsWoken(t *testing.T) {
	m := newHostedMachine(t, "claude-code")
	m.run("lacuna", "install", "claude-code", "--model", "claude-code")
	answer := make(chan struct{})
	m.model.critic.play(step{judges: findsTheItem, after: answer}, step{judges: seesItDone})
	m.model.agent.play(skipsAnItem...)

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	claude := m.command(ctx, slices.Concat(m.host, []string{"--input-format", "stream-json", "--output-format", "stream-json", "--verbose"})...)
	in, _ := claude.StdinPipe()
	out, _ := claude.StdoutPipe()
	if err := claude.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = in.Close(), claude.Wait() }()
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, 1<<20)
	nextResult := func() string {
		for lines.Scan() {
			if line := gjson.Parse(lines.Text()); line.Get("type").Str == "result" {
				return line.Get("result").Str
			}
		}
		return ""
	}

	fmt.Fprintln(in, encode(object{"type": "user", "message": object{"role": "user", "content": plan}}))
	// The turn ends although the critic has not answered.
	m.expect(nextResult(), "The plan is done.", true)
	close(answer)
	m.expect(nextResult(), "That was the last item.", true)
	heard := m.model.agent.play()
	m.expect(heard[len(heard)-1], "1. "+unmetAction, true)
}
