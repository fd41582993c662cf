package store_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func writeRows(t *testing.T, s *store.Store, write func(context.Context, *store.Tx) error) {
	t.Helper()
	if err := s.Update(t.Context(), write); err != nil {
		t.Fatal(err)
	}
}

// The runs are numbered far apart, and some on a stride's very edge, so that a search crosses many strides.
func TestSearchFindsEachMatchOnceAtAnyPageSize(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		s, random := db.Open(t), rand.New(rand.NewPCG(1, 2))
		var want []string
		writeRows(t, s, func(ctx context.Context, tx *store.Tx) error {
			seq := 1000
			for i := range 120 {
				run := &store.Run{Project: []string{"p", "p", "other"}[random.IntN(3)], ID: fmt.Sprint("r", i), Goal: []string{"Hay", "a Needle"}[random.IntN(2)], CreatedAt: store.Now(), UpdatedAt: store.Now()}
				if run.Project == "p" && run.Goal != "Hay" {
					want = slices.Insert(want, 0, run.ID)
				}
				if err := tx.SaveRuns(ctx, run); err != nil {
					return err
				}
				seq += []int{1, 1, 3999, 4000, 4001, 9000}[random.IntN(6)]
				if _, err := tx.SQL.ExecContext(ctx, `UPDATE runs SET seq = $1 WHERE seq = $2`, -seq, run.Seq); err != nil {
					return err
				}
			}
			_, err := tx.SQL.ExecContext(ctx, `UPDATE runs SET seq = -seq`)
			return err
		})
		for _, limit := range []int{1, 7, 100} {
			var got []string
			for page := (store.Page{Limit: limit}); ; {
				runs, next, err := s.SearchRuns(t.Context(), "p", store.RunSearch{Text: "needle"}, page)
				if err != nil || len(runs) > limit {
					t.Fatal(len(runs), err)
				}
				for _, run := range runs {
					got = append(got, run.ID)
				}
				if page.Before = next; next == 0 {
					break
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("by %d: got %v, want %v", limit, got, want)
			}
		}
	})
}

func TestTalliesCutDaysAtMidnight(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		const day = 24 * time.Hour
		s, midnight := db.Open(t), store.Now().Truncate(day)
		writeRows(t, s, func(ctx context.Context, tx *store.Tx) error {
			for i, before := range []time.Duration{0, time.Microsecond, 6 * day, 6*day + time.Microsecond, 89 * day, 89*day + time.Microsecond} {
				at := midnight.Add(-before)
				run := &store.Run{Project: "p", ID: fmt.Sprint("r", i), Status: critic.StatusIncomplete, CreatedAt: at, UpdatedAt: at}
				if err := tx.SaveRuns(ctx, run); err != nil {
					return err
				}
				gap := &store.Gap{RunSeq: run.Seq, Project: "p", State: store.GapQueued, OpenedAt: at}
				gap.ID, gap.Fingerprint, gap.NewAbsences = run.ID, "same", true
				if err := tx.SaveGaps(ctx, gap); err != nil {
					return err
				}
			}
			return nil
		})
		tallies, err := s.Tally(t.Context(), "p", "session:")
		if err != nil {
			t.Fatal(err)
		}
		if !tallies.At.Truncate(day).Equal(midnight) {
			t.Skip("midnight passed during the test")
		}
		var runAges, gapAges []int
		for _, runs := range tallies.Runs {
			runAges = append(runAges, runs.Age)
		}
		for _, gaps := range tallies.Gaps {
			gapAges = append(gapAges, gaps.Age)
		}
		slices.Sort(runAges)
		slices.Sort(gapAges)
		if want := []int{0, 1, 6, 7, 89}; !slices.Equal(runAges, want) || !slices.Equal(gapAges, want) {
			t.Errorf("runs are %v days old and gaps %v, want %v", runAges, gapAges, want)
		}
		if len(tallies.Recurring) != 1 || tallies.Recurring[0].Runs != [3]int{3, 4, 5} {
			t.Errorf("recurring: %+v", tallies.Recurring)
		}
	})
}
