package store_test

import (
	"errors"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestReplicasMigrateTogether(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		var starting sync.WaitGroup
		for range 4 {
			starting.Go(func() {
				s, err := store.Open(t.Context(), store.Config{URL: db.URL, Path: filepath.Join(db.Dir, "odd ?#% name", "lacuna.db")})
				if err == nil {
					err = errors.Join(s.SetFirstToken(t.Context(), "secret", true), s.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		starting.Wait()
	})
}

func TestFirstToken(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		s := db.Open(t)
		then := func(err error, secret string, works bool) {
			t.Helper()
			// Another process has no token cached.
			_, refused := db.Open(t).Authenticate(t.Context(), secret)
			if err != nil || (refused == nil) != works {
				t.Fatalf("%s: %v, %v", secret, err, refused)
			}
		}
		then(s.SetFirstToken(t.Context(), "one", false), "one", true)
		then(s.SetFirstToken(t.Context(), "two", false), "two", false)
		then(s.SetFirstToken(t.Context(), "two", true), "one", false)
		then(s.RevokeToken(t.Context(), store.DefaultProject, store.FirstTokenID), "two", false)
		then(s.SetFirstToken(t.Context(), "two", true), "two", false)
		then(s.SetFirstToken(t.Context(), "three", true), "three", true)
	})
}

func TestADeadReplicasKeyComesFree(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		s := db.Open(t)
		for i, until := range []time.Duration{-time.Second, time.Hour, time.Hour} {
			if earlier, err := s.Reserve(t.Context(), "k", "request", store.Now().Add(until)); err != nil || (earlier != nil) != (i == 2) {
				t.Fatalf("reservation %d: %v %v", i, earlier, err)
			}
		}
	})
}

func TestSignalsReachOtherReplicas(t *testing.T) {
	db := testenv.Postgres(t)
	here, there := db.Open(t), db.Open(t)
	delivery := &store.Delivery{Project: store.NewID("p")}
	watcher := there.Watch(store.ClaimsTopic(delivery.Project))
	defer watcher.Close()
	// The other replica may not be listening yet, so the signal is sent until it is heard.
	testenv.Eventually(t, "the signal arrives", func() bool {
		if err := here.OfferForClaims(t.Context(), delivery); err != nil {
			t.Fatal(err)
		}
		return len(watcher.C) > 0
	})
}

func TestSpendingStartsAfreshEachDay(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		s, evening := db.Open(t), time.Date(2026, 3, 1, 23, 0, 0, 0, time.UTC)
		for _, step := range []struct{ minutes, before int }{{0, 0}, {30, 5}, {59, 10}, {60, 0}, {90, 5}} {
			now := evening.Add(time.Duration(step.minutes) * time.Minute)
			spent, err := s.TokensSpent(t.Context(), "p", now)
			if err := errors.Join(err, s.SpendTokens(t.Context(), "p", now, 5)); err != nil || spent != step.before {
				t.Fatalf("at %v: %d, %v", now, spent, err)
			}
		}
	})
}
