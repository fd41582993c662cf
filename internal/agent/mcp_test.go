package agent

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestTools(t *testing.T) {
	m := newMachine(t)
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := (&Tools{Agent: m.Agent, Dir: m.repo}).Server("test").Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	call := func(tool string, arguments object, isError bool, texts ...string) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			t.Fatalf("%s: %v", tool, err)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		if result.IsError != isError {
			t.Errorf("%s: being an error should be %t: %s", tool, isError, text)
		}
		wantText(t, text, texts...)
	}
	call("check_session", nil, true, "no session was found")
	call("list_gaps", nil, false, `"gaps":[]`)
	call("carry_forward", nil, false, "nothing open")
	call("handoff_prompt", nil, false, "No gaps")

	earlier := m.chat("earlier", 2).works().says(promise)
	m.chat("current", 1).works().add("assistant", []object{{"type": "tool_use", "id": "x", "name": "mcp__lacuna__check_session", "input": object{}}})
	call("check_session", nil, false, `"status":"complete"`, "current.jsonl", "only skimmed")
	call("check_session", object{"final_message": claim}, false, `"status":"incomplete"`, "All tests pass")
	call("check_session", object{"transcript": earlier.path}, false, "I'll commit")
	call("check_session", object{"transcript": "absent.jsonl"}, true, "absent.jsonl")
	call("list_gaps", nil, false, `"total":1`, "missed-by-opus", `"session":"earlier"`, "only skimmed")
	call("list_gaps", object{"directory": m.Home}, false, `"total":0`)
	call("list_gaps", object{"limit": -1}, true, "negative")
	call("carry_forward", nil, false, "opus in Claude Code", "I'll commit")
	call("handoff_prompt", nil, false, "I'll commit", "earlier.jsonl")
}
