package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

// geminiSignIn lists the files, under a home, in which Gemini CLI may find a sign-in.
var geminiSignIn = []string{
	".env", ".gemini/.env", ".gemini/oauth_creds.json", ".gemini/google_accounts.json", ".gemini/gemini-credentials.json",
}

// prepareGemini makes the run's folder the agent's home, with links to the user's
// sign-in. Gemini CLI always saves its session, and this way that goes with the folder.
func prepareGemini(_ context.Context, run *agentRun) error {
	home, _ := os.UserHomeDir()
	home = cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home)
	settings, err := geminiSettings(filepath.Join(home, ".gemini", "settings.json"))
	if err != nil {
		return err
	}
	if err := os.Mkdir(run.path(".gemini"), 0o700); err != nil {
		return err
	}
	for _, name := range geminiSignIn {
		if _, missing := os.Stat(filepath.Join(home, name)); missing == nil {
			err = errors.Join(err, os.Symlink(filepath.Join(home, name), run.path(name)))
		} else if name == ".env" {
			// Without one, it would take a .env from the temporary folder, which anyone can write.
			err = errors.Join(err, os.WriteFile(run.path(name), nil, 0o600))
		}
	}
	run.env = []string{
		"GEMINI_CLI_HOME=" + run.dir, "GEMINI_SYSTEM_MD=" + run.path(promptFile), "GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_SANDBOX=false",
	}
	// The machine's own settings may still name MCP servers, so only one that does not exist is allowed.
	run.args = []string{"--output-format", "json", "--allowed-mcp-server-names", "none", "--prompt", "Answer with the JSON object only."}
	run.option("--model", run.model)
	return errors.Join(err, os.WriteFile(run.path(".gemini/settings.json"), settings, 0o600))
}

// geminiSettings keeps the user's sign-in method, model and privacy choices, and turns the rest off.
func geminiSettings(path string) ([]byte, error) {
	own, err := os.ReadFile(path)
	if err == nil {
		own, err = hujson.Standardize(bytes.TrimPrefix(own, []byte("\ufeff")))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	type object = map[string]any
	kept := func(path string) object {
		values := object{}
		for name, value := range gjson.GetBytes(own, path).Map() {
			values[name] = value.Value()
		}
		return values
	}
	model := kept("model")
	// A model that calls a tool is told that there is none, and has one more turn to answer.
	model["maxSessionTurns"] = 2
	return json.Marshal(object{
		"security": object{"auth": kept("security.auth")}, "privacy": kept("privacy"), "modelConfigs": kept("modelConfigs"), "model": model,
		"tools": object{"core": []string{}}, "hooksConfig": object{"enabled": false}, "skills": object{"enabled": false},
		"experimental": object{"enableAgents": false}, "context": object{"includeDirectoryTree": false},
		"general": object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
	})
}

func readGemini(stdout, stderr []byte) (answer reply, fault string) {
	result := gjson.ParseBytes(stdout)
	if !result.Get("response").Exists() {
		// The error is an indented object at the end of a log.
		_, report, _ := bytes.Cut(stderr, []byte("\n  \"error\": "))
		return reply{}, cmp.Or(result.Get("error.message").Str, gjson.GetBytes(report, "message").Str)
	}
	answer.content = result.Get("response").Str
	for _, model := range result.Get("stats.models").Map() {
		tokens := func(name string) int { return int(model.Get("tokens." + name).Int()) }
		answer.promptTokens += tokens("prompt")
		answer.cachedTokens += tokens("cached")
		answer.completionTokens += tokens("candidates") + tokens("thoughts")
	}
	return answer, ""
}
