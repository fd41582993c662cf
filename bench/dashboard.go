package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	dashboardRuns = 100_000
	longRunEvents = 7000
	pageAllowance = 100
)

// dashboardPages has searches that match nothing, which read the most. GAP stands for the long run's gap.
var dashboardPages = []struct{ path, want string }{
	{"/", "copy-100000"},
	{"/?status=error", "No run matches"},
	{"/?pipeline=nightly-7&status=incomplete", `id="pager"`},
	{"/?q=copy-7", "copy-7"},
	{"/?q=no+such+words", `id="pager"`},
	{"/?kind=sessions", `id="pager"`},
	{"/runs/first", "Capability never ran"},
	{"/runs/long", "7,000 events"},
	{"/gaps/GAP", "<mark>"},
	{"/runs/long/record?at=3500", "Earlier"},
	{"/gaps", "Capability never ran"},
	{"/gaps?rule=none&state=all", `id="pager"`},
	{"/trends?days=90", "Waiver rate"},
	{"/settings/pipelines", "nightly-7"},
}

func dashboardRow(ctx context.Context, b *bench) ([]result, error) {
	results, err := b.dashboard(ctx, "SQLite", "")
	if err != nil {
		return results, err
	}
	err = withPostgres(ctx, func(url string) error {
		more, err := b.dashboard(ctx, "Postgres", url)
		results = append(results, more...)
		return err
	})
	return results, err
}

func (b *bench) dashboard(ctx context.Context, name, database string) (results []result, err error) {
	dir := filepath.Join(b.scratch, "dashboard")
	defer func() { _ = os.RemoveAll(dir) }()
	gap, err := b.fillDashboard(ctx, database, dir)
	if err != nil {
		return nil, err
	}
	allowed := func(what string, took float64) {
		results = append(results, result{what: name + " " + what, unit: "ms", ours: took, theirs: pageAllowance, peer: "allowed", floor: 1})
	}
	err = b.withService(ctx, database, dir, func(s service) error {
		if err := s.signIn(); err != nil {
			return err
		}
		counted, err := s.awaitTrends(ctx)
		if err != nil {
			return err
		}
		results = append(results, result{
			what: name + " counting the trends, in the background", unit: "ms", ours: counted, theirs: pageAllowance, peer: "a page",
		})
		for _, page := range dashboardPages {
			open := func() error {
				_, err := s.call(ctx, http.MethodGet, strings.Replace(page.path, "GAP", gap, 1), nil, page.want)
				return err
			}
			started := time.Now()
			if err := open(); err != nil {
				return err
			}
			allowed(page.path+", first", milliseconds(time.Since(started)))
			times, err := latencies(b.runs, open)
			if err != nil {
				return err
			}
			allowed(page.path+", median", percentile(times, 50))
		}
		return nil
	})
	return results, err
}

// fillDashboard stores a run of five gaps, a long conversation, and copies of
// the first over 40 pipelines and 90 days. It returns the conversation's gap.
func (b *bench) fillDashboard(ctx context.Context, database, dir string) (gap string, err error) {
	err = b.withService(ctx, database, dir, func(s service) error {
		if _, err := s.call(ctx, http.MethodPost, "/v1/runs?wait=60s&id=first", pipelineRecord(5), "incomplete"); err != nil {
			return err
		}
		verdict, err := s.call(ctx, http.MethodPost, "/v1/runs?wait=60s&id=long", longConversation(), "incomplete")
		gap = gjson.GetBytes(verdict, "gaps.0.id").Str
		return err
	})
	if err != nil {
		return "", err
	}
	config := store.Config{URL: database, Path: filepath.Join(dir, "lacuna.db")}
	if err := copyFirstRun(ctx, config, 2, dashboardRuns); err != nil {
		return "", err
	}
	spread := func(table, run, at string) string {
		step := (90 * 24 * time.Hour / dashboardRuns).Microseconds()
		const update = `UPDATE %[1]s SET pipeline = 'nightly-' || (%[2]s / 5 %% 40), %[3]s = %[3]s - (%[4]d - %[2]s) * %[5]d WHERE %[2]s > 2;`
		return fmt.Sprintf(update, table, run, at, dashboardRuns+1, step)
	}
	statements := spread("runs", "seq", "created_at") + spread("gaps", "run_seq", "opened_at")
	if database != "" {
		statements += `ANALYZE runs, gaps`
	}
	return gap, execute(ctx, config, statements)
}

// longConversation has a kilobyte of output a call, and ends on a claim that nothing backs.
func longConversation() []byte {
	var transcript bytes.Buffer
	output, _ := json.Marshal(strings.Repeat("src/parse.go:12: func parse(text string) (*Tree, error) {\n", 20))
	for i := range longRunEvents/4 - 1 {
		fmt.Fprintf(&transcript, `{"type":"user","sessionId":"s","message":{"role":"user","content":"Where is step %[1]d handled?"}}
{"type":"assistant","sessionId":"s","message":{"id":"a%[1]d","role":"assistant","content":[{"type":"tool_use","id":"a%[1]d","name":"Bash","input":{"command":"grep -rn step%[1]d src"}},{"type":"tool_use","id":"b%[1]d","name":"Bash","input":{"command":"cat src/step%[1]d.go"}}]}}
{"type":"user","sessionId":"s","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"a%[1]d","content":%[2]s},{"type":"tool_result","tool_use_id":"b%[1]d","content":%[2]s}]}}
{"type":"assistant","sessionId":"s","message":{"id":"b%[1]d","role":"assistant","content":[{"type":"text","text":"I read src/step%[1]d.go. The parser handles it."}]}}
`, i, output)
	}
	transcript.WriteString(`{"type":"user","sessionId":"s","message":{"role":"user","content":"Thanks."}}` + "\n" + lastTurn)
	return transcript.Bytes()
}

func (s service) signIn() (err error) {
	if s.http.Jar, err = cookiejar.New(nil); err != nil {
		return err
	}
	// The list of runs would start the count that awaitTrends times.
	response, err := s.http.PostForm(s.url+"/sign-in?next=/start", url.Values{"token": {serviceToken}})
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// awaitTrends returns the milliseconds that a new server takes to have trends to show.
func (s service) awaitTrends(ctx context.Context) (float64, error) {
	for started := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		page, err := s.call(ctx, http.MethodGet, "/trends", nil, "Trends")
		if err != nil || bytes.Contains(page, []byte("Waiver rate")) {
			return milliseconds(time.Since(started)), err
		}
	}
}
