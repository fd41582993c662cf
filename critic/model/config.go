package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// The defaults of Config.
const (
	DefaultURL         = "https://api.openai.com/v1"
	defaultContext     = 32_768
	defaultBudget      = 500_000
	defaultConcurrency = 4
	defaultTimeout     = 2 * time.Minute
)

// An installed agent's models all have a large context, and each start of one has a
// fixed cost. They also think for longer than an endpoint's do by default.
const (
	agentContext = 128_000
	agentTimeout = 5 * time.Minute
)

const (
	// minContext leaves room for the prompt, the findings, one line and an answer.
	minContext = 4096
	// maxDefaultOutput keeps a large context from asking for more than a model may write.
	maxDefaultOutput = 16_384
)

// Config says which model to ask and what it may spend. Only Name is required.
type Config struct {
	// Name is the model or, on Azure, the deployment. The names claude-code, codex and
	// gemini-cli ask that installed agent, and may end in a colon and one of its models.
	Name string
	// URL is the endpoint's address without /chat/completions.
	URL string
	Key string
	// Reasoning, where set, is sent as reasoning_effort.
	Reasoning string
	// Temperature, where set, is sent. Some models repeat themselves without end at a low one.
	Temperature float32
	// Context is the most tokens that a request and its answer may take together.
	Context int
	// Output is the part of Context kept for the answer; a quarter by default.
	Output int
	// Budget is the most tokens that one run may spend over all its passes.
	Budget int
	// Concurrency is the most requests in flight.
	Concurrency int
	// Timeout bounds one request.
	Timeout time.Duration
	// Cache, where set, answers a request that has been answered before.
	Cache Cache
}

func (c Config) withDefaults() Config {
	if AgentProgram(c.Name) != "" {
		c.Context, c.Timeout = cmp.Or(c.Context, agentContext), cmp.Or(c.Timeout, agentTimeout)
	}
	c.URL = strings.TrimSuffix(strings.TrimRight(cmp.Or(c.URL, DefaultURL), "/"), "/chat/completions")
	c.Context = cmp.Or(c.Context, defaultContext)
	c.Output = cmp.Or(c.Output, min(c.Context/4, maxDefaultOutput))
	c.Budget = cmp.Or(c.Budget, defaultBudget)
	c.Concurrency = cmp.Or(c.Concurrency, defaultConcurrency)
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	return c
}

func (c Config) validate() error {
	address, err := url.Parse(c.URL)
	switch {
	case c.Name == "":
		return errors.New("LACUNA_MODEL must name a model")
	case err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return errors.New("LACUNA_MODEL_URL must be an http or https address, such as http://localhost:11434/v1")
	case address.User != nil || address.RawQuery != "":
		// The address appears in errors, and so in verdicts.
		return errors.New("LACUNA_MODEL_URL must have no password or query; the key goes in LACUNA_MODEL_KEY")
	case c.Context < minContext:
		return fmt.Errorf("LACUNA_MODEL_CONTEXT must be at least %d", minContext)
	case c.Context-c.Output < minContext*3/4:
		return fmt.Errorf("LACUNA_MODEL_OUTPUT must leave %d of LACUNA_MODEL_CONTEXT's %d tokens for the request", minContext*3/4, c.Context)
	}
	return nil
}
