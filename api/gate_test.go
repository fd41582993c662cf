package api_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestGate(t *testing.T) {
	scenarios{
		"five gaps go out signed, and their work completes the run": func(t *testing.T, p *project) {
			work := map[string]string{
				"capability-never-ran":   `{"name":"device-test"}`,
				"source-listed-not-read": `{"name":"read-up","read":["docs/CORE_TESTING.md"]}`,
				"subset-coverage":        `{"name":"render-assets","key":"rest","covered":{"asset":176}}`,
				"claim-without-evidence": `{"name":"preview","key":"rest","covered":{"target":["ios","web","desktop","tv"]}}`,
				"authored-not-executed":  `{"name":"unit-test","ran":[{"command":"./gradlew test","exit_code":0,"output":"BUILD SUCCESSFUL\n3 tests completed"}]}`,
			}
			receiver, endpoint := p.endpoint("")
			has(t, p.post("", testenv.Record(t, "mobile-release.json")), "status=incomplete", "gaps.#=5")
			for _, webhook := range receiver.Await("gap.dispatched", 5) {
				stage, expected := work[webhook.Text("data.category")]
				if !expected || !signedBy(t, endpoint.Text("secret"), webhook) {
					t.Fatalf("got %s", webhook.Raw)
				}
				delete(work, webhook.Text("data.category"))
				has(t, webhook, "data.run_id=r", "data.revision=1", "data.attempt=1")
				p.report(webhook.Text("data.id"), `{"stages":[`+stage+`]}`)
			}
			has(t, p.reviewed(), "status=complete", "resolved.#=5", "round=1")
			has(t, receiver.Await("run.completed", 1)[0], "data.status=complete", "data.revision=6")
		},
		"a real session with its test runs cut, and then whole": func(t *testing.T, p *project) {
			cut, whole := sessionWithAndWithoutTests(t)
			receiver, _ := p.endpoint("")
			gap := p.post("", cut).Text(`gaps.#(expects.kind=="test").id`)
			testenv.Eventually(t, "the claim is dispatched", func() bool {
				return slices.ContainsFunc(receiver.Got("gap.dispatched"), func(w testenv.Webhook) bool {
					return w.Text("data.id") == gap && w.Text("data.category") == "claim-without-evidence"
				})
			})
			has(t, p.post("", whole), "status=complete", `resolved.#(id=="`+gap+`").expects.kind=test`)
		},
	}.run(t)
}

// sessionWithAndWithoutTests returns the start of a corpus session that says its
// tests pass, with and without the calls that ran them.
func sessionWithAndWithoutTests(t *testing.T) (cut, whole string) {
	corpus := os.Getenv("LACUNA_TEST_CORPUS")
	session, err := os.ReadFile(filepath.Join(corpus, "claude-code", "claude-code-log__07f2e15c-a38b-454b-9148-60edc06de401.jsonl"))
	if err != nil {
		t.Skipf("LACUNA_TEST_CORPUS names no corpus with the session: %v", err)
	}
	testLines := []int{36, 39, 50, 53, 55}
	for i, line := range strings.SplitAfter(string(session), "\n")[:57] {
		if whole += line; !slices.Contains(testLines, i+1) {
			cut += line
		}
	}
	return cut, whole
}

func TestModel(t *testing.T) {
	t.Parallel()
	const record = `{"goal":"Rotate the signing key, then page the on-call engineer. The rollback story matters. Read docs/keys.md first.",
		"stages":[{"name":"rotate","read":["docs/keys.md"],"summary":"Rotated the signing key."}]}`
	proposal := func(action, quote, evidence string, kind critic.Kind, targets ...string) model.Proposal {
		return model.Proposal{Category: critic.CapabilityNeverRan, Severity: critic.High, Action: action, Quote: quote, Evidence: evidence, Expects: model.Expects{Kind: kind, Targets: targets}}
	}
	page := proposal("Page the on-call engineer", "page the on-call engineer", "nothing after L1", critic.KindStage, "page")

	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		kept := db.Open(t)
		serve := func(t *testing.T, replies ...modeltest.Reply) (*project, *modeltest.Server) {
			endpoint := modeltest.New(t, replies...)
			return newProject(t, testenv.Serve(t, db, endpoint.Env()...).URL, kept), endpoint
		}
		t.Run("one gap is dispatched and four proposals are dropped", func(t *testing.T) {
			p, _ := serve(t, modeltest.Propose(page,
				proposal("The rollback story deserves a look", "The rollback story matters", "nothing after L1", ""),
				proposal("Test the rollback", "The rollback story matters", "It seems thin.", critic.KindTest),
				proposal("Notify the auditors", "notify the auditors in writing", "nothing after L1", critic.KindMessage),
				proposal("Read docs/keys.md", "Read docs/keys.md first", "no read of docs/keys.md", critic.KindRead, "docs/keys.md"),
			), modeltest.Propose())
			receiver, _ := p.endpoint("")
			verdict := p.post("require=model", record)
			has(t, verdict, `critics=["rules","model"]`, "gaps.#=1", "gaps.0.found_by=model", "dropped.#=4")
			mentions(t, verdict.Text("dropped.#.reason"), "no-action", "no-evidence", "quote-not-found", "refuted")
			gap := receiver.Await("gap.dispatched", 1)[0].Text("data.id")
			mentions(t, p.Want(200, "GET /metrics", "").Raw, `lacuna_model_tokens_total{kind="prompt"}`, "lacuna_gaps_dispatched_total 1\n")

			p.report(gap, cannot)
			has(t, p.verdict(), "status=incomplete", "gaps.0.id="+gap)
			p.report(gap, ran("page"))
			has(t, p.verdict(), "status=complete")
		})
		t.Run("a refused key is an error at once", func(t *testing.T) {
			p, endpoint := serve(t, modeltest.Fail(401, "bad key \x00"), modeltest.Propose())
			receiver, _ := p.endpoint("")
			has(t, p.post("", ran("refused")), "status=error", `critics=["rules"]`)
			if asked := len(endpoint.Requests()); asked != 1 {
				t.Errorf("the model was asked %d times", asked)
			}
			mentions(t, receiver.Await("run.errored", 1)[0].Text("data.reason"), "401")
			has(t, p.Want(200, "POST /v1/runs/r/retry?wait=1m", ""), "status=complete")
		})
		t.Run("an endpoint that keeps failing is an error in the end", func(t *testing.T) {
			p, _ := serve(t, modeltest.Fail(500, "down"))
			has(t, p.post("", owing("outage")), "status=error", "pass=1", "gaps.#=1")
			has(t, p.Want(200, "POST /v1/gaps/claim", ""), "gaps.#=0")
		})
		t.Run("a pass over an older revision completes nothing", func(t *testing.T) {
			asked, answer := make(chan struct{}), make(chan struct{})
			p, _ := serve(t, func(w http.ResponseWriter, r modeltest.Request) {
				close(asked)
				<-answer
				modeltest.Propose()(w, r)
			}, modeltest.Propose())
			p.Want(202, "POST /v1/runs?id=r", ran("early"))
			<-asked
			p.Want(202, "POST /v1/runs?id=r", owing("late"))
			close(answer)
			has(t, p.verdict(), "status=incomplete", "revision=2", "pass=1")
		})
	})
}
