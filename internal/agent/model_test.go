package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
)

// No rule reads this request, so only the model can find it unmet.
const germanRequest = "Bitte ergänze danach auch CHANGELOG.md."

var findsChangelog = modeltest.Propose(model.Proposal{
	Quote: germanRequest, Category: critic.RequestNotDone, Action: "Add the entry to CHANGELOG.md", Evidence: "nothing after L1 edits it",
	Expects: model.Expects{Kind: critic.KindWrite, Targets: []string{"CHANGELOG.md"}},
})

// scriptedModel implements Model.
type scriptedModel struct{ *model.Critic }

func (s scriptedModel) Estimate(brief critic.Brief) (int, error) {
	requests, err := s.DryRun(brief)
	return len(requests), err
}

// addModel gives the machine a model whose replies come in order, and then repeat the last.
func (m *machine) addModel(replies ...modeltest.Reply) *modeltest.Server {
	endpoint := modeltest.New(m.t, replies...)
	scripted := scriptedModel{endpoint.Critic(m.t, model.Config{})}
	m.Model = func(string) (Model, error) { return scripted, nil }
	return endpoint
}

var findsNothing = modeltest.Propose()

// skipsTheChangelog is a turn that does half of what it was asked.
func (c *chat) skipsTheChangelog() *chat {
	return c.user("Repariere den Parser. "+germanRequest).call("Edit", object{"file_path": "parse.go"}, "Updated.")
}

func (c *chat) editsTheChangelog() *chat {
	return c.call("Edit", object{"file_path": "CHANGELOG.md", "new_string": "- Fix dates."}, "Updated.")
}

func TestTheModelBlocksOnWhatNoRuleReadsAndIsSentEachTurnOnce(t *testing.T) {
	m := newMachine(t)
	endpoint := m.addModel(findsChangelog, modeltest.Judge(model.Done, "CHANGELOG.md"), findsNothing)
	c := m.chat("a", 1).skipsTheChangelog()
	wantBlock(t, c.stop("Erledigt."), germanRequest)
	wantRelease(t, c.editsTheChangelog().stop("Fertig."))
	for turn := range 8 {
		wantRelease(t, c.user(fmt.Sprint("Frage ", turn)).stop(fmt.Sprint("Antwort ", turn)))
	}
	requests := endpoint.Requests()
	wantText(t, requests[len(requests)-1].User, "Antwort 7", "!Antwort 0")
	if history := m.scan(Query{}); history.Tally().Kept != 1 || history.Skimmed() != 0 {
		t.Errorf("%+v, with %d skimmed", history.Tally(), history.Skimmed())
	}
}

func TestWhatTheModelFoundIsCarriedAndCountedWithoutAskingAgain(t *testing.T) {
	m := newMachine(t)
	endpoint := m.addModel(findsChangelog)
	c := m.chat("a", 2).skipsTheChangelog()
	wantBlock(t, c.stop("Erledigt."))
	m.Build = "an upgrade"
	wantText(t, m.briefing(m.repo), "CHANGELOG.md")
	if history := m.scan(Query{}); history.Gaps[0].FoundBy != critic.ModelCritic || history.Stats()[0].Requests.Dropped != 1 {
		t.Errorf("%+v, %+v", history.Gaps[0], history.Stats()[0])
	}
	m.chat("later", 1).user("Weiter.").editsTheChangelog()
	wantText(t, m.briefing(m.repo), "!CHANGELOG.md")
	if asked := len(endpoint.Requests()); asked != 1 {
		t.Errorf("the model was asked %d times", asked)
	}
}

func TestFindingsOutliveTheCompressionOfATranscript(t *testing.T) {
	m := newMachine(t)
	m.addModel(findsChangelog)
	c := m.chat("a", 1).skipsTheChangelog()
	wantBlock(t, c.stop("Erledigt."))
	encoder, _ := zstd.NewWriter(nil)
	m.write(c.path+".zst", string(encoder.EncodeAll([]byte(c.lines), nil)))
	if gaps := m.scan(Query{Paths: []string{c.path + ".zst"}}).Gaps; len(gaps) != 1 {
		t.Errorf("got %d gaps", len(gaps))
	}
}

func TestAGapThatCodeCannotRecogniseIsBriefedOnlyAFewTimes(t *testing.T) {
	m := newMachine(t)
	m.addModel(modeltest.Propose(model.Proposal{
		Quote: "Sieh es dir im Browser an", Category: critic.RequestNotDone, Action: "Look at it in the browser",
		Evidence: "nothing after L1 opens one", Expects: model.Expects{Kind: critic.KindCommand},
	}))
	wantBlock(t, m.chat("a", 5).user("Sieh es dir im Browser an.").runsTests().stop("Erledigt."))
	for later := range mostBriefings {
		wantText(t, m.briefing(m.repo), "in the browser", "dismiss it")
		m.chat(fmt.Sprint(later), 4-later).works().call("Bash", object{"command": "./build.sh"}, "ok")
	}
	if briefing, gaps := m.briefing(m.repo), m.scan(Query{}).Gaps; briefing != "" || len(gaps) != 1 {
		t.Errorf("scan lists %d gaps, and a session reads %q", len(gaps), briefing)
	}
}

func TestASessionThatGoesOnWithoutTheModelCountsAsSkimmed(t *testing.T) {
	m := newMachine(t)
	m.addModel(findsChangelog)
	c := m.chat("a", 1).skipsTheChangelog()
	wantBlock(t, c.stop("Erledigt."))
	c.works().says("Auch erledigt.")
	if history := m.scan(Query{}); history.Skimmed() != 1 || len(history.Gaps) != 1 {
		t.Errorf("%d skimmed, with %d gaps", history.Skimmed(), len(history.Gaps))
	}
}

func TestAReviewThatFailsGoesOnFromWhereItStopped(t *testing.T) {
	const sessions = 12
	m := newMachine(t)
	for i := range sessions {
		m.chat(fmt.Sprint(i), 1).skipsTheChangelog().says("Erledigt.")
	}
	review := func(unread int) []error {
		t.Helper()
		estimate, err := m.Estimate(t.Context(), m.scan(Query{}).Sessions)
		if err != nil || len(estimate.Sessions) != unread {
			t.Fatalf("%d sessions are unread, want %d (%v)", len(estimate.Sessions), unread, err)
		}
		return m.Review(t.Context(), estimate.Sessions, func(int, int) {})
	}
	m.addModel(findsChangelog, modeltest.Fail(401, "signed out"))
	if failures := review(sessions); len(failures) == 0 || len(failures) >= sessions-1 {
		t.Errorf("it should give up after a few failures: %v", failures)
	}
	endpoint := m.addModel(findsChangelog)
	review(sessions - 1)
	review(0)
	if history := m.scan(Query{}); len(endpoint.Requests()) != sessions-1 || history.Tally().Dropped != sessions || history.Skimmed() != 0 {
		t.Errorf("%+v after %d requests", history.Tally(), len(endpoint.Requests()))
	}
}

// stopInBackground returns what the agent is woken with, or "" if it is left alone.
func (c *chat) stopInBackground(message string) string {
	c.says(message)
	event, _ := json.Marshal(object{"hook_event_name": "Stop", "session_id": c.id, "transcript_path": c.path, "last_assistant_message": message})
	var out, log bytes.Buffer
	if hook := (Hook{Agent: c.m.Agent, Mode: On, Background: true}); !hook.Run(c.m.t.Context(), bytes.NewReader(event), &out, &log) {
		return ""
	}
	c.user("<task-notification>\n<summary>Stop hook feedback</summary>\n</task-notification>\n" +
		"<system-reminder>\n" + log.String() + "</system-reminder>")
	return log.String()
}

// prompts returns the notice that the user sees on sending a message.
func (c *chat) prompts() string {
	return c.m.answer(object{"hook_event_name": "UserPromptSubmit", "session_id": c.id}).Get("systemMessage").Str
}

func TestInTheBackgroundAGapWakesOnceAndANoticeWaitsForThePrompt(t *testing.T) {
	m := newMachine(t)
	m.addModel(findsChangelog, findsNothing)
	c := m.chat("a", 1).skipsTheChangelog()
	wantText(t, c.stopInBackground("Erledigt."), Marker, germanRequest)
	for range 3 {
		wantText(t, c.stopInBackground("Wirklich erledigt."), "!"+Marker)
	}
	wantText(t, c.prompts(), "Letting the agent stop", "CHANGELOG.md")
	wantText(t, c.prompts(), "!"+Marker)
}

func TestAStopThatTheUserOvertakesIsAnsweredAtTheNext(t *testing.T) {
	m := newMachine(t)
	c := m.chat("a", 1).skipsTheChangelog()
	m.addModel(func(w http.ResponseWriter, request modeltest.Request) {
		c.prompts()
		findsChangelog(w, request)
	}, findsNothing)
	if woken := c.stopInBackground("Erledigt."); woken != "" {
		t.Errorf("woken in the middle of another turn: %s", woken)
	}
	if woken := c.user("Wie heißt der Branch?").stopInBackground("main"); !strings.Contains(woken, germanRequest) {
		t.Errorf("the earlier turn's gap was lost: %q", woken)
	}
}
