package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	openai "github.com/sashabaranov/go-openai"

	"github.com/lacuna-critic/lacuna/prompts"
)

const maxResponseBytes = 8 << 20

// endpoint is a model behind an OpenAI-compatible API.
type endpoint struct {
	config Config
	client *openai.Client
	// isReasoningModel is set for a model that takes max_completion_tokens in place of max_tokens.
	isReasoningModel atomic.Bool
}

func newEndpoint(config Config) *endpoint {
	options := openai.DefaultConfig(config.Key)
	options.BaseURL = config.URL
	options.HTTPClient = boundedClient{&http.Client{
		Timeout: config.Timeout,
		// The record goes to the configured address and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirected },
	}}
	e := &endpoint{config: config, client: openai.NewClientWithConfig(options)}
	e.isReasoningModel.Store(openai.NewReasoningValidator().Validate(openai.ChatCompletionRequest{Model: config.Name, MaxTokens: 1}) != nil)
	return e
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

func (e *endpoint) chatRequest(user string, output int) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{
		Model: e.config.Name,
		Messages: []openai.ChatCompletionMessage{
			{Role: openai.ChatMessageRoleSystem, Content: prompts.Critic},
			{Role: openai.ChatMessageRoleUser, Content: user},
		},
		ResponseFormat: &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "obligations", Schema: answerSchema(), Strict: true},
		},
		ReasoningEffort: e.config.Reasoning,
		Temperature:     e.config.Temperature,
	}
	if e.isReasoningModel.Load() {
		request.MaxCompletionTokens = output
	} else {
		request.MaxTokens = output //nolint:staticcheck // Ollama reads only max_tokens
	}
	return request
}

func (e *endpoint) send(ctx context.Context, request Request, output int) (reply, error) {
	chat := e.chatRequest(request.User, output)
	if err := openai.NewReasoningValidator().Validate(chat); err != nil {
		return reply{}, permanent(fmt.Errorf("%w; change LACUNA_MODEL_REASONING or LACUNA_MODEL_TEMPERATURE", err))
	}
	response, err := e.client.CreateChatCompletion(ctx, chat)
	if err != nil {
		if chat.MaxCompletionTokens == 0 && refusesMaxTokens(err) {
			// A deployment's name does not say that a reasoning model is behind it.
			e.isReasoningModel.Store(true)
			return reply{}, retryAfter(errors.New("the model refuses max_tokens"), 0)
		}
		return reply{}, e.explain(err, response.Header())
	}
	usage := response.Usage
	answered := reply{
		answered: true, promptTokens: usage.PromptTokens,
		// Some servers count reasoning only in the total.
		completionTokens: max(usage.CompletionTokens, usage.TotalTokens-usage.PromptTokens),
	}
	if usage.PromptTokensDetails != nil {
		answered.cachedTokens = usage.PromptTokensDetails.CachedTokens
	}
	if len(response.Choices) == 0 {
		return answered, errors.New("the response has no choices")
	}
	answered.content = response.Choices[0].Message.Content
	return answered, e.unusable(response.Choices[0], request, usage.PromptTokens)
}
