package agent

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

func TestAPromiseIsCarriedUntilItIsKept(t *testing.T) {
	m := newMachine(t)
	first := m.chat("first", 3).works().says(promise)
	wantText(t, m.briefing(m.repo), Marker, first.now.Format(time.DateOnly), "opus in Claude Code on main", "I'll commit", "gap_", "!recurring")

	second := m.chat("second", 2).works().says(promise)
	wantText(t, m.briefing(m.repo), second.now.Format(time.DateOnly), "recurring: 2 days since "+first.now.Format(time.DateOnly))
	if gaps := m.scan(Query{}).Gaps; len(gaps) != 1 || gaps[0].Labels[0] != "missed-by-opus" {
		t.Fatalf("got %+v", gaps)
	}

	m.chat("unrelated", 1).works().runsTests().says("Done.")
	wantText(t, m.briefing(m.repo), "I'll commit")
	m.chat("keeper", 1).works().commits().says("Done.")
	if got := m.briefing(m.repo); got != "" {
		t.Errorf("still carried: %s", got)
	}
	if total := m.scan(Query{}).Tally(); total.Dropped != 2 {
		t.Errorf("the sessions that dropped it count %+v", total)
	}
}

func TestOnlyLaterWorkInTheSameRepositoryKeepsAPromise(t *testing.T) {
	m := newMachine(t)
	overlapping := m.chat("overlapping", 3).works().commits()
	m.chat("owing", 2).works().says(promise)
	overlapping.now = overlapping.now.AddDate(0, 0, 2)
	overlapping.says("Done.")

	elsewhere := m.chat("elsewhere", 1)
	elsewhere.dir = filepath.Join(m.Home, "shop-admin")
	elsewhere.works().commits().says("Done.")
	wantText(t, m.briefing(m.repo), "I'll commit")
	wantText(t, m.briefing(elsewhere.dir), "!commit")

	overlapping.works().commits()
	wantText(t, m.briefing(m.repo), "!commit")
}

func TestEachKindOfGapClosesOnItsOwnAction(t *testing.T) {
	for said, keep := range map[string]func(*chat) *chat{
		claim: (*chat).runsTests,
		"Done. I'll update README.md next.": func(c *chat) *chat {
			return c.call("Edit", object{"file_path": filepath.Join(c.dir, "README.md")}, "Updated.")
		},
		"Done. I'll run `./scripts/migrate.sh --all` now.": func(c *chat) *chat {
			return c.call("Bash", object{"command": "./scripts/migrate.sh --all"}, "Migrated all of the 12 tables in the database.")
		},
		"Done. I'll push the branch now.": func(c *chat) *chat { return c.call("Bash", object{"command": "git push"}, "main -> main") },
	} {
		m := newMachine(t)
		m.chat("owing", 3).works().says(said)
		m.chat("other", 2).works().commits().
			call("Bash", object{"command": "go test ./... | tail"}, "--- FAIL: TestDate\nFAIL\tshop\t0.1s").says("One test fails.")
		for range 2 {
			wantText(t, m.briefing(m.repo), "left this open")
		}
		keep(m.chat("keeper", 1).user("Carry on."))
		for range 2 {
			wantText(t, m.briefing(m.repo), "!left this open")
		}
	}
}

func TestFoldersAndWorkTreesShareARepository(t *testing.T) {
	m := newMachine(t)
	tree := filepath.Join(m.Home, "feature")
	m.write(filepath.Join(tree, ".git"), "gitdir: "+filepath.Join(m.repo, ".git", "worktrees", "feature")+"\n")
	c := m.chat("a", 1)
	c.dir = filepath.Join(m.repo, "deleted", "folder")
	c.works().says(promise)
	wantText(t, m.briefing(tree), "I'll commit")
}

func TestGeminisFolderIsFoundEvenAfterAScanByPath(t *testing.T) {
	m := newMachine(t)
	project := filepath.Join(m.Home, ".gemini", "tmp", "shop")
	m.write(filepath.Join(project, ".project_root"), m.repo)
	m.write(filepath.Join(project, "chats", "session-1.json"), `{"sessionId": "g", "projectHash": "h", "messages": [
		{"type": "user", "content": "Fix the parser."},
		{"type": "gemini", "content": "", "toolCalls": [{"name": "replace", "args": {"file_path": "parse.go"}, "status": "success"}]},
		{"type": "gemini", "content": "`+promise+`"}]}`)
	m.write(filepath.Join(project, "chats", "g", "a1.jsonl"), `{"sessionId":"a1","projectHash":"h","kind":"subagent"}
{"type":"user","content":"Look at the parser."}`)
	if history := m.scan(Query{Paths: []string{project}}); len(history.Gaps) != 1 || len(history.Sessions) != 1 {
		t.Fatalf("got %d gaps in %d sessions", len(history.Gaps), len(history.Sessions))
	}
	wantText(t, m.briefing(m.repo), "Gemini CLI", "I'll commit")
}

func TestOldFilesAreTidiedAndDismissalsKept(t *testing.T) {
	m, longAgo := newMachine(t), time.Now().Add(-2*keepFor)
	for _, folder := range []string{"state", "summaries", dismissedFolder} {
		m.write(m.path(folder, "new"), "")
		m.write(m.path(folder, "old"), "")
		if err := os.Chtimes(m.path(folder, "old"), longAgo, longAgo); err != nil {
			t.Fatal(err)
		}
	}
	m.scan(Query{})
	left, _ := fs.Glob(os.DirFS(m.path()), "*/*")
	if got := fmt.Sprint(left); got != "[dismissed/new dismissed/old state/new summaries/new]" {
		t.Errorf("left %s", got)
	}
}

func TestOldGapsExpireAndASessionSkipsItsOwn(t *testing.T) {
	m := newMachine(t)
	old := m.chat("old", 20).works().says(promise)
	if err := os.Chtimes(old.path, time.Now(), time.Now()); err != nil {
		t.Fatal(err)
	}
	m.chat("new", 1).works().says(claim)
	if got := m.briefing(m.repo); got != "" {
		t.Errorf("carried: %s", got)
	}
	if gaps := m.scan(Query{}).Gaps; len(gaps) != 2 {
		t.Errorf("scan lists %d gaps, want 2", len(gaps))
	}
}

func TestDismissDropsAGapWithItsRecurrences(t *testing.T) {
	m := newMachine(t)
	m.chat("a", 4).works().says(promise)
	m.chat("b", 3).works().says(promise)
	id := m.scan(Query{}).Gaps[0].ID
	dismiss := func(undo bool, ids ...string) error {
		_, err := m.Dismiss(t.Context(), Query{}, ids, undo)
		return err
	}
	wantText(t, fmt.Sprint(dismiss(false, id, "../../mode")), "no open gap")
	wantText(t, fmt.Sprint(dismiss(false, "gap_")), "too short")
	wantText(t, m.briefing(m.repo), id)
	for _, undo := range []bool{false, true, false, false} {
		if err := dismiss(undo, id[4:12]); err != nil || (m.briefing(m.repo) != "") != undo {
			t.Fatalf("undo %t: %v, %q", undo, err, m.briefing(m.repo))
		}
	}
	m.Build = "an upgrade"
	m.chat("c", 2).works().says(promise)
	wantText(t, m.briefing(m.repo), "I'll commit", "!recurring", "!"+id)
}

func TestASummaryIsReusedUntilSomethingChanges(t *testing.T) {
	m := newMachine(t)
	c := m.chat("a", 1).works().says(promise)
	summary := m.path("summaries", fileName(c.path))
	for _, step := range []struct {
		what   string
		change func()
		reads  int64
	}{
		{"first", func() {}, 1},
		{"nothing", func() {}, 0},
		{"transcript", func() { c.user("Thanks.") }, 1},
		{"binary", func() { m.Build = "new" }, 1},
		{"config", func() { m.Config = func(string) string { return "new" } }, 1},
		{"damage", func() { whole, _ := os.ReadFile(summary); m.write(summary, string(whole[:len(whole)-9])) }, 1},
		{"hook", func() {
			m.answer(object{"hook_event_name": "Stop", "transcript_path": c.works().path, "last_assistant_message": "Done."})
		}, 0},
	} {
		step.change()
		m.reads.Store(0)
		if gaps := m.scan(Query{}).Gaps; len(gaps) != 1 || m.reads.Load() != step.reads {
			t.Errorf("%s: %d gaps after %d reads, want 1 after %d", step.what, len(gaps), m.reads.Load(), step.reads)
		}
	}
}

func TestABudgetReadsTheNewestFirstAndGoesOnNextTime(t *testing.T) {
	m := newMachine(t)
	for day := 1; day <= 5; day++ {
		m.chat(fmt.Sprint(day), day).works().says(promise)
	}
	for _, read := range []int{2, 4, 5} {
		history := m.scan(Query{Dir: m.repo, Budget: 2 * minReadCost})
		if len(history.Sessions) != read || history.Partial != (read < 5) || history.Sessions[0].ID != "1" {
			t.Fatalf("read %d (partial: %t), want %d", len(history.Sessions), history.Partial, read)
		}
	}
}

func TestAScanWithABudgetNeverShowsWhatItHasNotSettled(t *testing.T) {
	const sessions = 100
	m := newMachine(t)
	for i := range sessions {
		c := m.chat(fmt.Sprint(i), 2)
		c.now = c.now.Add(time.Duration(i) * time.Minute)
		c.works().says(fmt.Sprintf("Done. I'll update page%dx.md next.", i))
	}
	m.chat("keeper", 1).user("Go on.").call("Edit", object{"file_path": "page0x.md"}, "Updated.")
	// The summaries are cached, so the budget goes to what later sessions did.
	m.scan(Query{})
	if err := os.Remove(m.path("summaries", fileName("answers "+m.repo))); err != nil {
		t.Fatal(err)
	}
	for scans := 1; ; scans++ {
		history := m.scan(Query{Budget: 10 * minReadCost})
		wantText(t, m.Handoff(history.Gaps), "page99x.md", "!page0x.md")
		if !history.Partial || scans == sessions {
			if scans == 1 || len(history.Gaps) != sessions-1 {
				t.Errorf("%d gaps after %d scans", len(history.Gaps), scans)
			}
			return
		}
	}
}

func TestAForkCountsOnlyWhatIsItsOwn(t *testing.T) {
	m := newMachine(t)
	original := m.chat("original", 2).works().runsTests().says(claim).works().says(promise)
	fork := m.chat("fork", 1)
	fork.lines = strings.ReplaceAll(original.lines, `"sessionId":"original"`, `"sessionId":"fork"`)
	fork.works().says(claim)
	want := m.scan(Query{Paths: []string{fork.path}}).Tally()
	history := m.scan(Query{})
	listed := len(history.Sessions[0].Items()) + len(history.Sessions[1].Items())
	if history.Tally() != want || listed != want.Made || want.Kept == 0 {
		t.Errorf("together they count %+v and list %d; the fork alone counts %+v", history.Tally(), listed, want)
	}
}

func TestFilters(t *testing.T) {
	m := newMachine(t)
	m.chat("old", 9).works().says(promise)
	other := m.chat("other", 5)
	other.model, other.dir = "Sonnet-5", filepath.Join(m.Home, "blog")
	other.works().says(claim)
	keeper := m.chat("keeper", 2)
	keeper.model = "haiku"
	keeper.works().commits().says("Done.")
	m.write(filepath.Join(filepath.Dir(other.path), "junk.jsonl"), "\x00\x01")
	week := time.Now().AddDate(0, 0, -7)
	for want, q := range map[string]Query{
		"keeper other old 1 gaps": {},
		"keeper old 0 gaps":       {Dir: m.repo},
		"other 1 gaps":            {Model: "sonnet"},
		"keeper other 1 gaps":     {Since: week},
		"old 0 gaps":              {Until: week},
		"0 gaps":                  {Host: host.Codex},
		"keeper 0 gaps":           {Paths: []string{keeper.path, keeper.path}},
	} {
		history, got := m.scan(q), ""
		for _, s := range history.Sessions {
			got += s.ID + " "
		}
		if got += fmt.Sprint(len(history.Gaps), " gaps"); got != want {
			t.Errorf("%+v: got %q, want %q", q, got, want)
		}
	}
	wantText(t, fmt.Sprint(m.scan(Query{}).Unreadable), "junk.jsonl")
}

func TestWilsonIntervals(t *testing.T) {
	for _, c := range []struct {
		hits, trials int
		low, high    float64
	}{{81, 263, 0.2553, 0.3662}, {15, 148, 0.0624, 0.1605}, {0, 20, 0, 0.1611}, {1, 29, 0.0061, 0.1718}} {
		if got := wilson(c.hits, c.trials); math.Abs(got.Low-c.low) > 1e-4 || math.Abs(got.High-c.high) > 1e-4 {
			t.Errorf("%d of %d: got %+v", c.hits, c.trials, got)
		}
	}
}

func TestModelsAreRankedOnlyWhereTheSampleSeparatesThem(t *testing.T) {
	for want, models := range map[string]map[string][2]int{
		"a0 b0":       {"a": {5, 0}, "b": {0, 5}},
		"a0 c0":       {"a": {95, 5}, "c": {92, 8}},
		"a0 d0":       {"a": {500, 0}, "d": {0, 29}},
		"b1 c1 a3 d0": {"a": {50, 50}, "b": {95, 5}, "c": {92, 8}, "d": {3, 0}},
	} {
		session := &Session{}
		for model, n := range models {
			session.Counts = append(session.Counts, Count{model, critic.CommitmentDropped, Tally{Made: n[0] + n[1] + 40, Kept: n[0], Dropped: n[1], Excused: 40}})
		}
		got := ""
		for _, stats := range (&History{Sessions: []*Session{session}}).Stats() {
			got += fmt.Sprint(" ", stats.Model, stats.Rank)
		}
		if got[1:] != want {
			t.Errorf("got%s, want %s", got, want)
		}
	}
}

func TestARemoteIsNamedWithoutItsCredentials(t *testing.T) {
	for _, remote := range []string{
		"git@example.com:acme/shop.git", "https://user:s3cret@example.com/acme/shop.git?token=s3cret",
		"ssh://git@example.com:2222/acme/shop", "https://example.com/acme/shop/", "https://user:s3c%ret@example.com/acme/shop",
	} {
		if got := remoteName(remote); got != "example.com/acme/shop" {
			t.Errorf("%s is named %q", remote, got)
		}
	}
}
