package model

import (
	"cmp"
	"context"

	"github.com/tidwall/gjson"
)

func prepareClaude(_ context.Context, run *agentRun) error {
	run.args = []string{
		"--print", "--output-format", "json", "--system-prompt-file", run.path(promptFile),
		// Safe mode turns off hooks, plugins, skills and CLAUDE.md. Unlike --bare, it keeps the sign-in.
		"--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
		// A model that calls a tool is told that there is none, and has one more turn to answer.
		"--max-turns", "2",
	}
	run.option("--model", run.model)
	run.option("--effort", run.config.Reasoning)
	run.env = []string{"CLAUDE_CODE_TMPDIR=" + run.dir}
	return nil
}

func readClaude(stdout, _ []byte) (reply, string) {
	result := gjson.ParseBytes(stdout)
	if result.IsArray() {
		// With the user's verbose setting, every message is printed.
		result = result.Get(`#(type=="result")`)
	}
	if result.Get("is_error").Bool() {
		return reply{}, cmp.Or(result.Get("result").Str, result.Get("errors.0").Str, result.Get("subtype").Str)
	}
	tokens := func(name string) int { return int(result.Get("usage." + name).Int()) }
	return reply{
		content:          result.Get("result").Str,
		promptTokens:     tokens("input_tokens") + tokens("cache_creation_input_tokens") + tokens("cache_read_input_tokens"),
		cachedTokens:     tokens("cache_read_input_tokens"),
		completionTokens: tokens("output_tokens"),
	}, ""
}
