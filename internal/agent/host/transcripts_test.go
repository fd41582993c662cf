package host

import (
	"maps"
	"path/filepath"
	"testing"
)

func TestTranscriptsAreFoundWithTheirFolders(t *testing.T) {
	home := filepath.Join(scratch(t, Claude).Home, "a [b]")
	project := filepath.Join(home, "my-app.v2")
	put(t, filepath.Join(project, "README"), "x")
	put(t, filepath.Join(home, "my", "README"), "x")
	cursor := ".cursor/projects/" + slug(project) + "/agent-transcripts/c/c.jsonl"
	for name, content := range map[string]string{
		".claude/projects/p/s.jsonl":                       `{"type":"summary"}` + "\n" + `{"message":{"content":[{"input":{"cwd":"/no"}}]},"cwd":"/claude"}`,
		".claude/projects/p/empty.jsonl":                   "",
		".claude/projects/p/agent-1.jsonl":                 "{}",
		".claude/projects/p/s/subagents/agent-2.jsonl":     "{}",
		".codex/sessions/2027/01/01/rollout-a.jsonl":       `{"payload":{"cwd":"/codex","source":"cli"}}`,
		".codex/sessions/2027/01/01/rollout-child.jsonl":   `{"payload":{"cwd":"/codex","source":{"subagent":{}}}}`,
		".codex/archived_sessions/rollout-old.jsonl.zst":   "compressed",
		".codex/sessions/2027/01/01/rollout-a.jsonl.lock1": "x",
		".gemini/tmp/g/chats/session-1.jsonl":              "{}",
		".gemini/tmp/g/.project_root":                      "/gemini\n",
		".copilot/session-state/x/events.jsonl":            `{"data":{"context":{"cwd":"/copilot"}}}`,
		cursor:                                             "{}",
	} {
		put(t, filepath.Join(home, name), content)
	}
	got := map[string]Origin{}
	for _, transcript := range Transcripts(home) {
		got[transcript.Host.Name+" "+filepath.Base(transcript.Path)] = transcript.Origin()
		if !transcript.Host.Keeps(home, transcript.Path) {
			t.Errorf("%s does not keep %s", transcript.Host.Name, transcript.Path)
		}
	}
	want := map[string]Origin{
		"claude-code s.jsonl": {Dir: "/claude"}, "codex rollout-a.jsonl": {Dir: "/codex"},
		"codex rollout-child.jsonl": {Dir: "/codex", Subagent: true}, "codex rollout-old.jsonl.zst": {},
		"gemini-cli session-1.jsonl": {Dir: "/gemini"}, "copilot-cli events.jsonl": {Dir: "/copilot"}, "cursor c.jsonl": {Dir: project},
	}
	if !maps.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
