package formats

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
)

// random stands for a generated value. Tokens are assembled here so that no scanner mistakes them for real.
const random = "q8Zr41LmPx09TbWcY7dK3nVs5HgJ2fAe6UoI"

// Wherever a secret falls, also across the cut in long output, no part of it is kept.
func TestNoPartOfASecretSurvives(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		padding := func(size int) string {
			return strings.Repeat([]string{"x ", "x\n", "x,"}[rng.IntN(3)], size/2+rng.IntN(40))
		}
		secret := "ghp_" + random
		text, _ := json.Marshal(padding(commandBudget.head-80) + secret + " " + padding(9000) + secret + " " + padding(commandBudget.tail-80))
		record := mustRead(t, Input{Data: []byte(`{"goal": ` + string(text) + `, "notes": ` + string(text) + `, "stages": [{"messages": [
			{"role": "assistant", "tool_calls": [{"id": "1", "name": "write", "arguments": {"content": ` + string(text) + `}}]}],
			"ran": [{"command": "env", "output": ` + string(text) + `}]}]}`)})
		if kept := outline(record); strings.Contains(kept, random[:4]) || strings.Contains(kept, random[len(random)-4:]) {
			t.Fatalf("part of the secret was kept in %.200q", kept)
		}
		if input := record.Stages[0].Events[0].Call.Input; !json.Valid([]byte(input)) {
			t.Fatalf("input is no longer JSON: %.200q", input)
		}
	}
}

func TestPlaceholdersKeepValuesApart(t *testing.T) {
	first, again, other := Redact("PASSWORD=alpha make"), Redact("PASSWORD='alpha' make"), Redact("PASSWORD=omega make")
	if first != strings.ReplaceAll(again, "'", "") || critic.SameRedacted(first, other) || critic.Untagged(first) != "PASSWORD=[REDACTED] make" {
		t.Errorf("got %q, %q and %q", first, again, other)
	}
	elsewhere := "PASSWORD=" + critic.Placeholder("another key", "alpha") + " make"
	for text, same := range map[string]bool{elsewhere: true, "PASSWORD=[REDACTED] make": true, "TOKEN=[REDACTED] make": false} {
		if text == first || critic.SameRedacted(first, text) != same {
			t.Errorf("%q beside %q", first, text)
		}
	}
}

func TestAValueIsJudgedByTheNameBesideIt(t *testing.T) {
	input := inputOfText(`{"env": [{"name": "DB_PASSWORD", "value": "letmein"}, {"name": "DB_HOST", "value": "db"}]}`)
	if want := `{"env":[{"name":"DB_PASSWORD","value":"[REDACTED]"},{"name":"DB_HOST","value":"db"}]}`; critic.Untagged(input) != want {
		t.Error(input)
	}
}

func TestAFlagInAListNamesTheNextArgument(t *testing.T) {
	input := inputOfText(`{"argv": ["deploy", "--password", "letmein", "production"]}`)
	if critic.Untagged(input) != `{"argv":["deploy","--password","[REDACTED]","production"]}` {
		t.Error(input)
	}
}

func TestRandomIDsAndTargetsAreKept(t *testing.T) {
	record := mustRead(t, Input{Data: []byte(`{"id": "` + random + `", "declared": {"targets": {"customer": ["` + random + `"]}}}`)})
	if kept := outline(record); strings.Count(kept, random) != 2 {
		t.Error(kept)
	}
}

// sanitizeEvents names its fields, so this fails when an event gains one that it leaves out.
func TestEveryTextOfAnEventIsRedacted(t *testing.T) {
	event := critic.Event{Call: &critic.Call{}}
	for _, part := range []any{&event, event.Call} {
		for _, field := range reflect.ValueOf(part).Elem().Fields() {
			if field.Type() == reflect.TypeFor[string]() {
				field.SetString("ghp_" + random)
			}
		}
	}
	event.Call.Input = inputOfText(event.Call.Input)
	record := &critic.Record{Stages: []critic.Stage{{Events: []critic.Event{event}}}}
	sanitize(record)
	if stored, _ := json.Marshal(record); strings.Contains(string(stored), random) {
		t.Error(string(stored))
	}
}
