package formats

import (
	"bytes"
	"errors"
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/sourcegraph/conc"
	"github.com/sourcegraph/conc/pool"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

// chunkSize is small enough for a chunk and its index to stay in the CPU's cache.
const chunkSize = 256 << 10

// chunksAlone is how many chunks are read before other cores help. Most files end
// sooner, and handing a chunk to another core would cost them more than it saves.
const chunksAlone = 8

// mostChunksAhead bounds the chunks that wait to be read, and those that wait to be finished.
const mostChunksAhead = 4

// chunk is a run of whole lines with their index.
type chunk struct {
	buffer []byte
	text   []byte
	// lines counts the lines, which tree and damage number from the chunk's first.
	lines   int
	tree    jsontree.Tree
	values  []value
	damage  []*jsontree.SyntaxError
	indexed conc.WaitGroup
	// cutAt is the number of a damaged object's line that no value follows.
	cutAt int
	// calls are those whose Input has yet to be made from the chunk's text.
	calls []unreadCall
}

type unreadCall struct {
	call      *critic.Call
	arguments value
}

var chunks = sync.Pool{New: func() any { return new(chunk) }}

func (c *chunk) emptyBuffer() []byte {
	if c.buffer == nil {
		c.buffer = make([]byte, chunkSize)
	}
	return c.buffer[:0]
}

// setInput gives a call its Input, by the time that the source's lines end. Redacting
// arguments is half of a reader's work, so in a long file another core does it.
func (s *source) setInput(call *critic.Call, arguments value) {
	if s.current == nil {
		call.Input = inputOf(arguments)
		return
	}
	s.current.calls = append(s.current.calls, unreadCall{call, arguments})
}

func (c *chunk) finish() {
	for _, unread := range c.calls {
		unread.call.Input = inputOf(unread.arguments)
	}
	c.calls = slices.Delete(c.calls, 0, len(c.calls))
	c.release()
}

func (c *chunk) release() {
	c.text = nil
	c.tree.Reset(nil)
	if cap(c.buffer) <= 16*chunkSize {
		chunks.Put(c)
	}
}

// peekLines returns the next chunk of whole lines without consuming it.
func (s *source) peekLines() ([]byte, error) {
	for size := chunkSize; ; size = min(2*size, MaxDocumentSize) {
		if err := s.fill(size); err != nil {
			return nil, err
		}
		if s.rest == nil && len(s.data) <= size {
			return s.data, nil
		}
		if end := bytes.LastIndexByte(s.data[:size], '\n'); end >= 0 {
			return s.data[:end+1], nil
		}
		if size == MaxDocumentSize {
			return nil, tooLarge("a line", MaxDocumentSize)
		}
	}
}

// take returns the next lines, or nil if there are none.
func (s *source) take() *chunk {
	var text []byte
	if text, s.err = s.peekLines(); len(text) == 0 {
		return nil
	}
	c, unread := chunks.Get().(*chunk), s.data[len(text):]
	if s.rest != nil {
		// Swapping buffers with the chunk copies only the unfinished line.
		unread = append(c.emptyBuffer(), unread...)
		c.buffer, s.buffer = s.buffer, unread
	}
	c.text, s.data = text, unread
	return c
}

func (c *chunk) index() {
	c.tree.Reset(c.text)
	c.values, c.damage, c.lines, c.cutAt = c.values[:0], c.damage[:0], 0, 0
	for from := 0; from < len(c.text); c.lines++ {
		to := len(c.text)
		if end := bytes.IndexByte(c.text[from:], '\n'); end >= 0 {
			to = from + end
		}
		var err error
		before := len(c.values)
		if c.values, err = c.tree.Append(c.values, from, to, c.lines+1); err != nil && len(c.damage) <= maxWarnings {
			damage, _ := errors.AsType[*jsontree.SyntaxError](err)
			c.damage = append(c.damage, damage)
		}
		if err != nil && c.text[from] == '{' {
			c.cutAt = c.lines + 1
		} else if len(c.values) > before {
			c.cutAt = 0
		}
		from = to + 1
	}
}

// lines yields the value on each line, valid until the next is yielded. A damaged
// line becomes a warning.
func (s *source) lines() iter.Seq[value] {
	return func(yield func(value) bool) {
		linesBefore, count := 0, 0
		helpers := pool.New().WithMaxGoroutines(mostChunksAhead)
		defer func() {
			s.current = nil
			helpers.Wait()
		}()
		for c := range s.indexedChunks {
			count++
			if count > chunksAlone {
				s.current = c
			}
			c.tree.LinesBefore, linesBefore = linesBefore, linesBefore+c.lines
			if c.cutAt > 0 {
				s.cutAt = c.tree.LinesBefore + c.cutAt
			} else if len(c.values) > 0 {
				s.cutAt = 0
			}
			for _, damage := range c.damage {
				s.run.warn(critic.Place{File: s.label, Line: c.tree.LinesBefore + damage.Line}, "skipped a damaged line: %v", damage.Cause)
			}
			for _, v := range c.values {
				if !yield(v) {
					c.finish()
					return
				}
			}
			if len(c.calls) == 0 {
				c.release()
			} else {
				helpers.Go(c.finish)
			}
		}
	}
}

// indexedChunks yields the chunks in order. Those of a long file are read and indexed ahead, on other cores.
func (s *source) indexedChunks(yield func(*chunk) bool) {
	for range chunksAlone {
		c := s.take()
		if c == nil {
			return
		}
		c.index()
		if !yield(c) {
			return
		}
	}
	ahead := make(chan *chunk, min(runtime.GOMAXPROCS(0), mostChunksAhead))
	stop := make(chan struct{})
	var reader conc.WaitGroup
	reader.Go(func() { s.indexAhead(ahead, stop) })
	defer func() {
		close(stop)
		for c := range ahead {
			c.indexed.Wait()
		}
		reader.Wait()
	}()
	for c := range ahead {
		c.indexed.Wait()
		if !yield(c) {
			return
		}
	}
}

func (s *source) indexAhead(ahead chan<- *chunk, stop <-chan struct{}) {
	defer close(ahead)
	for c := s.take(); c != nil; c = s.take() {
		c.indexed.Go(c.index)
		select {
		case ahead <- c:
		case <-stop:
			c.indexed.Wait()
			return
		}
	}
}
