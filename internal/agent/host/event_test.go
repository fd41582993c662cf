package host

import (
	"reflect"
	"strings"
	"testing"
)

func TestEachHostIsDetectedAndAnswered(t *testing.T) {
	for _, c := range []struct {
		payload string
		want    Event
		answer  string
	}{
		{
			`{"session_id":"s","transcript_path":"/t/s.jsonl","cwd":"/p","hook_event_name":"Stop","stop_hook_active":true,"last_assistant_message":"Done.",
			  "background_tasks":[{"id":"a","status":"running"},{"id":"b","status":"completed"}],"session_crons":[{"id":"c"}]}`,
			Event{Host: Claude, Moment: Stop, Session: "s", Transcript: "/t/s.jsonl", Dir: "/p", Message: "Done.", Continued: true, Jobs: []string{"a", "c"}},
			`{"decision":"block","reason":"back"}`,
		},
		{
			`{"session_id":"s","turn_id":"1","transcript_path":null,"cwd":"/p","hook_event_name":"Stop","model":"m","last_assistant_message":null}`,
			Event{Host: Codex, Moment: Stop, Session: "s", Dir: "/p", Model: "m"},
			`{"decision":"block","reason":"back"}`,
		},
		{
			byteOrderMark + `{"session_id":"s","hook_event_name":"AfterAgent","timestamp":"2027-01-01T00:00:00Z","prompt_response":"[no response text]"}` + "\r\n",
			Event{Host: Gemini, Moment: Stop, Session: "s"},
			`{"decision":"deny","reason":"back"}`,
		},
		{
			`{"conversation_id":"s","cursor_version":"3","hook_event_name":"stop","workspace_roots":["/c:/p"],"status":"aborted","loop_count":2}`,
			Event{Host: Cursor, Moment: Stop, Session: "s", Dir: "c:/p", CannotAct: true},
			`{"followup_message":"back"}`,
		},
	} {
		got, err := ParseEvent([]byte(c.payload))
		if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v (%v)", c.want.Host.Name, got, err)
		}
		if answer := string(Reply{Feedback: "back"}.Encode(got.Host)); answer != c.answer+"\n" {
			t.Errorf("%s is answered %s", c.want.Host.Name, answer)
		}
		if answer := string(Reply{}.Encode(got.Host)); answer != "{}\n" {
			t.Errorf("%s is let go with %s", c.want.Host.Name, answer)
		}
	}
}

func FuzzParseEvent(f *testing.F) {
	f.Add(`{"hook_event_name":"Stop","background_tasks":[{"id":"a"}],"workspace_roots":[]}`)
	f.Fuzz(func(t *testing.T, payload string) {
		event, err := ParseEvent([]byte(payload))
		if err == nil && event.Host == nil || err != nil && !strings.Contains(err.Error(), "not a hook event") {
			t.Fatalf("got %+v, %v", event, err)
		}
	})
}
