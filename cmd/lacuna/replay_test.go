package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	openai "github.com/sashabaranov/go-openai"

	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
)

// answersFile maps the hash of a request to what a capable model answered, given only that request.
const answersFile = "../../testdata/answers.json"

// TestReplayedAnswers holds the model critic to every expected gap of the prose records, and to no other.
// A change to the prompt or the digest changes the requests, so LACUNA_TEST_MODEL_URL must record their answers again.
func TestReplayedAnswers(t *testing.T) {
	recorded, err := os.ReadFile(answersFile)
	if err != nil {
		t.Fatal(err)
	}
	answers, used := map[string]string{}, map[string]string{}
	if err := json.Unmarshal(recorded, &answers); err != nil {
		t.Fatal(err)
	}
	live := os.Getenv("LACUNA_TEST_MODEL_URL")
	endpoint := modeltest.New(t, func(w http.ResponseWriter, request modeltest.Request) {
		sum := sha256.Sum256([]byte(request.System + "\n" + request.User))
		key := hex.EncodeToString(sum[:8])
		if answers[key] == "" && live != "" {
			answers[key] = askLiveModel(t, live, request.Body)
		}
		if used[key] = answers[key]; used[key] == "" {
			modeltest.Fail(http.StatusBadRequest, "no answer is recorded for this request; see docs/model-eval.md")(w, request)
			return
		}
		modeltest.Content(used[key], "stop")(w, request)
	})
	for _, name := range []string{"prose", "records"} {
		folder := filepath.Join("../../testdata", name)
		for _, want := range readExpectations(t, folder) {
			want.Prose = false
			t.Run(name+"/"+strings.Join(want.Args, " "), func(t *testing.T) { want.check(t, folder, endpoint.Env()...) })
		}
	}
	if live != "" {
		encoded, _ := json.MarshalIndent(used, "", " ")
		if err := os.WriteFile(answersFile, append(encoded, '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func askLiveModel(t *testing.T, url string, body []byte) string {
	body = bytes.Replace(body, []byte(`"model":"scripted"`), []byte(`"model":"`+os.Getenv("LACUNA_TEST_MODEL")+`"`), 1)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		t.Error(err)
		return ""
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + os.Getenv("LACUNA_TEST_MODEL_KEY")}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return ""
	}
	defer response.Body.Close()
	var chat openai.ChatCompletionResponse
	if err := json.NewDecoder(response.Body).Decode(&chat); err != nil || len(chat.Choices) == 0 {
		t.Errorf("the model answered %s: %v", response.Status, err)
		return ""
	}
	return chat.Choices[0].Message.Content
}
