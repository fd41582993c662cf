package formats

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

// The limits on size, in bytes. Each applies after decompression.
const (
	// maxFileSize bounds a file on disk, or a stream.
	maxFileSize = 2 << 30
	// MaxDocumentSize bounds what must be held whole: a document, or one line of a transcript.
	MaxDocumentSize = 256 << 20
	// maxExpandedSize bounds what a compressed Input may expand to.
	maxExpandedSize = 256 << 20
)

// maxStages bounds the stages of a run record, and the spans of an OTLP export.
const maxStages = 100_000

const (
	// maxRecordTokens bounds the keys and values of a run record, each of which may become a Place.
	maxRecordTokens = 2_000_000
	// maxDocuments bounds the pages and artifacts in one file, and the jobs of a workflow.
	maxDocuments = 1000
)

// ErrTooLarge marks input past a limit on size.
var ErrTooLarge = errors.New("too large")

func tooLarge(what string, limit int64) error {
	return fmt.Errorf("%w: the limit for %s is %d MiB", ErrTooLarge, what, limit>>20)
}

func tooMany(v value, limit int, what string) error {
	return fmt.Errorf("line %d: %w: more than %d %s", v.Line(), ErrTooLarge, limit, what)
}

type value = jsontree.Value

// ReadStream reads one input, such as a pipe, as a run. A transcript is never held whole.
func ReadStream(name string, stream io.Reader) (*critic.Record, error) {
	return readRun([]*source{{name: name, stream: stream}})
}

// source is one file being read.
type source struct {
	run  *run
	name string
	// label is the File of its places.
	label string
	// variant tells it from another input of the same name.
	variant string
	// cutAt is the number of its last line, if that is damaged.
	cutAt   int
	onDisk  bool
	claimed bool
	// stream, if set, is the input, in place of a file or data.
	stream io.Reader
	// isBinary is set on a file that has no lines.
	isBinary bool
	// place, if set, is that of every value: the source is text inside another file.
	place critic.Place
	// data is what has been read and not consumed; rest, if set, holds more.
	data []byte
	rest io.Reader
	// buffer is the memory under data, where that is the source's own.
	buffer []byte
	// current is the chunk whose lines are being read, once other cores help.
	current *chunk
	// err is the failure that ended a stream of lines early.
	err error
}

func (s *source) named(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if s.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", s.name, err)
}

// at is the place of a value in a document.
func (s *source) at(v value) critic.Place {
	if s.place != (critic.Place{}) {
		return s.place
	}
	if s.isBinary {
		return critic.Place{File: s.label, Pointer: v.Pointer()}
	}
	return critic.Place{File: s.label, Line: v.Line(), Pointer: v.Pointer()}
}

// atTime is the place of a value that has a timestamp.
func (s *source) atTime(v, timestamp value) critic.Place {
	at := s.at(v)
	at.Time = timeOf(timestamp)
	return at
}

// open undoes compression and byte order marks, then calls read.
func (s *source) open(read func() error) error {
	var raw io.Reader = bytes.NewReader(s.data)
	limit := int64(maxExpandedSize)
	switch {
	case s.onDisk:
		file, err := os.Open(s.name)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // only read
		raw, limit = file, maxFileSize
	case s.stream != nil:
		raw, limit = s.stream, maxFileSize
	case !isCompressed(s.data) && !hasBOM(s.data):
		return read()
	}
	in := bufio.NewReaderSize(raw, 16)
	if magic, _ := in.Peek(4); isCompressed(magic) {
		expanded, err := decompress(in, magic)
		if err != nil {
			return fmt.Errorf("cannot decompress: %w", err)
		}
		defer expanded.Close()
		in = bufio.NewReaderSize(expanded, 16)
	}
	raw = in
	if magic, _ := in.Peek(3); hasBOM(magic) {
		raw = transform.NewReader(in, unicode.BOMOverride(transform.Nop))
	}
	first := chunks.Get().(*chunk)
	s.data, s.rest = first.emptyBuffer(), &cappedReader{reader: raw, limit: limit}
	s.buffer = s.data
	err := read()
	first.buffer, s.data, s.buffer = s.buffer, nil, nil
	first.release()
	return err
}

const gzipMagic, zstdMagic = "\x1f\x8b", "\x28\xb5\x2f\xfd"

func isCompressed(head []byte) bool { return startsWith(head, gzipMagic, zstdMagic) }

func hasBOM(head []byte) bool { return startsWith(head, "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff") }

func decompress(in io.Reader, magic []byte) (io.ReadCloser, error) {
	if startsWith(magic, gzipMagic) {
		return gzip.NewReader(in)
	}
	decoder, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// cappedReader fails past its limit, where io.LimitReader would hide the rest.
type cappedReader struct {
	reader      io.Reader
	read, limit int64
}

func (c *cappedReader) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p)
	if c.read += int64(n); c.read > c.limit {
		return 0, tooLarge("one input", c.limit)
	}
	return n, err
}

// fill reads on until data holds size bytes or the input ends.
func (s *source) fill(size int) error {
	for s.rest != nil && len(s.data) < size {
		if len(s.data) == cap(s.data) {
			s.data = append(make([]byte, 0, min(size, 4*len(s.data))), s.data...)
			s.buffer = s.data
		}
		n, err := s.rest.Read(s.data[len(s.data):min(size, cap(s.data))])
		s.data = s.data[:len(s.data)+n]
		if err == io.EOF {
			s.rest = nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// whole returns all that is left of the input.
func (s *source) whole() ([]byte, error) {
	if err := s.fill(MaxDocumentSize + 1); err != nil {
		return nil, err
	}
	if len(s.data) > MaxDocumentSize {
		return nil, tooLarge("a document", MaxDocumentSize)
	}
	return s.data, nil
}
