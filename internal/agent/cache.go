package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/segmentio/encoding/json"

	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// A cached summary is a file of three lines: the Session, its stamp, and the
// obligations that are no gaps. Most loads read only the first two.

// stamp changes whenever the summary of a transcript could. It includes the size of the
// summary's last line, so that a file which a crash cut short is noticed.
func (a *Agent) stamp(s *Session, closedBytes int64) []byte {
	return fmt.Appendf(nil, "%q %q %d %d %d\n", a.Build, a.Config(s.Dir), s.transcript.Size, s.transcript.Modified.UnixNano(), closedBytes)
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

// cache moves a summary to disk. Without it the transcript is only read again, so a failure is ignored.
func (a *Agent) cache(s *Session) {
	a.keepDismissals(s)
	head, _ := json.Marshal(s)
	content := slices.Concat(head, []byte("\n"), a.stamp(s, int64(len(s.closed))), s.closed)
	// A half-written file fails its stamp, so a new one can be written in place. Only replacing one needs writeFile's rename.
	if path := a.summaryPath(s.transcript); createFile(path, content) == nil || writeFile(path, content) == nil {
		s.file, s.closed = path, nil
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

func (s *Session) closedItems() (items []*Item) {
	encoded := s.closed
	if s.file != "" {
		content, _ := os.ReadFile(s.file)
		encoded = content[bytes.LastIndexByte(content, '\n')+1:]
	}
	_ = json.Unmarshal(encoded, &items)
	return items
}
