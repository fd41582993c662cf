package model

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Codex has no one switch for its tools. The user's config.toml is still read,
// since it says which provider to send to, and these settings outrank it.
var (
	codexSettings = []string{
		`approval_policy="never"`, `web_search="disabled"`, "notify=[]", "agents.enabled=false", "project_doc_max_bytes=0",
		"skills.include_instructions=false", "skills.bundled.enabled=false", "tools.experimental_request_user_input.enabled=false",
	}
	codexFeaturesOff = []string{
		"hooks", "plugins", "apps", "memories", "goals", "shell_tool", "shell_snapshot", "code_mode_host",
		"multi_agent_v2", "view_image", "image_generation", "sleep_tool", "tool_suggest",
	}
)

func prepareCodex(ctx context.Context, run *agentRun) error {
	// With no execution environment, no tool can reach a file or a process.
	run.env = []string{"CODEX_EXEC_SERVER_URL=none"}
	var settings []string
	set := func(setting string) { settings = append(settings, "-c", setting) }
	for _, setting := range codexSettings {
		set(setting)
	}
	for _, feature := range codexFeaturesOff {
		set("features." + feature + "=false")
	}
	// MCP servers can only be switched off by name.
	listed, stderr, err := run.execute(ctx, "", slices.Concat(settings, []string{"mcp", "list", "--json"})...)
	if err != nil {
		return agentFault(cmp.Or(lastLine(stderr), err.Error()))
	}
	var servers []string
	for _, name := range gjson.GetBytes(listed, "#.name").Array() {
		servers = append(servers, name.Raw+"={enabled=false}")
	}
	set("mcp_servers={" + strings.Join(servers, ",") + "}")
	set("model_instructions_file=" + strconv.Quote(run.path(promptFile)))
	if effort := run.config.Reasoning; effort != "" {
		set("model_reasoning_effort=" + strconv.Quote(effort))
	}
	schema := run.path("schema.json")
	run.args = []string{"exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--output-schema", schema}
	run.args = append(run.args, settings...)
	run.option("--model", run.model)
	return os.WriteFile(schema, answerSchema(), 0o600)
}

func readCodex(stdout, _ []byte) (answer reply, fault string) {
	for line := range bytes.Lines(stdout) {
		event := gjson.ParseBytes(line)
		switch tokens := func(name string) int { return int(event.Get("usage." + name).Int()) }; {
		case event.Get("item.type").Str == "agent_message":
			answer.content = event.Get("item.text").Str
		case event.Get("type").Str == "turn.completed":
			answer.promptTokens, answer.cachedTokens = tokens("input_tokens"), tokens("cached_input_tokens")
			answer.completionTokens = tokens("output_tokens")
		case event.Get("type").Str == "turn.failed":
			fault = event.Get("error.message").Str
		}
	}
	return answer, fault
}
