package formats_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic/formats"
)

func TestEveryCallOfALongTranscriptHasItsOwnRedactedInput(t *testing.T) {
	const calls, line = 20_000, `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t%[1]d","name":"Bash",` +
		`"input":{"command":"DB_PASSWORD=hunter2x%[1]d make step%[1]d"}}]},"padding":"%[2]s"}` + "\n"
	var transcript strings.Builder
	for i := range calls {
		fmt.Fprintf(&transcript, line, i, strings.Repeat("x", 100))
	}
	record, err := formats.ReadStream("long.jsonl", strings.NewReader(transcript.String()))
	if err != nil {
		t.Fatal(err)
	}
	events := record.Stages[0].Events
	if len(events) != calls {
		t.Fatalf("read %d of %d calls", len(events), calls)
	}
	for i, event := range events {
		if input := event.Call.Input; strings.Contains(input, "hunter2") || !strings.HasSuffix(input, fmt.Sprintf(` make step%d"}`, i)) {
			t.Fatalf("call %d has the input %s", i, input)
		}
	}
}
