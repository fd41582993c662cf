package host

import (
	"os"
	"slices"
	"strings"
)

// neededVariables are those that Lacuna reads inside a host, or that the host reads
// when it is the model. Codex keeps them from an MCP server. Gemini CLI keeps them from
// a hook on GitHub Actions. Each passes on the ones that its settings name.
var neededVariables = strings.Fields(`
	LACUNA_DATA LACUNA_HOOK LACUNA_CARRY_DAYS LACUNA_SHARE LACUNA_URL LACUNA_TOKEN LACUNA_TOKEN_FILE LACUNA_USER
	LACUNA_MODEL LACUNA_MODEL_URL LACUNA_MODEL_KEY LACUNA_MODEL_KEY_FILE LACUNA_MODEL_CONTEXT LACUNA_MODEL_OUTPUT
	LACUNA_MODEL_BUDGET LACUNA_MODEL_REASONING LACUNA_MODEL_TEMPERATURE LACUNA_MODEL_CONCURRENCY LACUNA_MODEL_TIMEOUT
	XDG_DATA_HOME CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME OPENAI_API_KEY OPENAI_BASE_URL`)

var geminiSignInVariables = strings.Fields(`
	GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL GOOGLE_GENAI_USE_VERTEXAI GOOGLE_GENAI_USE_GCA
	GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION GOOGLE_CLOUD_ACCESS_TOKEN GOOGLE_APPLICATION_CREDENTIALS`)

// passedVariable holds the others for a hook of Gemini CLI, one NAME=value to a line. They
// cannot go under their own names, because Gemini CLI gives one that is not set the text "$NAME".
const passedVariable = "LACUNA_PASSED"

func geminiHookVariables() map[string]string {
	var lines strings.Builder
	for _, name := range slices.Concat(neededVariables, geminiSignInVariables) {
		lines.WriteString(name + "=$" + name + "\n")
	}
	return map[string]string{passedVariable: lines.String()}
}

// RestoreVariables sets the variables that the host kept from this process, and passed on as Install asked.
func RestoreVariables() {
	for line := range strings.Lines(os.Getenv(passedVariable)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		if value != "$"+name && os.Getenv(name) == "" {
			_ = os.Setenv(name, value)
		}
	}
}
