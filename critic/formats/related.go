package formats

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// related claims the file whose name ends in suffix: another input or, for a file
// on disk, one that nearby lists. It returns nil if there is none. Input held in
// memory sees no files, so a posted record cannot make the service open one.
func (s *source) related(suffix string, nearby func() []string) *source {
	matches := func(path string) bool {
		return strings.HasSuffix(strings.TrimSuffix(filepath.Base(path), ".zst"), suffix)
	}
	at := slices.IndexFunc(s.run.sources, func(other *source) bool { return matches(other.name) })
	if at < 0 && s.onDisk {
		paths := nearby()
		if i := slices.IndexFunc(paths, matches); i >= 0 {
			at, s.run.sources = len(s.run.sources), append(s.run.sources, &source{name: paths[i], onDisk: true})
		}
	}
	if at < 0 || s.run.sources[at].claimed {
		return nil
	}
	found := s.run.sources[at]
	found.run, found.label, found.claimed = s.run, found.name, true
	return found
}

// siblings lists the files in the source's own folder.
func (s *source) siblings() []string {
	folder := filepath.Dir(s.name)
	paths, known := s.run.listings[folder]
	if !known {
		entries, _ := os.ReadDir(folder) // a missing folder holds no subagents
		for _, entry := range entries {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
		s.run.listings[folder] = paths
	}
	return paths
}

// filesNamed finds a file, plain or compressed, without listing folders that may hold thousands.
func filesNamed(name string, folders []string) (paths []string) {
	// The name comes from a record, and must not lead out of the folder.
	if filepath.Base(name) != name {
		return nil
	}
	for _, folder := range folders {
		for _, path := range []string{filepath.Join(folder, name), filepath.Join(folder, name+".zst")} {
			if _, err := os.Lstat(path); err == nil {
				return []string{path}
			}
		}
	}
	return nil
}

// followFile reads the transcript of the subagent that launch started, from a related file in any format.
func (s *source) followFile(c *conversation, launch *critic.Call, suffix string, nearby func() []string) {
	src := s.related(suffix, nearby)
	if src == nil {
		return
	}
	if record, err := src.read(); err != nil {
		src.warnUnread(err)
	} else if len(record.Stages) == 1 {
		c.adopt(launch, &conversation{events: record.Stages[0].Events})
	}
}

// follow is followFile for a format that its caller reads line by line. It reports whether that worked.
func (s *source) follow(read func(iter.Seq[value])) bool {
	err := s.open(func() error {
		read(s.lines())
		return s.err
	})
	if err != nil {
		s.warnUnread(err)
	}
	return err == nil
}

// warnUnread only warns, since a session can be judged without its subagent's transcript.
func (s *source) warnUnread(err error) {
	s.run.warn(critic.Place{File: s.label}, "cannot read a subagent's transcript: %v", s.named(err))
}
