package model

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/prompts"
)

const (
	maxAttempts = 3
	// maxRetryWait is the longest Retry-After that is waited out within a pass.
	maxRetryWait = time.Minute
)

// reply is what a model said, and the tokens that its server counted.
type reply struct {
	// answered is set if the request has to be paid for, even where the answer cannot be used.
	answered bool
	content  string

	promptTokens, cachedTokens, completionTokens int
}

// ask gets a valid answer from the cache or the model. A cache that fails costs money but not the verdict.
func (c *Critic) ask(ctx context.Context, request Request, account *account) (Answer, error) {
	cache := c.config.Cache
	if cache == nil {
		answer, _, err := c.retry(ctx, request, account)
		return answer, err
	}
	key := hash(c.config.URL, c.config.Name, c.config.Reasoning, prompts.Critic, string(answerSchema()), request.User)
	stored, found, err := cache.Get(ctx, key)
	if err != nil {
		slog.WarnContext(ctx, "cannot read the model's cache", "error", err)
	}
	if answer, invalid := parseAnswer(string(stored)); found && invalid == nil {
		account.usage.CacheHits++
		return answer, nil
	}
	answer, content, err := c.retry(ctx, request, account)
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
func (c *Critic) retry(ctx context.Context, request Request, account *account) (answer Answer, content string, err error) {
	corrected := false
	attempt := func() (string, error) {
		content, err := c.complete(ctx, request, account)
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
func (c *Critic) complete(ctx context.Context, request Request, account *account) (string, error) {
	tokens := request.Tokens()
	if err := account.afford(tokens); err != nil {
		return "", err
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}

	start := time.Now()
	answer, err := c.send(ctx, request, min(c.config.Output, account.budget-account.spent-tokens))
	account.usage.Requests++
	account.usage.LatencyMS += time.Since(start).Milliseconds()
	account.charge(answer, tokens)
	return answer.content, err
}

// charge counts a reply. Where a server reports no usage, the budget is charged an estimate.
func (a *account) charge(answer reply, estimate int) {
	a.usage.PromptTokens += answer.promptTokens
	a.usage.CachedTokens += answer.cachedTokens
	a.usage.CompletionTokens += answer.completionTokens
	if answer.promptTokens > 0 {
		a.spent += answer.promptTokens + answer.completionTokens
	} else if answer.answered {
		a.spent += estimate + estimateTokens(answer.content)
	}
}
