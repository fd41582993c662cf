package model_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
)

const nothingOwed = `{"gaps":[],"closed":[]}`

func choice(message, finish string) modeltest.Reply {
	return modeltest.Raw(200, fmt.Sprintf(`{"choices":[{"finish_reason":%q,"message":%s}]}`, finish, message))
}

func TestNoProviderFaultGivesComplete(t *testing.T) {
	for name, test := range map[string]struct {
		reply     modeltest.Reply
		timeout   time.Duration
		requests  int
		permanent bool
		says      string
	}{
		"rate limit":        {reply: modeltest.Fail(429, "slow down"), requests: 3, says: "slow down"},
		"long Retry-After":  {reply: modeltest.Raw(429, "{}", "Retry-After", "3600"), requests: 1, says: "429"},
		"Retry-After date":  {reply: modeltest.Raw(503, "", "Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)), requests: 1, says: "503"},
		"server error":      {reply: modeltest.Fail(500, "oops"), requests: 3, says: "oops"},
		"gateway page":      {reply: modeltest.Raw(502, "<html>\x00bad\xff\ngateway"), requests: 3, says: "gateway"},
		"timeout":           {reply: modeltest.Hang(), timeout: 200 * time.Millisecond, requests: 3, says: "LACUNA_MODEL_TIMEOUT"},
		"no choices":        {reply: modeltest.Raw(200, `{"choices":[]}`), requests: 3, says: "no choices"},
		"not a chat API":    {reply: modeltest.Raw(200, "<html>"), requests: 3, says: "LACUNA_MODEL_URL"},
		"endless body":      {reply: modeltest.Raw(200, `{"id":"`+strings.Repeat("x", 9<<20)), requests: 3, says: "too large"},
		"no credit":         {reply: modeltest.Raw(429, `{"error":{"message":"quota","code":"insufficient_quota"}}`), requests: 1, permanent: true, says: "credit"},
		"wrong key":         {reply: modeltest.Fail(401, "bad key hunter2-key"), requests: 1, permanent: true, says: "LACUNA_MODEL_KEY"},
		"unknown model":     {reply: modeltest.Fail(404, "no such model"), requests: 1, permanent: true, says: "check LACUNA_MODEL"},
		"error in an array": {reply: modeltest.Raw(400, `[{"error":{"message":"unknown field"}}]`), requests: 1, permanent: true, says: "unknown field"},
		"past the context":  {reply: modeltest.Fail(400, "maximum context length is 4096"), requests: 1, permanent: true, says: "LACUNA_MODEL_CONTEXT"},
		"redirect":          {reply: modeltest.Raw(307, "", "Location", "/v1/chat/completions"), requests: 1, permanent: true, says: "redirects"},
		"refusal":           {reply: choice(`{"refusal":"I will not"}`, "stop"), requests: 1, permanent: true, says: "I will not"},
		"content filter":    {reply: modeltest.Content(nothingOwed, "content_filter"), requests: 1, permanent: true, says: "filter"},
		"Gemini's filter":   {reply: modeltest.Content("", "content_filter: RECITATION"), requests: 1, permanent: true, says: "RECITATION"},
		"upstream failure":  {reply: modeltest.Content("", "error"), requests: 3, says: "provider failed"},
		"cut off":           {reply: modeltest.Content(nothingOwed, "length"), requests: 1, permanent: true, says: "LACUNA_MODEL_OUTPUT"},
		"invalid JSON":      {reply: modeltest.Content(`{"gaps":[{"at"`, "stop"), requests: 2, permanent: true, says: "schema"},
		"empty content":     {reply: choice(`{"content":null}`, "stop"), requests: 2, permanent: true, says: "no JSON object"},
		"prose":             {reply: modeltest.Content("Looks complete to me.", "stop"), requests: 2, permanent: true, says: "no JSON object"},
		"another object":    {reply: modeltest.Content(`{"missing":[]}`, "stop"), requests: 2, permanent: true, says: "gaps"},
		"unknown category":  {reply: modeltest.Content(`{"gaps":[{"category":"style"}]}`, "stop"), requests: 2, permanent: true, says: "style"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cache := model.DirCache(t.TempDir())
			r := newRun(t, model.Config{Key: "hunter2-key", Timeout: test.timeout, Cache: cache}, test.reply)
			verdict, err := r.try(read(t, launch))
			if err == nil || verdict.Status != critic.StatusError {
				t.Fatalf("status %s, error %v", verdict.Status, err)
			}
			if errors.Is(err, critic.ErrPermanent) != test.permanent || verdict.Usage.Requests != test.requests {
				t.Errorf("after %d requests, want %d and permanent=%t: %v", verdict.Usage.Requests, test.requests, test.permanent, err)
			}
			if !strings.Contains(verdict.Reason, test.says) || strings.Contains(verdict.Reason, "hunter2") || strings.ContainsAny(verdict.Reason, "\x00\n") {
				t.Errorf("reason %q should say %q, on one line, without the key", verdict.Reason, test.says)
			}
			if test.permanent {
				if verdict, _ := r.try(read(t, launch)); verdict.Status != critic.StatusError {
					t.Errorf("the failure was remembered as an answer: %s", verdict.Status)
				}
			}
		})
	}
}

func TestRecoverableAnswers(t *testing.T) {
	encoded, _ := json.Marshal(model.Answer{Gaps: []model.Proposal{legalApproval}})
	answer := string(encoded)
	for name, replies := range map[string][]modeltest.Reply{
		"after a 429 and a 503": {modeltest.Fail(429, ""), modeltest.Fail(503, ""), modeltest.Propose(legalApproval)},
		"after a correction":    {modeltest.Content("Sure!", "stop"), modeltest.Propose(legalApproval)},
		"in a code fence":       {modeltest.Content("Here:\n```json\n"+answer+"\n```", "stop")},
		"before prose":          {modeltest.Content(answer+"\nThat is the {only} gap.", "stop")},
		"after thinking":        {modeltest.Content("<think>{hm}</think>"+answer, "stop")},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := newRun(t, model.Config{}, replies...).pass(read(t, launch))
			if len(verdict.Gaps) != 1 || verdict.Usage.Requests != len(replies) {
				t.Errorf("%d gaps after %d requests", len(verdict.Gaps), verdict.Usage.Requests)
			}
		})
	}
}

func TestALongRetryAfterReachesTheQueue(t *testing.T) {
	const geminiQuota = `{"error":{"code":429,"message":"You exceeded your current quota.","status":"RESOURCE_EXHAUSTED","details":[
		{"@type":"type.googleapis.com/google.rpc.QuotaFailure"},{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"3600s"}]}}`
	for _, reply := range []modeltest.Reply{modeltest.Raw(429, "", "Retry-After", "3600"), modeltest.Raw(429, "["+geminiQuota+"]")} {
		_, err := newRun(t, model.Config{}, reply).try(read(t, launch))
		var delayed interface{ RetryAfter() time.Duration }
		if !errors.As(err, &delayed) || delayed.RetryAfter() != time.Hour {
			t.Errorf("got %v", err)
		}
	}
}

func TestTemperatureIsSentOnlyWhenSet(t *testing.T) {
	for temperature, want := range map[float32]string{0: "", 0.5: "0.5"} {
		r := newRun(t, model.Config{Temperature: temperature})
		r.pass(read(t, launch))
		if got := gjson.GetBytes(r.Requests()[0].Body, "temperature").Raw; got != want {
			t.Errorf("sent %q, want %q", got, want)
		}
	}
}

func TestSilentTruncationIsAnError(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Raw(200,
		`{"choices":[{"finish_reason":"stop","message":{"content":"{\"gaps\":[]}"}}],"usage":{"prompt_tokens":2048}}`))
	_, err := r.try(longChat(t, 150))
	if !errors.Is(err, critic.ErrPermanent) || !strings.Contains(err.Error(), "read only 2048") {
		t.Errorf("got %v", err)
	}
}

func TestACutOffAnswerIsAskedAgainInHalves(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Content(`{"gaps":[`, "length"), modeltest.Propose())
	r.pass(longChat(t, 30))
	requests := r.Requests()
	sent := func(i int, text string) bool { return strings.Contains(requests[i].User, text) }
	if len(requests) != 3 || !sent(1, "topic 0 ") || !sent(2, "topic 29 ") || sent(2, "topic 0 ") {
		t.Errorf("%d requests; the last is %s", len(requests), r.lastRequest())
	}
}

func TestReasoningModels(t *testing.T) {
	sentMaxTokens := func(request modeltest.Request) bool {
		var body map[string]any
		if err := json.Unmarshal(request.Body, &body); err != nil {
			t.Fatal(err)
		}
		if (body["max_tokens"] == nil) == (body["max_completion_tokens"] == nil) {
			t.Fatalf("mixed parameters in %v", body)
		}
		return body["max_tokens"] != nil
	}
	for name, want := range map[string]bool{"gpt-4.1-mini": true, "qwen3:8b": true, "gpt-5-mini": false, "o4-mini": false} {
		r := newRun(t, model.Config{Name: name, Reasoning: "low"})
		r.pass(read(t, launch))
		if request := r.Requests()[0]; sentMaxTokens(request) != want || !strings.Contains(string(request.Body), `"reasoning_effort":"low"`) {
			t.Errorf("%s: max_tokens sent should be %t, with the effort", name, want)
		}
	}

	r := newRun(t, model.Config{Name: "our-deployment"},
		modeltest.Fail(400, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."), modeltest.Propose())
	r.pass(read(t, launch))
	r.pass(longChat(t, 2))
	if requests := r.Requests(); len(requests) != 3 || !sentMaxTokens(requests[0]) || sentMaxTokens(requests[1]) || sentMaxTokens(requests[2]) {
		t.Errorf("the refusal was not learnt in %d requests", len(requests))
	}
}

func TestConcurrencyIsBounded(t *testing.T) {
	const bound, passes = 2, 8
	var inFlight atomic.Int32
	var full sync.Once
	release := make(chan struct{})
	r := newRun(t, model.Config{Concurrency: bound}, func(w http.ResponseWriter, request modeltest.Request) {
		switch now := inFlight.Add(1); {
		case now > bound:
			t.Errorf("%d requests in flight", now)
		case now == bound:
			// The pause gives a request past the bound its chance to arrive.
			full.Do(func() { time.AfterFunc(50*time.Millisecond, func() { close(release) }) })
		}
		<-release
		inFlight.Add(-1)
		modeltest.Propose()(w, request)
	})
	record := read(t, launch)
	var group sync.WaitGroup
	for range passes {
		group.Go(func() {
			if _, err := r.critic.Pass(t.Context(), record, critic.Prior{}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}
