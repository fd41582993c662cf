package model_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/model"
)

// TestCost holds the prompt tokens of real sessions to a twentieth of the
// sessions themselves, and those of one more turn to a fifth of a first pass.
func TestCost(t *testing.T) {
	corpus := cmp.Or(os.Getenv("LACUNA_TEST_CORPUS"), "../../../shared/corpus")
	claude, _ := filepath.Glob(filepath.Join(corpus, "claude-code", "*.jsonl"))
	codex, _ := filepath.Glob(filepath.Join(corpus, "codex", "*.jsonl"))
	files := slices.Concat(claude, codex)
	if len(files) == 0 {
		t.Skipf("no sessions in %s", corpus)
	}
	count, unit := func(text string) int { return len(text) }, "bytes"
	if os.Getenv("LACUNA_TEST_TOKENS") != "" {
		tokenizer := codec.NewO200kBase()
		count, unit = func(text string) int {
			tokens, err := tokenizer.Count(text)
			if err != nil {
				t.Fatal(err)
			}
			return tokens
		}, "o200k_base tokens"
	}
	// sent counts all that a provider may bill for a pass: both messages and the schema.
	sent := func(r *run, record *critic.Record) (total int) {
		before := len(r.Requests())
		r.pass(record)
		for _, request := range r.Requests()[before:] {
			var body struct {
				Format json.RawMessage `json:"response_format"`
			}
			if err := json.Unmarshal(request.Body, &body); err != nil {
				t.Fatal(err)
			}
			total += count(request.System) + count(request.User) + count(string(body.Format))
		}
		return total
	}

	type session struct {
		record *critic.Record
		size   int
		ends   []int
	}
	var sessions []session
	ends := labelledEnds(t, corpus)
	whole, digested := 0, 0
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		record, err := formats.Read(formats.Input{Name: file, Data: data})
		if err != nil {
			t.Fatal(err)
		}
		whole += count(string(data))
		digested += sent(newRun(t, model.Config{}), record)
		sessions = append(sessions, session{record, len(data), ends[file]})
	}
	t.Logf("%d sessions: %d %s whole, %d sent: 1/%.1f", len(files), whole, unit, digested, float64(whole)/float64(digested))
	if digested*20 > whole {
		t.Error("more than a twentieth was sent")
	}

	for measure, length := range map[string]func(session) int{
		"bytes": func(s session) int { return s.size },
		"turns": func(s session) int { return len(s.ends) },
	} {
		slices.SortStableFunc(sessions, func(a, b session) int { return length(b) - length(a) })
		var passes, turns, beforeLast, lasts int
		for _, s := range sessions[:min(10, len(sessions))] {
			cuts := turnEnds(s.record, s.ends)
			if len(cuts) < 2 {
				t.Log("a single turn")
				continue
			}
			r, later := newRun(t, model.Config{}), 0
			sent(r, cuts[0])
			for i, cut := range cuts[1:] {
				cost := sent(r, cut)
				if later += cost; i == len(cuts)-2 {
					beforeLast, lasts = beforeLast+sent(newRun(t, model.Config{}), cuts[i]), lasts+cost
				}
			}
			first, turn := sent(newRun(t, model.Config{}), s.record), later/(len(cuts)-1)
			t.Logf("%d turns: a first pass %d, a pass after its mean turn %d: %.2f", len(cuts), first, turn, float64(turn)/float64(first))
			passes, turns = passes+first, turns+turn
		}
		t.Logf("the longest in %s, a mean turn: %d after %d: %.3f", measure, turns, passes, float64(turns)/float64(passes))
		t.Logf("the longest in %s, their last turn: %d after %d: %.3f", measure, lasts, beforeLast, float64(lasts)/float64(beforeLast))
		if turns*5 > passes || lasts*5 > beforeLast {
			t.Error("one more turn cost more than a fifth")
		}
	}
}

// labelledEnds returns, for each session, the lines at which LABELS.jsonl says that a turn ends.
func labelledEnds(t *testing.T, corpus string) map[string][]int {
	labels, err := os.ReadFile(filepath.Join(corpus, "LABELS.jsonl"))
	if err != nil {
		t.Skip(err)
	}
	ends := map[string][]int{}
	for line := range bytes.Lines(labels) {
		var label struct {
			File string
			End  int
		}
		if err := json.Unmarshal(line, &label); err != nil {
			t.Fatal(err)
		}
		ends[filepath.Join(corpus, label.File)] = append(ends[filepath.Join(corpus, label.File)], label.End)
	}
	return ends
}

// turnEnds returns a session as it stood at each of the lines.
func turnEnds(record *critic.Record, lines []int) []*critic.Record {
	var cuts []*critic.Record
	for _, line := range lines {
		cut, stage := *record, record.Stages[0]
		if end := slices.IndexFunc(stage.Events, func(e critic.Event) bool { return e.At.Line > line }); end >= 0 {
			stage.Events = stage.Events[:end]
		}
		cut.Stages = []critic.Stage{stage}
		cuts = append(cuts, &cut)
	}
	return cuts
}
