// Package invariants_test holds a seeded property test for each of the things that make `complete` true.
package invariants_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/rules"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// judge returns the verdict on the files of one run.
type judge func(files ...client.File) *critic.Verdict

// The service is given the first of the critic's seeds, since each of its runs takes far longer.
const (
	criticSeeds  = 300
	serviceSeeds = 12
)

// forEachSeed holds a property against the critic, and against the running service on each database.
func forEachSeed(t *testing.T, property func(t *testing.T, random *rand.Rand, verdictOf judge)) {
	try := func(t *testing.T, seeds uint64, newJudge func(*testing.T) judge) {
		for seed := range seeds {
			if !t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { property(t, rand.New(rand.NewPCG(seed, 1)), newJudge(t)) }) {
				return
			}
		}
	}
	t.Run("critic", func(t *testing.T) { try(t, criticSeeds, criticJudge) })
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server := testenv.Serve(t, db)
		lacuna, err := client.New(server.URL, server.Token)
		if err != nil {
			t.Fatal(err)
		}
		try(t, serviceSeeds, func(t *testing.T) judge { return serviceJudge(t, lacuna) })
	})
}

func criticJudge(t *testing.T) judge {
	return func(files ...client.File) *critic.Verdict {
		t.Helper()
		var inputs []formats.Input
		for _, file := range files {
			inputs = append(inputs, formats.Input{Name: file.Name, Data: file.Data})
		}
		record, err := formats.Read(inputs...)
		if err != nil {
			t.Fatal(err)
		}
		result, err := rules.New(rules.Config{}).Pass(t.Context(), record, critic.Prior{})
		if err != nil {
			t.Fatal(err)
		}
		return &result.Verdict
	}
}

// serviceJudge posts each set of files as a new run.
func serviceJudge(t *testing.T, lacuna *client.Client) judge {
	return func(files ...client.File) *critic.Verdict {
		t.Helper()
		verdict, err := lacuna.Post(t.Context(), client.Files(files), client.PostOptions{Wait: time.Minute})
		if err != nil {
			t.Fatal(err)
		}
		return verdict
	}
}

// object is a part of a run record.
type object = map[string]any

func recordFile(name string, record object) client.File {
	data, _ := json.Marshal(record) // it holds only maps, lists, strings and numbers
	return client.File{Name: name, Data: data}
}

func stageThatRan(name, command, output string, exitCode int) object {
	return object{"name": name, "ran": object{"command": command, "output": output, "exit_code": exitCode}}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func shuffled[T any](random *rand.Rand, items []T) []T {
	items = slices.Clone(items)
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// actionsOf lists what a verdict asks for, sorted.
func actionsOf(verdict *critic.Verdict) []string {
	var actions []string
	for _, gap := range verdict.Gaps {
		actions = append(actions, gap.Action)
	}
	slices.Sort(actions)
	return actions
}

// targetsOf lists the targets of a verdict's gaps, sorted.
func targetsOf(verdict *critic.Verdict) []string {
	var targets []string
	for _, gap := range verdict.Gaps {
		targets = append(targets, gap.Expects.Targets...)
	}
	slices.Sort(targets)
	return targets
}

func textOf(files []client.File) string {
	var text strings.Builder
	for _, file := range files {
		fmt.Fprintf(&text, "-- %s --\n%.3000s\n", file.Name, file.Data)
	}
	return text.String()
}
