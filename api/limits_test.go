package api_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func zipped(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return out.String()
}

func form(files ...string) (body, contentType string) {
	var out bytes.Buffer
	writer := multipart.NewWriter(&out)
	for i, content := range files {
		file, _ := writer.CreateFormFile("file", fmt.Sprint("file", i))
		_, _ = file.Write([]byte(content))
	}
	_ = writer.Close()
	return out.String(), writer.FormDataContentType()
}

func padded(size int) string { return ran("a") + strings.Repeat(" ", size-len(ran("a"))) }

func TestInput(t *testing.T) {
	scenarios{
		"bad input names its cause": func(t *testing.T, p *project) {
			for body, cause := range map[string]string{
				"":                                       "empty",
				`{"stages":[`:                            "line 1",
				testenv.Record(t, "misspelt-key.json"):   "did you mean",
				testenv.Record(t, "empty-record.json"):   "no stage",
				`{"context":` + strings.Repeat("[", 1e5): "nest",
				`{"id":"a\nb","stages":[{"name":"a"}]}`:  "control character",
			} {
				mentions(t, p.Want(422, "POST /v1/runs", body).Text("detail"), cause)
			}
			for _, query := range []string{"requier=model", "wait=soon", "max_rounds=0", "draft=maybe", "id=%00", "id=a&id=b"} {
				p.Want(400, "POST /v1/runs?"+query, ran("a"))
			}
			p.Want(415, "POST /v1/runs", ran("a"), "Content-Encoding", "br")
			p.Want(400, "POST /v1/runs", ran("a"), "Content-Encoding", "gzip")
			p.Want(400, "POST /v1/runs", zipped(zipped(ran("a"))))
			has(t, p.Want(200, "GET /v1/runs", ""), "runs.#=0")
			p.Want(404, "GET /v1/nothing", "")
			mentions(t, p.Want(405, "PUT /v1/runs", "").Header.Get("Allow"), "GET, POST")
		},
		"a record as people send it": func(t *testing.T, p *project) {
			for _, body := range []string{"\ufeff" + owing("a") + "\r\n", "declared:\r\n  capabilities: [a]\r\n", zipped(owing("a"))} {
				has(t, p.Want(200, "POST /v1/runs?wait=1m", body, "Content-Type", "application/x-www-form-urlencoded"), "gaps.#=1")
			}
			has(t, p.Want(200, "POST /v1/runs?wait=60", zipped(owing("a")), "Content-Encoding", "gzip"), "gaps.#=1")
			gap := p.post("", "{\"goal\":\"\\u0000\",\"declared\":{\"capabilities\":[\"a\\u0000\xff\"]},\"stages\":[{\"by\":\"\\u0000\",\"ran\":[{\"command\":\"cat x\",\"output\":\"\\u0000\xff\\ud800\"}]}]}").Text("gaps.0.id")
			p.report(gap, `{"error":"\u0000"}`)
			p.Want(200, "POST /v1/gaps/"+gap+"/waive", `{"reason":"\u0000 fine"}`)
			has(t, p.verdict(), "status=complete")
		},
		"several files make one run": func(t *testing.T, p *project) {
			body, contentType := form(owing("a", "b"), zipped(ran("a")))
			has(t, p.Want(200, "POST /v1/runs?wait=1m", body, "Content-Type", contentType), "gaps.#=1", "gaps.0.at.file=file0")
			p.Want(400, "POST /v1/runs", body[:len(body)-40], "Content-Type", contentType)
		},
		"size is counted after decompression": func(_ *testing.T, p *project) {
			p.Want(202, "POST /v1/runs", padded(1<<20))
			p.Want(202, "POST /v1/runs", zipped(padded(1<<20)), "Content-Encoding", "gzip")
			p.Want(413, "POST /v1/runs", zipped(padded(1<<20+1)), "Content-Encoding", "gzip")
			p.Want(413, "POST /v1/runs", zipped(padded(8<<20)))
			body, contentType := form(zipped(padded(600<<10)), zipped(padded(600<<10)))
			p.Want(413, "POST /v1/runs", body, "Content-Type", contentType)
			p.Want(413, "POST /v1/runs", padded(16<<20))
			p.Want(413, "POST /v1/runs", padded(1<<20+1), "Expect", "100-continue")
		},
		"a run cannot grow without end": func(_ *testing.T, p *project) {
			p.post("draft", ran("a"))
			stage := func(i int) string {
				return fmt.Sprintf(`{"stages":[{"name":"s%d","summary":%q}]}`, i, strings.Repeat("word ", 190e3))
			}
			for i := range 4 {
				p.Want(202, "POST /v1/runs/r/stages?draft", stage(i))
			}
			p.Want(413, "POST /v1/runs/r/stages?draft", stage(4))
		},
		"only so many callers wait": func(t *testing.T, p *project) {
			p.post("draft", ran("a"))
			var waiting sync.WaitGroup
			answers := make(chan int, 3)
			for range 3 {
				waiting.Go(func() {
					answer, _ := p.Try("GET /v1/runs/r?wait=1m&until=settled", "")
					answers <- answer.Status
				})
			}
			if first := <-answers; first != http.StatusTooManyRequests {
				t.Errorf("the third caller got %d", first)
			}
			has(t, p.neighbour().post("", ran("a")), "status=complete")
			p.Want(202, "POST /v1/runs/r/review", "")
			waiting.Wait()
			if a, b := <-answers, <-answers; a != 200 || b != 200 {
				t.Errorf("the others got %d and %d", a, b)
			}
		},
	}.run(t, "LACUNA_MAX_BODY_MIB=1", "LACUNA_MAX_WAITING=2")
}

func TestRate(t *testing.T) {
	scenarios{"a flood is refused, and only that project's": func(t *testing.T, p *project) {
		var answer testenv.Answer
		for i := 0; i < 200 && answer.Status != http.StatusTooManyRequests; i++ {
			answer, _ = p.Try("GET /v1/whoami", "")
		}
		mentions(t, answer.Header.Get("Retry-After"), "1")
		p.neighbour().Want(200, "GET /v1/whoami", "")
	}}.run(t, "LACUNA_RATE=1")
}

func TestIdempotency(t *testing.T) {
	const key = "Idempotency-Key"
	scenarios{
		"a repeat gets the first answer": func(t *testing.T, p *project) {
			p.Want(422, "POST /v1/runs", "", key, "k")
			first := p.Want(202, "POST /v1/runs", ran("a"), key, "k")
			again := p.Want(202, "POST /v1/runs", ran("a"), key, `"k"`)
			if again.Raw != first.Raw || again.Header.Get("Idempotent-Replayed") != "true" {
				t.Errorf("%s\nbecame\n%s", first.Raw, again.Raw)
			}
			p.Want(422, "POST /v1/runs", ran("b"), key, "k")
			has(t, p.Want(200, "GET /v1/runs", ""), "runs.#=1")
			p.withRole(store.RolePipeline).Want(202, "POST /v1/runs", ran("b"), key, "k")
		},
		"a repeat while the first still waits": func(t *testing.T, p *project) {
			const call = "POST /v1/runs?id=r&wait=1m&until=settled"
			first := make(chan testenv.Answer)
			go func() { answer, _ := p.Try(call, owing("a"), key, "k"); first <- answer }()
			gap := p.Want(200, "POST /v1/gaps/claim", `{"wait":"1m"}`).Text("gaps.0.id")
			mentions(t, p.Want(409, call, owing("a"), key, "k").Header.Get("Retry-After"), "1")
			p.report(gap, ran("a"))
			has(t, <-first, "status=complete")
			has(t, p.Want(200, call, owing("a"), key, "k"), "status=complete")
		},
	}.run(t)
}

func TestNoSecretIsStored(t *testing.T) {
	t.Parallel()
	db, leaked := testenv.SQLite(t), "ghp_"+strings.Repeat("aB3", 12)
	server := testenv.Serve(t, db, "LACUNA_LOG_LEVEL=debug")
	made := server.Want(201, "POST /v1/tokens", `{"name":"ci","role":"pipeline"}`, "Idempotency-Key", "k").Text("secret")
	has(t, server.Want(201, "POST /v1/tokens", `{"name":"ci","role":"pipeline"}`, "Idempotency-Key", "k"), "secret="+made)
	gap := server.Want(200, "POST /v1/runs?id=r&wait=1m", `{"goal":"use `+leaked+`","declared":{"checks":["deploy `+leaked+`"]}}`).Text("gaps.0.id")
	server.Want(202, "POST /v1/gaps/"+gap+"/result", `{"error":"refused `+leaked+`"}`)
	server.Want(200, "POST /v1/gaps/"+gap+"/waive", `{"reason":"lost `+leaked+`"}`)
	kept := server.Want(200, "GET /v1/runs/r/record", "").Raw
	if code := server.Stop(); code != 0 {
		t.Errorf("exit code %d", code)
	}
	file, err := os.ReadFile(filepath.Join(db.Dir, "lacuna.db"))
	if err != nil {
		t.Fatal(err)
	}
	kept += string(file) + server.Log()
	mentions(t, kept, "refused ", "lost ")
	for _, secret := range []string{leaked, made, server.Token} {
		if strings.Contains(kept, secret) {
			t.Errorf("%s was kept", secret)
		}
	}
}
