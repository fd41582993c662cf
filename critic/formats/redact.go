package formats

import (
	"encoding/binary"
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
	for i := 0; i+3 <= len(text); i++ {
		if i = gate.skip(text, max(i, copied)); i+3 > len(text) {
			break
		}
		for _, shape := range gate.shapes[*gate.slot(windowAt(text, i))] {
			start, end := shape.find(text, i-shape.anchor)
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

// hasCue reports whether any shape's cue may be in text.
func hasCue(text string) bool { return secretGate().skip(text, 0)+3 <= len(text) }

// shape is one kind of secret, looked for only where its cue stands.
type shape struct {
	cue      string
	foldCase bool
	// anchor is where the cue's three bytes that the gate knows begin.
	anchor int
	// span returns the secret's place, given the start and end of the cue.
	span func(text string, start, end int) (int, int)
}

func (s *shape) find(text string, i int) (start, end int) {
	end = i + len(s.cue)
	if i < 0 || end > len(text) || text[i:end] != s.cue && (!s.foldCase || !strings.EqualFold(text[i:end], s.cue)) {
		return 0, 0
	}
	return s.span(text, i, end)
}

// gate finds each cue by three of its bytes, so that text is read once
// however many shapes there are.
type gate struct {
	slots  [1 << 15]uint8
	shapes [][]*shape
}

func windowAt(text string, i int) uint64 {
	return uint64(text[i]) | uint64(text[i+1])<<8 | uint64(text[i+2])<<16 | 0x202020
}

// slot hashes the three lowest bytes of window, which have their case bit set.
func (g *gate) slot(window uint64) *uint8 { return &g.slots[uint32(window)*(0x9E3779<<8)>>17] }

// skip returns the first place from i at which an anchor may stand. It tries six places to a branch.
func (g *gate) skip(text string, i int) int {
	for ; i+8 <= len(text); i += 6 {
		w := binary.LittleEndian.Uint64([]byte(text[i:i+8])) | 0x2020202020202020
		if *g.slot(w)|*g.slot(w >> 8)|*g.slot(w >> 16)|*g.slot(w >> 24)|*g.slot(w >> 32)|*g.slot(w >> 40) != 0 {
			break
		}
	}
	for i+3 <= len(text) && *g.slot(windowAt(text, i)) == 0 {
		i++
	}
	return i
}

var secretGate = sync.OnceValue(func() *gate {
	g := &gate{shapes: [][]*shape{nil}}
	for _, s := range secretShapes() {
		s.anchor = rarestWindow(s.cue)
		slot := g.slot(windowAt(s.cue, s.anchor))
		if *slot == 0 {
			*slot, g.shapes = uint8(len(g.shapes)), append(g.shapes, nil)
		}
		g.shapes[*slot] = append(g.shapes[*slot], s)
	}
	return g
})

// commonBytes lists the bytes of code and prose, commonest first.
const commonBytes = "- etirsoanlc/dpmu.hgf_b"

// rarestWindow picks the part of a cue that stops the gate least: "git" is everywhere, and "b_p" is not.
func rarestWindow(cue string) (best int) {
	commonness := func(at int) (sum int) {
		for _, c := range strings.ToLower(cue[at : at+3]) {
			if rank := strings.IndexRune(commonBytes, c); rank >= 0 {
				sum += len(commonBytes) - rank
			}
		}
		return sum
	}
	for at := 1; at+3 <= len(cue); at++ {
		if commonness(at) < commonness(best) {
			best = at
		}
	}
	return best
}
