package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/internal/agent"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// modelTerms tells the user what they agree to by choosing an installed agent as the model.
func modelTerms(name string) string {
	program := model.AgentProgram(name)
	return fmt.Sprintf(`At each stop, Lacuna runs %[1]s under your own sign-in, with no tools, and has it read what is new.
  Cost:  a few thousand tokens a stop, more after a long turn, out of that account's allowance or bill.
  Sent:  your messages, the agent's, its commands and the end of their output, with secrets redacted.
  To:    the provider that %[1]s is signed in to, and nobody else.
`, "`"+program+"`")
}

// chooseModel returns the model for a host's sessions: the flag's, an earlier choice,
// or the user's answer. It returns "" where there is nobody to ask.
func (f *installFlags) chooseModel(cmd *cobra.Command, h *host.Host, saved string) (string, error) {
	switch choice := strings.TrimSpace(f.model); {
	case strings.EqualFold(choice, agent.NoModel):
		return agent.NoModel, nil
	case model.AgentProgram(choice) != "":
		fmt.Fprint(cmd.OutOrStdout(), modelTerms(choice))
		return choice, nil
	case cmd.Flags().Changed("model"):
		return "", fmt.Errorf("--model %q: choose claude-code, codex, gemini-cli or off; set LACUNA_MODEL for any other model", choice)
	case saved != "" || f.dryRun || setting("LACUNA_MODEL") != "" || model.AgentProgram(h.Name) == "" || !canAsk(cmd):
		return saved, nil
	}
	fmt.Fprint(cmd.ErrOrStderr(), "The rules only skim prose. A model also finds skipped items of a plan, and requests in any wording.\n",
		modelTerms(h.Name))
	if confirm(cmd, "Use "+h.Title+" as the model?") {
		return h.Name, nil
	}
	return agent.NoModel, nil
}

// modelOutcome says which model will read the host's sessions, if any.
func modelOutcome(h *host.Host, choice string) string {
	if name := setting("LACUNA_MODEL"); name != "" {
		return "Where LACUNA_MODEL is set, as it is here, the model is " + name + "."
	}
	program := model.AgentProgram(choice)
	if program == "" {
		suggestion := host.Claude.Name
		if model.AgentProgram(h.Name) != "" {
			suggestion = h.Name
		}
		return fmt.Sprintf("No model is set, so prose is only skimmed. To add one, with no key: lacuna install %s --model %s", h.Name, suggestion)
	}
	outcome := fmt.Sprintf("The model is %s. `lacuna doctor` tests it, and `lacuna install %s --model off` turns it off.", choice, h.Name)
	if _, err := exec.LookPath(program); err != nil {
		outcome += "\nIt needs `" + program + "`, which is not on your PATH."
	}
	return outcome
}

// modelName returns the model for a host's sessions, or "". LACUNA_MODEL outranks the saved choice.
func modelName(saved string) string {
	if saved == agent.NoModel {
		saved = ""
	}
	return cmp.Or(setting("LACUNA_MODEL"), saved)
}

func canAsk(cmd *cobra.Command) bool {
	return isTerminalStream(cmd.InOrStdin()) && isTerminalStream(cmd.ErrOrStderr())
}

// confirm asks a question whose answer is no unless the user says yes.
func confirm(cmd *cobra.Command, question string) bool {
	fmt.Fprint(cmd.ErrOrStderr(), question, " [y/N] ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
