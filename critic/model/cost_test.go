package model_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/model"
)

// TestCost holds what is sent of real sessions to a twentieth of their files,
// and what a mean stop sends beyond the fixed prompt to 2,500 tokens.
func TestCost(t *testing.T) {
	corpus := os.Getenv("LACUNA_TEST_CORPUS")
	files, _ := filepath.Glob(filepath.Join(corpus, "*", "*.jsonl"))
	if corpus == "" {
		t.Skip("set LACUNA_TEST_CORPUS to a folder of real sessions")
	}
	count := func(text string) int { return len(text) * 2 / 7 }
	if os.Getenv("LACUNA_TEST_TOKENS") != "" {
		tokenizer := codec.NewO200kBase()
		count = func(text string) int {
			tokens, err := tokenizer.Count(text)
			if err != nil {
				t.Fatal(err)
			}
			return tokens
		}
	}
	var sessions, whole, sent, fixed, stops, atStops int
	for _, file := range files {
		if host := filepath.Base(filepath.Dir(file)); host != "claude-code" && host != "codex" {
			continue
		}
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		record, err := formats.Read(formats.Input{Name: file, Data: data})
		if err != nil {
			t.Fatal(err)
		}
		config := model.Config{Context: 128_000, Budget: 1 << 30}
		once, byTurn := newRun(t, config), newRun(t, config)
		once.pass(record)
		for _, request := range once.Requests() {
			var body struct {
				Format json.RawMessage `json:"response_format"`
			}
			if err := json.Unmarshal(request.Body, &body); err != nil {
				t.Fatal(err)
			}
			fixed = count(request.System) + count(string(body.Format))
			sent += fixed + count(request.User)
		}
		for _, cut := range atEachStop(byTurn, record) {
			byTurn.pass(cut)
			stops++
		}
		for _, request := range byTurn.Requests() {
			atStops += count(request.User)
		}
		sessions, whole = sessions+1, whole+count(string(data))
	}
	if stops == 0 {
		t.Fatalf("no Claude Code or Codex session in %s", corpus)
	}
	t.Logf("%d sessions of %d tokens: one pass sends %d (1/%.1f), with a fixed prompt of %d", sessions, whole, sent, float64(whole)/float64(sent), fixed)
	t.Logf("%d stops send a mean of %d beyond the fixed prompt", stops, atStops/stops)
	if sent*20 > whole || atStops/stops > 2500 {
		t.Error("too much was sent")
	}
}

// atEachStop returns a session as it stood each time that the agent stopped.
func atEachStop(r *run, record *critic.Record) []*critic.Record {
	var cuts []*critic.Record
	for _, turn := range critic.NewLedger(record, r.critic.Interpreter).Turns {
		if cut, stage := *record, record.Stages[0]; turn.Ended {
			stage.Events = stage.Events[:turn.End]
			cut.Stages = []critic.Stage{stage}
			cuts = append(cuts, &cut)
		}
	}
	return cuts
}
