package steps

import (
	"bytes"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic/actions"
)

// Runners print their verdict last, so more is kept of the end.
const keptHead, keptMiddle, keptTail = 2 << 10, 64 << 10, 8 << 10

// keptOutput holds the start and end of what both streams printed, and those lines in between by which a command is judged.
// It cuts only between lines, since half a secret would escape redaction.
type keptOutput struct {
	mu           sync.Mutex
	head, middle string
	tail         []byte
	cut          bool
	// inLine is set while the rest of a line that was too long is being dropped.
	inLine bool
}

func (k *keptOutput) add(p []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.inLine {
		var ended bool
		_, p, ended = bytes.Cut(p, []byte("\n"))
		k.inLine = !ended
	}
	if k.tail = append(k.tail, p...); len(k.tail) <= keptHead+keptTail {
		return
	}
	if !k.cut {
		end := bytes.LastIndexByte(k.tail[:keptHead], '\n') + 1
		k.head, k.tail, k.cut = string(k.tail[:end]), k.tail[end:], true
	}
	_, rest, ended := bytes.Cut(k.tail[len(k.tail)-keptTail:], []byte("\n"))
	if len(k.middle) < keptMiddle {
		k.middle += actions.KeyLines(string(k.tail[:bytes.LastIndexByte(k.tail[:len(k.tail)-len(rest)], '\n')+1]))
	}
	k.tail, k.inLine = bytes.Clone(rest), !ended
}

func (k *keptOutput) String() string {
	text := string(k.tail)
	if k.cut {
		text = k.head + "[…]\n" + k.middle + text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
