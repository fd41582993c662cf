package main

import (
	"errors"

	"github.com/lacuna-critic/lacuna/api"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/store"
)

func splitSpans(body []byte, isProtobuf bool) ([]*store.Span, error) {
	spans, err := formats.SplitOTLP(body, isProtobuf)
	if errors.Is(err, formats.ErrTooLarge) {
		return nil, api.TooLarge(err)
	}
	stored := make([]*store.Span, len(spans))
	for i, span := range spans {
		// Not every SDK marks a parent as remote.
		isRoot := span.IsRoot || store.IsDispatchSpan(span.TraceID, span.ParentID)
		stored[i] = &store.Span{TraceID: span.TraceID, ID: span.ID, IsRoot: isRoot, IsAgent: span.IsAgent, Line: span.Line}
	}
	return stored, err
}
