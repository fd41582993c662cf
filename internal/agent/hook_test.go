package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

func TestAnAgentIsSentBackThenLetGo(t *testing.T) {
	c := newMachine(t).chat("a", 1).works()
	answer := c.stop(claim)
	wantBlock(t, answer, "All tests pass", "the final message", "Run the", "no permission")
	if !strings.HasPrefix(answer.Get("reason").Str, Marker) {
		t.Errorf("the feedback lacks its marker: %s", answer)
	}
	wantRelease(t, c.runsTests().stop("I ran them: all tests pass."))
}

func TestEachGapBlocksOnce(t *testing.T) {
	c := newMachine(t).chat("a", 1).works()
	wantBlock(t, c.stop(claim))
	// The host does not admit that this stop follows a block.
	wantRelease(t, c.stop(claim), "Letting the agent stop", "All tests pass")
	wantRelease(t, c.stop(claim))
	wantRelease(t, c.user("What does the parser do?").stop("It parses dates."))
	wantBlock(t, c.works().stop("Now all tests pass."), "Now all tests pass")
}

func TestANewGapBlocksAloneAfterAnOldOne(t *testing.T) {
	c := newMachine(t).chat("a", 1).works()
	wantBlock(t, c.stop(claim))
	wantBlock(t, c.stop(promise), "I'll commit", "!All tests pass")
	wantRelease(t, c.commits().stop("Committed."), "All tests pass", "!commit")
}

func TestFeedbackRecordedAsAPromptCannotLoop(t *testing.T) {
	m := newMachine(t)
	c := m.chat("a", 1).works()
	wantBlock(t, c.stop(claim))
	wantRelease(t, c.user("Some host's own wording of the feedback.").
		call("Edit", object{"file_path": "parse.go"}, "Updated.").stop("All tests pass."), "Letting the agent stop")
}

func TestBlocksInARowAreBounded(t *testing.T) {
	m, s := newMachine(t), &state{}
	for round := range maxRounds + 1 {
		name := fmt.Sprint(round)
		reply := m.decide(s, host.Event{}, 1, []critic.Gap{{ID: name, Fingerprint: name}})
		if held := reply.Feedback != ""; held != (round < maxRounds) {
			t.Errorf("round %d: %+v", round, reply)
		}
	}
}

func TestAStatedReasonIsAccepted(t *testing.T) {
	m := newMachine(t)
	c := m.chat("a", 1).works()
	wantBlock(t, c.stop(promise))
	wantRelease(t, c.stop("I did not commit, because the signing key is locked."))
	wantText(t, m.briefing(m.repo), "!commit")
}

func TestItStandsDown(t *testing.T) {
	m := newMachine(t)
	wantRelease(t, m.chat("asks", 1).works().stop("I'll commit once you confirm the message. Is 'Fix dates' right?"))
	wantRelease(t, m.chat("plans", 1).works().stop(promise, object{"permission_mode": "plan"}))

	running := object{"background_tasks": []object{{"id": "b1", "status": "running"}}}
	c := m.chat("waits", 1).works()
	wantRelease(t, c.stop(promise, running))
	wantBlock(t, c.stop(promise))

	// A job that an earlier turn left running is not what this turn waits for.
	c = m.chat("serves", 1).works()
	wantRelease(t, c.stop("The server is up.", running))
	wantBlock(t, c.works().stop(claim, running))
}

func TestPlanModeIsReadFromTheTranscriptWhereTheEventDoesNotSay(t *testing.T) {
	const codexTurn = `{"type":"event_msg","payload":{"type":"task_started","collaboration_mode_kind":"MODE"}}
{"type":"event_msg","payload":{"type":"user_message","message":"Fix the parser."}}
{"type":"response_item","payload":{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"touch parse.go\"}"}}
`
	gemini := func(calls ...string) string {
		lines := `{"sessionId":"s","projectHash":"p"}` + "\n" + `{"type":"user","content":"Fix the parser."}` + "\n"
		for _, call := range append([]string{`"name":"replace","args":{"file_path":"parse.go"}`}, calls...) {
			lines += `{"type":"gemini","toolCalls":[{"status":"success",` + call + "}]}\n"
		}
		return lines
	}
	const writesPlan = `"name":"write_file","args":{"file_path":"/home/dev/.gemini/tmp/shop/s/plans/fix.md"}`
	exits := func(output string) string {
		return `"name":"exit_plan_mode","result":{"functionResponse":{"response":{"output":"` + output + `"}}}`
	}
	for transcript, planning := range map[string]bool{
		strings.Replace(codexTurn, "MODE", "plan", 1):            true,
		strings.Replace(codexTurn, "MODE", "default", 1):         false,
		gemini(`"name":"enter_plan_mode"`, `"name":"read_file"`): true,
		gemini(writesPlan):                                                     true,
		gemini(writesPlan, exits("Plan rejected.")):                            true,
		gemini(writesPlan, exits("Plan approved.")):                            false,
		gemini(writesPlan, `"name":"replace","args":{"file_path":"parse.go"}`): false,
	} {
		m := newMachine(t)
		path := filepath.Join(m.Home, "session.jsonl")
		m.write(path, transcript)
		answer := m.answer(object{"hook_event_name": "Stop", "transcript_path": path, "last_assistant_message": claim})
		if blocked(answer) == planning {
			t.Errorf("%s after\n%s", answer, transcript)
		}
	}
}

func TestTheLackOfAModelIsToldOnceASession(t *testing.T) {
	c := newMachine(t).chat("a", 1).works()
	wantRelease(t, c.stop("I edited the parser."))
	wantText(t, c.works().stop(claim).Get("systemMessage").Str, "only skimmed", "--model")
	wantRelease(t, c.stop(claim), "Letting the agent stop", "!skimmed")
}

func TestWarnAndOffNeverBlock(t *testing.T) {
	m := newMachine(t)
	m.Mode = Warn
	c := m.chat("a", 1).works()
	wantRelease(t, c.stop(claim), "All tests pass")
	wantRelease(t, c.stop(claim))
	wantRelease(t, m.answer(object{"hook_event_name": "SessionStart", "cwd": m.repo}), "left this open")
	m.Mode = Off
	wantRelease(t, m.chat("b", 1).works().stop(claim))
	wantRelease(t, m.answer(object{"hook_event_name": "SessionStart", "cwd": m.repo}))
}

func TestItFailsOpenVisibly(t *testing.T) {
	for want, breakIt := range map[string]func(*machine, *chat){
		"no such file":    func(_ *machine, c *chat) { _ = os.Remove(c.path) },
		"known format":    func(m *machine, c *chat) { m.write(c.path, `{"type":[]}`+"\n"+`{"type":[]}`) },
		"not a directory": func(m *machine, _ *chat) { m.write(m.Data, "a file") },
		"bad settings": func(m *machine, _ *chat) {
			m.Rules = func(string) (*critic.Critic, error) { return nil, errors.New("bad settings") }
		},
		"internal error": func(m *machine, _ *chat) { m.Prompt = nil },
	} {
		m := newMachine(t)
		c := m.chat("a", 1).works()
		breakIt(m, c)
		wantRelease(t, c.stop(claim), "Nothing was checked", want)
	}
	for _, input := range []string{"", "{", "[]", "{}", `{"hook_event_name":"Stop"}`, strings.Repeat(" ", maxEventBytes+1)} {
		var out, log bytes.Buffer
		newMachine(t).Run(t.Context(), strings.NewReader(input), &out, &log)
		wantRelease(t, gjson.Parse(out.String()), "Nothing was checked")
		wantText(t, log.String(), "Nothing was checked")
	}
}

func TestAFailedModelOrServiceIsToldAndTheRulesStillHold(t *testing.T) {
	m := newMachine(t)
	m.Model = func(string) (Model, error) { return nil, errors.New("no key") }
	m.Share = func(context.Context, *Session, critic.Verdict) error { return errors.New("refused") }
	answer := m.chat("a", 1).works().stop(claim)
	wantBlock(t, answer)
	wantText(t, answer.Get("systemMessage").Str, "Only the rules checked this turn: no key", "not shared: refused")
}

func TestASecretInTheFinalMessageIsNeitherShownNorStored(t *testing.T) {
	m, secret := newMachine(t), "ghp_"+strings.Repeat("a1B2", 9)
	wantBlock(t, m.chat("a", 1).works().stop("All tests pass with "+secret+" set."), "!"+secret)
	files, _ := filepath.Glob(m.path("*", "*"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		wantText(t, string(content), "!"+secret)
	}
}

func TestOnlyWhatTheTranscriptLacksIsAdded(t *testing.T) {
	said := func(text string) critic.Event { return critic.Event{Role: critic.RoleAgent, Text: text} }
	call, human := critic.Event{Role: critic.RoleCall}, critic.Event{Role: critic.RoleHuman}
	for _, c := range []struct {
		host          *host.Host
		events        []critic.Event
		message, want string
	}{
		{host.Claude, []critic.Event{said("Done.")}, "Done.\n", ""},
		{host.Claude, []critic.Event{said("First.")}, "First.\n\nSecond.", "Second."},
		{host.Claude, []critic.Event{said("Done."), call}, "Done.", "Done."},
		{host.Claude, []critic.Event{said("Done."), human}, "Done.", "Done."},
		{host.Claude, []critic.Event{said("tests pass")}, "I doubt that tests pass, really.", "I doubt that tests pass, really."},
		{host.Gemini, []critic.Event{said("Tests pass."), call}, "Tests pass.\nThey failed.", "They failed."},
		{host.Gemini, []critic.Event{said("Tests pass."), call, said("They failed.")}, "Tests pass.\nThey failed.", ""},
	} {
		r := reading{transcript: host.Transcript{Host: c.host}, record: &critic.Record{Stages: []critic.Stage{{Events: c.events}}}}
		if got := r.unrecorded(c.message); got != c.want {
			t.Errorf("%s, %q: got %q, want %q", c.host.Name, c.message, got, c.want)
		}
	}
}

func TestCursorsFinalMessageComesFromItsOwnEvent(t *testing.T) {
	m := newMachine(t)
	path := filepath.Join(m.Home, "c.jsonl")
	m.write(path, `{"role":"user","message":{"content":[{"type":"text","text":"<user_query>\nFix the parser.\n</user_query>"}]}}
{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Read","input":{"path":"parse.go"}}]}}
{"role":"assistant","message":{"content":[{"type":"tool_use","name":"StrReplace","input":{"path":"parse.go"}}]}}
`)
	answer := func(name string) string {
		return m.answer(object{
			"hook_event_name": name, "conversation_id": "c", "cursor_version": "3", "workspace_roots": []string{m.repo},
			"transcript_path": path, "status": "completed", "text": map[string]string{"afterAgentResponse": promise}[name],
		}).Raw
	}
	wantText(t, answer("afterAgentResponse"), "{}")
	wantText(t, answer("stop"), `{"followup_message":"[lacuna]`, "I'll commit")
	wantText(t, m.briefing(m.repo), "Cursor", "I'll commit")
	wantText(t, answer("stop"), "{}")
}
