package formats

import (
	"strings"
	"sync"
)

const redacted = "[REDACTED]"

// Redact replaces the secrets in text with [REDACTED]: tokens of well-known
// issuers, private keys, passwords in URLs, credentials in headers and flags,
// and values assigned to names such as API_KEY. Redacting twice changes nothing.
func Redact(text string) string {
	if len(text) < shortestSecret {
		return text
	}
	gate := secretGate()
	var out strings.Builder
	copied := 0
	window := uint32(text[0])<<8 | uint32(text[1])
	for i := 2; i < len(text); i++ {
		window = window<<8 | uint32(text[i])
		slot := gate.slots[slotOf(window)]
		if slot == 0 || i-2 < copied {
			continue
		}
		for _, shape := range gate.shapes[slot] {
			start, end := shape.find(text, i-2)
			if start >= copied && end > start {
				out.WriteString(text[copied:start])
				out.WriteString(redacted)
				copied = end
				break
			}
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

const shortestSecret = 8

// shape is one kind of secret, looked for only where its cue stands.
type shape struct {
	cue      string
	foldCase bool
	// span returns the secret's place, given the start and end of the cue.
	span func(text string, start, end int) (int, int)
}

func (s *shape) find(text string, i int) (start, end int) {
	end = i + len(s.cue)
	if end > len(text) || text[i:end] != s.cue && (!s.foldCase || !strings.EqualFold(text[i:end], s.cue)) {
		return 0, 0
	}
	return s.span(text, i, end)
}

// gate finds cues by their first three bytes, so that text is read once
// however many shapes there are.
type gate struct {
	slots  [1 << 14]uint8
	shapes [][]*shape
}

func slotOf(window uint32) uint32 { return (window | 0x202020) << 8 * 0x9E3779B1 >> 18 }

var secretGate = sync.OnceValue(func() *gate {
	g := &gate{shapes: [][]*shape{nil}}
	for _, s := range secretShapes() {
		slot := &g.slots[slotOf(uint32(s.cue[0])<<16|uint32(s.cue[1])<<8|uint32(s.cue[2]))]
		if *slot == 0 {
			*slot, g.shapes = uint8(len(g.shapes)), append(g.shapes, nil)
		}
		g.shapes[*slot] = append(g.shapes[*slot], s)
	}
	return g
})
