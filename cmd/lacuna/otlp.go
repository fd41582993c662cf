package main

import (
	"errors"

	"github.com/lacuna-critic/lacuna/api"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/store"
)

func init() {
	mounts = append(mounts, func(s *service) error {
		s.api.MountTraces(splitSpans)
		return nil
	})
}

func splitSpans(body []byte, isProtobuf bool) ([]*store.Span, error) {
	spans, err := formats.SplitOTLP(body, isProtobuf)
	if errors.Is(err, formats.ErrTooLarge) {
		return nil, api.TooLarge(err)
	}
	stored := make([]*store.Span, len(spans))
	for i, span := range spans {
		stored[i] = &store.Span{TraceID: span.TraceID, ID: span.ID, IsRoot: span.IsRoot, IsAgent: span.IsAgent, Line: span.Line}
	}
	return stored, err
}
