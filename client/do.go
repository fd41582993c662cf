package client

import (
	"context"
	"encoding/json"
	"net/url"
)

// Do makes any call of /openapi.json that has no method of its own, and returns
// its answer. The path must be escaped; a body that is not nil is sent as JSON.
func (c *Client) Do(ctx context.Context, method, path string, query url.Values, body any) (json.RawMessage, error) {
	var input Input
	if body != nil {
		input = document{body}
	}
	answer, err := call[json.RawMessage](ctx, c, method, path, query, input)
	if err != nil {
		return nil, err
	}
	return *answer, nil
}
