// Package client talks to a Lacuna server.
//
// [Client.Gate] runs the whole loop in one call. The other methods are the
// single calls of the API, and [Verifier] checks its webhooks. Every request is
// safe to retry and is retried, as each POST carries an idempotency key.
package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// DefaultURL is where lacuna serve listens unless told otherwise.
const DefaultURL = "http://127.0.0.1:8080"

const (
	// defaultRetries waits about 16 s in all, which outlasts a server's restart.
	defaultRetries = 6
	// requestTimeout is a little over the longest wait that the server grants.
	requestTimeout = 6 * time.Minute
	// problemBytes bounds what is read of an error page, which may be a proxy's.
	problemBytes = 64 << 10
)

// Client calls one project of a server. It is safe for concurrent use.
type Client struct {
	base  string
	token string
	http  *retryablehttp.Client
}

// Option changes a default of [New].
type Option func(*Client)

// WithRetries sets how often a request is sent again after a network error or
// a temporary refusal. The default is 6.
func WithRetries(n int) Option { return func(c *Client) { c.http.RetryMax = n } }

// WithTransport sends requests through transport, for private TLS roots or tracing.
func WithTransport(transport http.RoundTripper) Option {
	return func(c *Client) { c.http.HTTPClient.Transport = transport }
}

// New returns a client of the server at baseURL.
func New(baseURL, token string, options ...Option) (*Client, error) {
	base, err := url.Parse(strings.TrimSpace(baseURL))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the server's URL must start with http:// or https:// and name a host")
	}
	if token = strings.TrimSpace(token); token == "" {
		return nil, errors.New("no API token: set LACUNA_TOKEN")
	}
	c := &Client{base: strings.TrimRight(base.String(), "/"), token: token, http: retryablehttp.NewClient()}
	c.http.Logger = nil
	c.http.RetryMax, c.http.RetryWaitMin = defaultRetries, 250*time.Millisecond
	c.http.CheckRetry, c.http.ErrorHandler = shouldRetry, retryablehttp.PassthroughErrorHandler
	c.http.HTTPClient.Timeout = requestTimeout
	// A followed redirect would turn a POST into a GET.
	c.http.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for _, option := range options {
		option(c)
	}
	return c, nil
}

// FromEnv returns a client of LACUNA_URL, or [DefaultURL], with LACUNA_TOKEN.
func FromEnv(options ...Option) (*Client, error) {
	return New(cmp.Or(os.Getenv("LACUNA_URL"), DefaultURL), os.Getenv("LACUNA_TOKEN"), options...)
}

// Problem is the server's refusal of a request, as RFC 9457 has it.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func (p *Problem) Error() string {
	return fmt.Sprintf("%s (HTTP %d)", cmp.Or(p.Detail, p.Title, http.StatusText(p.Status)), p.Status)
}

// statusOf is the HTTP status of a refusal, and 0 for any other error.
func statusOf(err error) int {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Status
	}
	return 0
}

func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	// The server marks the refusals that pass, such as a 409 for a request still in flight.
	if err == nil && response.StatusCode >= 400 && response.StatusCode < 500 {
		return response.Header.Get("Retry-After") != "", nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// call sends one request and decodes its answer. The input may be nil.
func call[T any](ctx context.Context, c *Client, method, path string, query url.Values, input Input) (*T, error) {
	request, err := c.newRequest(ctx, method, path, query, input)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= 300 {
		problem := &Problem{}
		// A body that is no problem document leaves the status to speak.
		_ = json.NewDecoder(io.LimitReader(response.Body, problemBytes)).Decode(problem)
		problem.Status = response.StatusCode
		return nil, problem
	}
	answer := new(T)
	if response.StatusCode == http.StatusNoContent {
		return answer, nil
	}
	if err := json.NewDecoder(response.Body).Decode(answer); err != nil {
		return nil, fmt.Errorf("%s %s: the answer is not Lacuna's: %w", method, path, err)
	}
	return answer, nil
}

func (c *Client) newRequest(ctx context.Context, method, path string, query url.Values, input Input) (*retryablehttp.Request, error) {
	var content body
	if input != nil {
		var err error
		if content, err = input.encode(); err != nil {
			return nil, err
		}
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, method, c.base+path, content.data)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Authorization", "Bearer "+c.token)
	if content.mediaType != "" {
		request.Header.Set("Content-Type", content.mediaType)
	}
	if method == http.MethodPost {
		request.Header.Set("Idempotency-Key", rand.Text())
	}
	return request, nil
}

// params is a query without its zero values, which the server fills with defaults.
func params(values map[string]any) url.Values {
	query := url.Values{}
	for name, value := range values {
		if value != "" && value != 0 && value != false && value != time.Duration(0) {
			if span, ok := value.(time.Duration); ok {
				value = duration(span)
			}
			query.Set(name, fmt.Sprint(value))
		}
	}
	return query
}

// duration spells a span for the API, which has no unit under a millisecond. Zero is empty.
func duration(span time.Duration) string {
	if span == 0 {
		return ""
	}
	return fmt.Sprintf("%dms", span.Milliseconds())
}
