package formats

import (
	"bytes"
	"errors"
	"iter"
	"runtime"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats/internal/jsontree"
)

// chunkSize is small enough for a chunk and its index to stay in the CPU's cache.
const chunkSize = 256 << 10

// chunk is a run of whole lines with their index.
type chunk struct {
	buffer    []byte
	text      []byte
	firstLine int
	tree      jsontree.Tree
	values    []value
	damage    []*jsontree.SyntaxError
	indexed   group
}

var chunks = sync.Pool{New: func() any { return new(chunk) }}

func (c *chunk) emptyBuffer() []byte {
	if c.buffer == nil {
		c.buffer = make([]byte, chunkSize)
	}
	return c.buffer[:0]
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

// take moves the next lines into c, and reports whether there were any.
func (s *source) take(c *chunk) bool {
	if c.text, s.err = s.peekLines(); len(c.text) == 0 {
		return false
	}
	unread := s.data[len(c.text):]
	if s.rest != nil {
		// Swapping buffers with the chunk copies only the unfinished line.
		unread = append(c.emptyBuffer(), unread...)
		c.buffer, s.buffer = s.buffer, unread
	}
	s.data = unread
	return true
}

func (c *chunk) index() {
	c.tree.Reset(c.text)
	c.values, c.damage = c.values[:0], c.damage[:0]
	for from, line := 0, c.firstLine; from < len(c.text); line++ {
		to := len(c.text)
		if end := bytes.IndexByte(c.text[from:], '\n'); end >= 0 {
			to = from + end
		}
		var err error
		if c.values, err = c.tree.Append(c.values, from, to, line); err != nil && len(c.damage) <= maxWarnings {
			damage, _ := errors.AsType[*jsontree.SyntaxError](err)
			c.damage = append(c.damage, damage)
		}
		from = to + 1
	}
}

// lines yields the value on each line, valid until the next is yielded. Chunks
// are read and indexed ahead on other cores. A damaged line becomes a warning.
func (s *source) lines() iter.Seq[value] {
	return func(yield func(value) bool) {
		ahead := make(chan *chunk, min(runtime.GOMAXPROCS(0), 4))
		stop := make(chan struct{})
		var reader group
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
			for _, damage := range c.damage {
				s.run.warn(critic.Place{File: s.label, Line: damage.Line}, "skipped a damaged line: %v", damage.Cause)
			}
			for _, v := range c.values {
				if !yield(v) {
					return
				}
			}
			c.release()
		}
	}
}

func (s *source) indexAhead(ahead chan<- *chunk, stop <-chan struct{}) {
	defer close(ahead)
	for line := 1; ; {
		c := chunks.Get().(*chunk)
		if !s.take(c) {
			c.release()
			return
		}
		c.firstLine = line
		line += bytes.Count(c.text, []byte{'\n'})
		c.indexed.Go(c.index)
		select {
		case ahead <- c:
		case <-stop:
			c.indexed.Wait()
			return
		}
	}
}

// follow streams a subagent's file to read. If that fails the session is still
// judged, with a warning.
func (s *source) follow(read func(iter.Seq[value])) bool {
	err := s.open(func() error {
		read(s.lines())
		return s.err
	})
	if err != nil {
		s.run.warn(critic.Place{File: s.label}, "cannot read a subagent's transcript: %v", s.named(err))
	}
	return err == nil
}
