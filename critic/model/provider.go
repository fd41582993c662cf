package model

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	openai "github.com/sashabaranov/go-openai"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/prompts"
)

const (
	// temperature is not 0, which go-openai omits, nor the smallest float, which
	// makes llama.cpp sample at random.
	temperature = 0.01
	maxAttempts = 3
	// maxRetryWait is the longest Retry-After that is waited out within a pass.
	maxRetryWait     = time.Minute
	maxResponseBytes = 8 << 20
)

// provider gets a valid answer from the cache or the endpoint.
type provider struct {
	config Config
	client *openai.Client
	slots  chan struct{}
	// reasons is set for a model that takes max_completion_tokens and no temperature.
	reasons atomic.Bool
}

func newProvider(config Config) *provider {
	options := openai.DefaultConfig(config.Key)
	options.BaseURL = config.URL
	options.HTTPClient = boundedClient{&http.Client{
		Timeout: config.Timeout,
		// The record goes to the configured address and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirected },
	}}
	p := &provider{config: config, client: openai.NewClientWithConfig(options), slots: make(chan struct{}, config.Concurrency)}
	p.reasons.Store(openai.NewReasoningValidator().Validate(openai.ChatCompletionRequest{Model: config.Name, MaxTokens: 1}) != nil)
	return p
}

// boundedClient caps a response, which go-openai would read whole.
type boundedClient struct{ client *http.Client }

func (b boundedClient) Do(request *http.Request) (*http.Response, error) {
	response, err := b.client.Do(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
	}
	return response, err
}

func (p *provider) chatRequest(user string, output int) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{
		Model: p.config.Name,
		Messages: []openai.ChatCompletionMessage{
			{Role: openai.ChatMessageRoleSystem, Content: prompts.Critic},
			{Role: openai.ChatMessageRoleUser, Content: user},
		},
		ResponseFormat: &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "obligations", Schema: answerSchema(), Strict: true},
		},
		ReasoningEffort: p.config.Reasoning,
	}
	if p.reasons.Load() {
		request.MaxCompletionTokens = output
	} else {
		request.MaxTokens, request.Temperature = output, temperature //nolint:staticcheck // Ollama reads only max_tokens
	}
	return request
}

// ask returns the answer to a request. A cache that fails costs money but not the verdict.
func (p *provider) ask(ctx context.Context, request Request, account *account) (Answer, error) {
	cache := p.config.Cache
	if cache == nil {
		answer, _, err := p.retry(ctx, request, account)
		return answer, err
	}
	key := hash(p.config.URL, p.config.Name, p.config.Reasoning, prompts.Critic, string(answerSchema()), request.User)
	stored, found, err := cache.Get(ctx, key)
	if err != nil {
		slog.WarnContext(ctx, "cannot read the model's cache", "error", err)
	}
	if answer, invalid := parseAnswer(string(stored)); found && invalid == nil {
		account.usage.CacheHits++
		return answer, nil
	}
	answer, content, err := p.retry(ctx, request, account)
	if err != nil {
		return Answer{}, err
	}
	// What has been paid for is kept even if the pass has just been cancelled.
	if err := cache.Put(context.WithoutCancel(ctx), key, []byte(content)); err != nil {
		slog.WarnContext(ctx, "cannot write the model's cache", "error", err)
	}
	return answer, nil
}

// retry asks until the answer is valid, the fault is permanent or the attempts run out.
func (p *provider) retry(ctx context.Context, request Request, account *account) (answer Answer, content string, err error) {
	corrected := false
	attempt := func() (string, error) {
		content, err := p.complete(ctx, request, account)
		if err != nil {
			return "", err
		}
		if answer, err = parseAnswer(content); err == nil {
			return content, nil
		}
		invalid := fmt.Errorf("the answer does not follow the schema: %w", err)
		if corrected {
			return "", permanent(fmt.Errorf("%w; use a model and server that support structured output", invalid))
		}
		// The same words would get the same answer.
		request.User += "Your last answer was refused: " + err.Error() + ". Answer with the JSON object only.\n"
		corrected = true
		return "", retryAfter(invalid, 0)
	}
	content, err = backoff.Retry(ctx, func() (string, error) {
		content, err := attempt()
		var wait *backoff.RetryAfterError
		if errors.Is(err, critic.ErrPermanent) || (errors.As(err, &wait) && wait.Duration > maxRetryWait) {
			return "", backoff.Permanent(err)
		}
		return content, err
	}, backoff.WithMaxTries(maxAttempts), backoff.WithMaxElapsedTime(0))
	return answer, content, err
}

// complete makes one request and returns the whole text of its answer.
func (p *provider) complete(ctx context.Context, request Request, account *account) (string, error) {
	tokens := request.Tokens()
	if err := account.afford(tokens); err != nil {
		return "", err
	}
	chat := p.chatRequest(request.User, min(p.config.Output, account.budget-account.spent-tokens))
	if err := openai.NewReasoningValidator().Validate(chat); err != nil {
		return "", permanent(fmt.Errorf("%w; change LACUNA_MODEL_REASONING", err))
	}
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}

	start := time.Now()
	response, err := p.client.CreateChatCompletion(ctx, chat)
	account.usage.Requests++
	account.usage.LatencyMS += time.Since(start).Milliseconds()
	if err != nil {
		if chat.Temperature > 0 && refusesSampling(err) {
			// A deployment's name does not say that a reasoning model is behind it.
			p.reasons.Store(true)
			return "", retryAfter(errors.New("the model refuses max_tokens or temperature"), 0)
		}
		return "", p.explain(err, response.Header())
	}
	account.charge(response, tokens)
	return p.content(response, request)
}

// charge counts a response. Where a server reports no usage, the budget is charged an estimate.
func (a *account) charge(response openai.ChatCompletionResponse, estimate int) {
	usage := response.Usage
	a.usage.PromptTokens += usage.PromptTokens
	a.usage.CompletionTokens += usage.CompletionTokens
	if usage.PromptTokensDetails != nil {
		a.usage.CachedTokens += usage.PromptTokensDetails.CachedTokens
	}
	if usage.PromptTokens > 0 {
		a.spent += max(usage.TotalTokens, usage.PromptTokens+usage.CompletionTokens)
		return
	}
	a.spent += estimate
	for _, choice := range response.Choices {
		a.spent += estimateTokens(choice.Message.Content)
	}
}
