package host

import (
	"bufio"
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"
)

// Transcript is a session's file.
type Transcript struct {
	Path string
	// Host is nil for a file outside the hosts' folders.
	Host     *Host
	Size     int64
	Modified time.Time
}

// Stat describes the transcript at path.
func Stat(path string, h *Host) (Transcript, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Transcript{}, err
	}
	return Transcript{Path: path, Host: h, Size: info.Size(), Modified: info.ModTime()}, nil
}

// Transcripts lists the sessions of every host under a user's home.
func Transcripts(home string) []Transcript {
	var found []Transcript
	for _, h := range All {
		folder := h.userFolder(home)
		for _, pattern := range h.transcripts {
			// Globbing inside the folder keeps a bracket in its name from being a pattern.
			names, _ := fs.Glob(os.DirFS(folder), pattern)
			for _, name := range names {
				found = appendSession(found, filepath.Join(folder, name), h)
			}
		}
	}
	return found
}

// TranscriptsAt lists the file at path, or the sessions anywhere below it.
func TranscriptsAt(path string) ([]Transcript, error) {
	root, err := filepath.Abs(path)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, err
	}
	var found []Transcript
	err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "subagents":
			return fs.SkipDir
		case !entry.IsDir():
			found = appendSession(found, file, nil)
		}
		return nil
	})
	return found, err
}

// appendSession leaves out a subagent's file, which is read with its parent.
func appendSession(found []Transcript, path string, h *Host) []Transcript {
	name := strings.TrimSuffix(filepath.Base(path), ".zst")
	if ext := filepath.Ext(name); ext != ".jsonl" && ext != ".json" {
		return found
	}
	if strings.HasPrefix(name, "agent-") {
		return found
	}
	if t, err := Stat(path, h); err == nil && t.Size > 0 {
		found = append(found, t)
	}
	return found
}

// Keeps reports whether Transcripts would find the file at path.
func (h *Host) Keeps(home, path string) bool {
	relative, err := filepath.Rel(h.userFolder(home), path)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(h.transcripts, func(pattern string) bool {
		matched, _ := filepath.Match(filepath.FromSlash(pattern), relative)
		return matched
	})
}

// Origin is what can be learnt of a session without reading all of it.
type Origin struct {
	// Dir is its working directory, or empty if the start of the file does not say.
	Dir string
	// Subagent is set on a session that another one started.
	Subagent bool
}

// originBytes covers a first prompt with a pasted image.
const originBytes = 1 << 20

// Origin reads the start of the transcript, or what its host keeps beside it.
func (t Transcript) Origin() Origin {
	switch t.Host {
	case Gemini:
		root, _ := os.ReadFile(filepath.Join(t.Path, "..", "..", ".project_root"))
		return Origin{Dir: string(bytes.TrimSpace(root))}
	case Cursor:
		project, _, _ := strings.Cut(t.Path, string(filepath.Separator)+"agent-transcripts")
		return Origin{Dir: unslug(string(filepath.Separator), filepath.Base(project))}
	}
	file, err := os.Open(t.Path)
	if err != nil {
		return Origin{}
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(io.LimitReader(file, originBytes))
	lines.Buffer(nil, originBytes)
	for lines.Scan() {
		if bytes.HasPrefix(lines.Bytes(), []byte(`{"sessionId"`)) && gjson.GetBytes(lines.Bytes(), "kind").Str == "subagent" {
			// Gemini CLI's, found by its path.
			return Origin{Subagent: true}
		}
		if !bytes.Contains(lines.Bytes(), []byte(`"cwd"`)) {
			continue
		}
		for _, path := range []string{"cwd", "payload.cwd", "data.context.cwd"} {
			if dir := gjson.GetBytes(lines.Bytes(), path).Str; dir != "" {
				return Origin{Dir: dir, Subagent: path == "payload.cwd" && gjson.GetBytes(lines.Bytes(), "payload.source.subagent").Exists()}
			}
		}
	}
	return Origin{}
}

// unslug finds the folder below dir that Cursor names by its words joined with
// dashes. The name is ambiguous, so only the file system can say.
func unslug(dir, name string) string {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			continue
		}
		part, path := slug(entry.Name()), filepath.Join(dir, entry.Name())
		if part == slug(name) {
			return path
		}
		if rest, ok := strings.CutPrefix(slug(name), part+"-"); ok {
			if found := unslug(path, rest); found != "" {
				return found
			}
		}
	}
	return ""
}

func slug(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
}
