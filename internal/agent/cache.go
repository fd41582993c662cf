package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"sync"

	"github.com/segmentio/encoding/json"

	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// A cached summary is a file of lines: the Session, its stamp, and then its parts,
// each a name, a tab and JSON. Most loads read only the first two.

// stamp changes whenever the summary of a transcript could. It holds the size of
// the parts too, which tells a file that a crash cut short.
func (a *Agent) stamp(s *Session, partBytes int64) []byte {
	return fmt.Appendf(nil, "%q %q %d %d %d\n", a.Build, a.Config(s.Dir), s.transcript.Size, s.transcript.Modified.UnixNano(), partBytes)
}

func (a *Agent) summaryPath(t host.Transcript) string { return a.path("summaries", fileName(t.Path)) }

var readers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

// cached returns the transcript's summary if it is current. Otherwise it returns
// the directory that an outdated one names, which does not change.
func (a *Agent) cached(t host.Transcript) (s *Session, dir string) {
	file, err := os.Open(a.summaryPath(t))
	if err != nil {
		return nil, ""
	}
	defer func() { _ = file.Close() }()
	lines := readers.Get().(*bufio.Reader)
	defer readers.Put(lines)
	lines.Reset(file)

	s = &Session{transcript: t, file: file.Name()}
	head, _ := lines.ReadBytes('\n')
	info, err := file.Stat()
	if err != nil || json.Unmarshal(head, s) != nil {
		return nil, ""
	}
	if stamp, _ := lines.ReadBytes('\n'); !bytes.Equal(stamp, a.stamp(s, info.Size()-int64(len(head)+len(stamp)))) {
		return nil, s.Dir
	}
	return s, s.Dir
}

// cache moves a summary's parts from memory to disk. Without it the transcript is
// only read again, so a failure is ignored.
func (a *Agent) cache(s *Session) {
	content, _ := json.Append(takeBuffer(), s, 0)
	content = append(append(append(content, '\n'), a.stamp(s, int64(len(s.parts)))...), s.parts...)
	defer releaseBuffer(content)
	// The stamp tells a half-written file, so only one that is being replaced needs a rename.
	if path := a.summaryPath(s.transcript); createFile(path, content) == nil || writeFile(path, content) == nil {
		releaseBuffer(s.parts)
		s.file, s.parts = path, nil
	}
}

// createFile fails if the file exists, or its folder does not.
func createFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return cmp.Or(err, file.Close())
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func takeBuffer() []byte { return (*buffers.Get().(*[]byte))[:0] }

func releaseBuffer(buffer []byte) { buffers.Put(&buffer) }

func addPart[T any](s *Session, name string, values []T) {
	s.parts, _ = json.Append(append(s.parts, name+"\t"...), values, 0) // Plain data always encodes.
	s.parts = append(s.parts, '\n')
}

// loadParts returns the summary's parts by name, still encoded.
func (s *Session) loadParts() map[string][]byte {
	data := s.parts
	if s.file != "" {
		data, _ = os.ReadFile(s.file)
	}
	parts := map[string][]byte{}
	for line := range bytes.Lines(data) {
		if name, value, isPart := bytes.Cut(line, []byte("\t")); isPart {
			parts[string(name)] = value
		}
	}
	return parts
}

// decodePart returns nothing for a part that the summary does not have.
func decodePart[T any](part []byte) (values []T) {
	if part != nil {
		_ = json.Unmarshal(part, &values)
	}
	return values
}
