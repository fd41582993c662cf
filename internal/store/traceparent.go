package store

import (
	"fmt"
	"strconv"
	"strings"
)

// A dispatch's trace id is the 24 hex digits of its gap's id, this mark, and 4 hex digits of its attempt.
// So a worker's trace says what it answers, and nothing has to be stored to know it.
const dispatchMark = "1ac0"

const gapIDPrefix, spanIDLength = "gap_", 16

// WithTraceparent returns the dispatch with its W3C trace context, which is marked as sampled.
func (d Dispatch) WithTraceparent() Dispatch {
	traceID := fmt.Sprintf("%s%s%04x", strings.TrimPrefix(d.ID, gapIDPrefix), dispatchMark, uint16(d.Attempt))
	d.Traceparent = "00-" + traceID + "-" + traceID[:spanIDLength] + "-01"
	return d
}

// IsDispatchSpan reports whether a span is the one that a dispatch gave its worker for a parent.
func IsDispatchSpan(traceID, spanID string) bool {
	_, _, ok := DispatchOfTrace(traceID)
	return ok && spanID == traceID[:spanIDLength]
}

// DispatchOfTrace returns the dispatch that a trace id has the form of. One in 65,536 has it by chance.
func DispatchOfTrace(traceID string) (gapID string, attempt int, ok bool) {
	if len(traceID) != 32 || traceID[24:28] != dispatchMark {
		return "", 0, false
	}
	number, err := strconv.ParseUint(traceID[28:], 16, 16)
	return gapIDPrefix + traceID[:24], int(number), err == nil
}
