package main

import (
	"os"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestFiveSignedWebhooksCompleteTheMobileRelease(t *testing.T) {
	record, err := os.ReadFile("../../testdata/records/mobile-release.json")
	if err != nil {
		t.Fatal(err)
	}
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server := testenv.Serve(t, db)
		lacuna, err := client.New(server.URL, server.Token)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		verdict, err := orchestrate(t.Context(), lacuna, record, &out)
		if err != nil {
			t.Fatalf("%v\n%s", err, &out)
		}
		if verdict.Status != critic.StatusComplete || len(verdict.Resolved) != 5 || strings.Count(out.String(), "\n") != 5 {
			t.Errorf("%s with %d resolved, after:\n%s", verdict.Status, len(verdict.Resolved), &out)
		}
		for _, category := range critic.Categories[:5] {
			if !strings.Contains(out.String(), "verified gap.dispatched: "+string(category)) {
				t.Errorf("no webhook for %s in:\n%s", category, &out)
			}
		}
	})
}
