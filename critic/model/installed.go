package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/lacuna-critic/lacuna/prompts"
)

// codingAgent says how to make an installed agent answer one question: with no
// tools, hooks or MCP servers, and with no session left behind.
type codingAgent struct {
	program string
	// prepare sets the run's arguments and variables, and writes the files that they name.
	prepare func(context.Context, *agentRun) error
	// read returns the agent's answer, or else its own words for what went wrong.
	read func(stdout, stderr []byte) (answer reply, fault string)
}

// codingAgents are the values of Config.Name that ask an installed agent.
var codingAgents = map[string]codingAgent{
	"claude-code": {"claude", prepareClaude, readClaude},
	"codex":       {"codex", prepareCodex, readCodex},
	"gemini-cli":  {"gemini", prepareGemini, readGemini},
}

// AgentProgram returns the program that a model's name asks, or "" if it names a model behind an endpoint.
func AgentProgram(name string) string {
	name, _, _ = strings.Cut(name, ":")
	return codingAgents[strings.ToLower(name)].program
}

// installedAgent is the model that the user's own coding agent is signed in to.
type installedAgent struct {
	codingAgent
	config Config
	// model is the agent's name for one of its models, or empty for the user's default.
	model string
}

func newInstalledAgent(config Config) *installedAgent {
	name, model, _ := strings.Cut(config.Name, ":")
	return &installedAgent{codingAgents[strings.ToLower(name)], config, model}
}

// agentRun is one start of an agent, in a folder of its own that is then removed.
type agentRun struct {
	*installedAgent
	dir       string
	args, env []string
}

// promptFile holds the system prompt in a run's folder.
const promptFile = "prompt.md"

func (r *agentRun) path(name string) string { return filepath.Join(r.dir, name) }

// option adds a flag unless its value is empty.
func (r *agentRun) option(flag, value string) {
	if value != "" {
		r.args = append(r.args, flag+"="+value)
	}
}

func (r *agentRun) execute(ctx context.Context, stdin string, args ...string) (stdout, stderr []byte, err error) {
	cmd := exec.CommandContext(ctx, r.program, args...)
	cmd.Dir, cmd.Stdin = r.dir, strings.NewReader(stdin)
	// An administrator's hooks cannot be switched off, and may include Lacuna's.
	// Agents also write error reports, prompt included, to the temporary folder.
	cmd.Env = append(append(cmd.Environ(), "LACUNA_HOOK=off", "TMPDIR="+r.dir), r.env...)
	// The program may be a launcher, which passes this signal on to the agent.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 2*time.Second
	var log bytes.Buffer
	cmd.Stderr = &log
	stdout, err = cmd.Output()
	return stdout, log.Bytes(), err
}

// Agents take "@path" in a prompt as an order to attach that file, even with no
// tools. They are sent a sign that looks the same, which is turned back in the answer.
const atSign, inertAtSign = "@", "＠"

func (a *installedAgent) send(ctx context.Context, request Request, _ int) (reply, error) {
	if _, err := exec.LookPath(a.program); err != nil {
		return reply{}, permanent(fmt.Errorf("the model %s needs the program `%s`, which is not on PATH", a.config.Name, a.program))
	}
	tooSlow := fmt.Errorf("no answer in time; LACUNA_MODEL_TIMEOUT is %s", a.config.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, a.config.Timeout, tooSlow)
	defer cancel()
	// A process that is told to end first stops the agent and removes its folder.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	answer, err := a.run(ctx, strings.ReplaceAll(request.User, atSign, inertAtSign))
	if err != nil {
		// The agent has made its own retries, so this pass makes no more. A later pass may.
		return reply{}, backoff.Permanent(fmt.Errorf("`%s`: %w", a.program, cmp.Or(context.Cause(ctx), err)))
	}
	answer.answered, answer.content = true, strings.ReplaceAll(answer.content, inertAtSign, atSign)
	return answer, nil
}

func (a *installedAgent) run(ctx context.Context, user string) (reply, error) {
	dir, err := os.MkdirTemp("", "lacuna-model-")
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	run := &agentRun{installedAgent: a, dir: dir}
	if err := os.WriteFile(run.path(promptFile), []byte(prompts.Critic), 0o600); err != nil {
		return reply{}, err
	}
	if err := a.prepare(ctx, run); err != nil {
		return reply{}, err
	}
	stdout, stderr, err := run.execute(ctx, user, run.args...)
	answer, fault := a.read(stdout, stderr)
	if err != nil || fault != "" {
		return reply{}, agentFault(cmp.Or(fault, lastLine(stderr), fmt.Sprint(err)))
	}
	return answer, nil
}

func agentFault(words string) error {
	return errors.New(quoteRedacted(words) + "; check that it is signed in and up to date")
}

func lastLine(output []byte) string {
	output = bytes.TrimSpace(output)
	return string(output[bytes.LastIndexByte(output, '\n')+1:])
}
