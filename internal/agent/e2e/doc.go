// Package e2e holds opt-in tests that run the built binary under other makers'
// programs: Claude Code, Codex, Gemini CLI and the official TypeScript MCP client.
//
// Install them in a folder of their own, and name it:
//
//	npm install --prefix /tmp/hosts @anthropic-ai/claude-code @openai/codex @google/gemini-cli @modelcontextprotocol/sdk
//	LACUNA_TEST_HOSTS=/tmp/hosts go test ./internal/agent/e2e
//
// The tests need Linux and root. They run in a network namespace that has only
// loopback, and each program gets an empty environment and a home of its own.
package e2e
