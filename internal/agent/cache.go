package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// A cached summary is a file of lines, each a name, a tab and JSON. Most loads
// need only the first two, so the others stay encoded.
const (
	stampPart   = "stamp"
	sessionPart = "session"
	closedPart  = "closed"
	endPart     = "end"
)

// stamp changes whenever the summary of a transcript could.
func (a *Agent) stamp(t host.Transcript, dir string) []byte {
	return fmt.Appendf(nil, "%q %q %d %d", a.Build, a.Config(dir), t.Size, t.Modified.UnixNano())
}

// cached returns the transcript's summary if it is current. Otherwise it returns
// the directory that an outdated one names, which does not change.
func (a *Agent) cached(t host.Transcript) (s *Session, dir string) {
	data, _ := os.ReadFile(a.path("summaries", fileName(t.Path)))
	s = &Session{transcript: t, parts: map[string][]byte{}}
	for line := range bytes.Lines(data) {
		name, value, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte("\t"))
		s.parts[string(name)] = value
	}
	if _, whole := s.parts[endPart]; !whole || json.Unmarshal(s.parts[sessionPart], s) != nil {
		return nil, ""
	}
	if !bytes.Equal(s.parts[stampPart], a.stamp(t, s.Dir)) {
		return nil, s.Dir
	}
	return s, s.Dir
}

// cache saves a summary. Without it the transcript is only read again, so a failure is ignored.
func (a *Agent) cache(s *Session) {
	s.parts[stampPart] = a.stamp(s.transcript, s.Dir)
	s.parts[sessionPart], _ = json.Marshal(s)
	var data []byte
	for name, value := range s.parts {
		data = fmt.Appendf(data, "%s\t%s\n", name, value)
	}
	_ = writeFile(a.path("summaries", fileName(s.Path)), append(data, endPart...))
}

func encodePart[T any](s *Session, name string, values []T) {
	s.parts[name], _ = json.Marshal(values) // Plain data always encodes.
}

// decodePart returns nothing for a part that the summary does not have.
func decodePart[T any](s *Session, name string) []T {
	var values []T
	if data := s.parts[name]; data != nil {
		_ = json.Unmarshal(data, &values)
	}
	return values
}

// remember keeps what a hook has just judged. A transcript that a search of the
// hosts' folders would miss is noted, so that it too is carried forward.
func (a *Agent) remember(s *Session, h *host.Host) {
	a.cache(s)
	if !h.Keeps(a.Home, s.Path) {
		_ = writeFile(a.path("elsewhere", fileName(s.Path)), []byte(h.Name+"\n"+s.Path))
	}
}

// transcripts lists every session that this user has on the machine.
func (a *Agent) transcripts() []host.Transcript {
	found := host.Transcripts(a.Home)
	notes, _ := os.ReadDir(a.path("elsewhere"))
	for _, entry := range notes {
		note, _ := os.ReadFile(a.path("elsewhere", entry.Name()))
		name, path, _ := bytes.Cut(note, []byte("\n"))
		h, err := host.Named(string(name), host.All)
		if err != nil || h.Keeps(a.Home, string(path)) {
			continue
		}
		if t, err := host.Stat(string(path), h); err == nil {
			found = append(found, t)
		}
	}
	return found
}
