package model

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic/internal/secrets"
	"github.com/lacuna-critic/lacuna/prompts"
)

// smallestWindow is the least context that a server is run with. A request under it is never truncated.
const smallestWindow = 2048

var (
	errCutOff     = errors.New("the answer was cut off at the token limit; raise LACUNA_MODEL_OUTPUT and LACUNA_MODEL_CONTEXT")
	errRedirected = errors.New("the endpoint redirects; set LACUNA_MODEL_URL to its final address")
)

// unusable returns the error in a response that go-openai takes for a success, such as a refusal or a
// cut-off answer. read is how many prompt tokens the server says that it read.
func (e *endpoint) unusable(choice openai.ChatCompletionChoice, request Request, read int) error {
	switch finish := string(choice.FinishReason); {
	case truncated(request, read):
		return permanent(fmt.Errorf(
			"the server read only %d of about %d tokens; raise its context (OLLAMA_CONTEXT_LENGTH for Ollama) to %d, or lower LACUNA_MODEL_CONTEXT",
			read, request.Tokens(), e.config.Context))
	case choice.Message.Refusal != "":
		return permanent(fmt.Errorf("the model refused: %s", e.quote(choice.Message.Refusal)))
	case strings.HasPrefix(finish, string(openai.FinishReasonContentFilter)):
		// Gemini adds the filter's name, as in "content_filter: RECITATION".
		return permanent(fmt.Errorf("the provider's content filter withheld the answer (%s)", e.quote(finish)))
	case finish == "error":
		// OpenRouter has already sent its 200 when the provider behind it fails.
		return errors.New("the provider failed while the model was answering")
	case choice.FinishReason == openai.FinishReasonLength:
		return permanent(errCutOff)
	}
	return nil
}

// truncated reports whether the server silently dropped part of the request.
// Tokenizers spend at least a token on a word, and a server that truncates keeps half or less.
func truncated(request Request, read int) bool {
	return read > 0 && request.Tokens() > smallestWindow && read < len(words(prompts.Critic))+len(words(request.User))
}

// rejection returns the status and words of an HTTP error, in either of go-openai's shapes.
func rejection(err error) (status int, message string) {
	if other, ok := errors.AsType[*openai.RequestError](err); ok {
		return other.HTTPStatusCode, string(other.Body)
	}
	if api, ok := errors.AsType[*openai.APIError](err); ok {
		if code, named := api.Code.(string); named && code != "" {
			return api.HTTPStatusCode, api.Message + " (" + code + ")"
		}
		return api.HTTPStatusCode, api.Message
	}
	return 0, ""
}

func refusesMaxTokens(err error) bool {
	status, message := rejection(err)
	return status == http.StatusBadRequest && containsAny(message, "max_completion_tokens") && !tooLong(message)
}

func tooLong(message string) bool {
	return containsAny(message, "context length", "context_length", "context size", "context window", "too long", "too large", "token count")
}

func containsAny(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// explain says what failed and what to change, and marks what no retry can fix.
func (e *endpoint) explain(err error, header http.Header) error {
	status, message := rejection(err)
	if status == 0 {
		return e.explainTransport(err)
	}
	fault := fmt.Errorf("%s answered %d: %s", e.config.URL, status, e.quote(message))
	advise := func(advice string) error { return permanent(fmt.Errorf("%w; %s", fault, advice)) }
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return advise("check LACUNA_MODEL_KEY")
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return advise("check LACUNA_MODEL, and LACUNA_MODEL_URL, which usually ends in /v1")
	case status == http.StatusPaymentRequired || containsAny(message, "insufficient_quota"):
		return advise("check the account's credit")
	case status == http.StatusRequestEntityTooLarge || (status < http.StatusInternalServerError && tooLong(message)):
		return advise("lower LACUNA_MODEL_CONTEXT to what the model takes")
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooManyRequests,
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		if wait, given := requestedWait(header.Get("Retry-After"), message); given {
			return retryAfter(fault, wait)
		}
		return fault
	}
	return permanent(fault)
}

func (e *endpoint) explainTransport(err error) error {
	var timeout net.Error
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.Is(err, errRedirected):
		return permanent(errRedirected)
	case errors.As(err, &certificate), errors.Is(err, http.ErrSchemeMismatch), errors.Is(err, openai.ErrChatCompletionInvalidModel):
		return permanent(err)
	case errors.As(err, &timeout) && timeout.Timeout():
		return fmt.Errorf("%s did not answer in time; LACUNA_MODEL_TIMEOUT is %s", e.config.URL, e.config.Timeout)
	}
	return fmt.Errorf("no answer from %s: %s; check LACUNA_MODEL_URL and that the server is up", e.config.URL, e.quote(err.Error()))
}

const quoteBytes = 300

// quote makes a provider's words fit for a verdict. Some servers echo the key.
func (e *endpoint) quote(message string) string {
	if e.config.Key != "" {
		message = strings.ReplaceAll(message, e.config.Key, "[key]")
	}
	return quoteRedacted(message)
}

func quoteRedacted(message string) string {
	return clip(secrets.Replace(message, func(string) string { return "[REDACTED]" }), quoteBytes)
}

// requestedWait reads Retry-After, or else the RetryInfo that Gemini puts in the body, which is a list of errors.
func requestedWait(value, body string) (time.Duration, bool) {
	if wait, err := time.ParseDuration(gjson.Get(body, "0.error.details.#.retryDelay|0").Str); err == nil && value == "" {
		return wait, true
	}
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	date, err := http.ParseTime(value)
	return max(time.Until(date), 0), err == nil
}

// delayedError is a fault that may pass after a stated wait.
type delayedError struct {
	error
	wait time.Duration
}

func retryAfter(err error, wait time.Duration) error { return delayedError{err, wait} }

func (e delayedError) Unwrap() []error {
	return []error{e.error, &backoff.RetryAfterError{Duration: e.wait}}
}

// RetryAfter tells a queue how long the provider asked it to stay away.
func (e delayedError) RetryAfter() time.Duration { return e.wait }
