package testenv

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// Client makes plain HTTP calls, so that tests see the API as any language does.
type Client struct {
	T          testing.TB
	URL, Token string
}

// Answer is a response, with its body ready for gjson paths.
type Answer struct {
	gjson.Result
	Status int
	Header http.Header
}

// Text returns the value at a gjson path.
func (a Answer) Text(path string) string { return a.Get(path).String() }

// Try makes a call such as "POST /v1/runs", with headers given as name, value, name, value.
func (c Client) Try(call, body string, headers ...string) (Answer, error) {
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequest(method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return Answer{}, err
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	answer := Answer{Result: gjson.ParseBytes(data), Status: response.StatusCode, Header: response.Header}
	answer.Raw = string(data)
	return answer, err
}

// Want is Try that fails the test unless the answer has status.
func (c Client) Want(status int, call, body string, headers ...string) Answer {
	c.T.Helper()
	answer, err := c.Try(call, body, headers...)
	if err != nil || answer.Status != status {
		c.T.Fatalf("%s: got %d, want %d: %v %.2000s", call, answer.Status, status, err, answer.Raw)
	}
	return answer
}

// As returns a client with another token.
func (c Client) As(token string) Client {
	c.Token = token
	return c
}

// Record returns a file of testdata/records.
func Record(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(Root(), "testdata", "records", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
