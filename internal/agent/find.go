package agent

import (
	"bytes"
	"cmp"
	"os"
	"slices"

	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// noteTranscript records a hooked transcript that a search of the hosts' folders
// would miss, so that it too is scanned and carried forward.
func (a *Agent) noteTranscript(t host.Transcript) {
	if !t.Host.Keeps(a.Home, t.Path) {
		_ = writeFile(a.path("elsewhere", fileName(t.Path)), []byte(t.Host.Name+"\n"+t.Path))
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

// find lists transcripts, newest first.
func (a *Agent) find(q Query) ([]host.Transcript, error) {
	var all []host.Transcript
	if len(q.Paths) == 0 {
		all = a.transcripts()
	}
	for _, path := range q.Paths {
		found, err := host.TranscriptsAt(path)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	all = slices.DeleteFunc(all, func(t host.Transcript) bool { return t.Modified.Before(q.Since) })
	slices.SortFunc(all, func(a, b host.Transcript) int {
		return cmp.Or(b.Modified.Compare(a.Modified), cmp.Compare(a.Path, b.Path))
	})
	return slices.CompactFunc(all, func(a, b host.Transcript) bool { return a.Path == b.Path }), nil
}
