package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

const megabyte = 1_000_000

// sessionFiles lists the Claude Code transcripts under the folder that -sessions names.
func (b *bench) sessionFiles() (files []string, err error) {
	if b.sessions == "" {
		return nil, fmt.Errorf("%w: name a folder of Claude Code transcripts with -sessions", errSkipped)
	}
	err = filepath.WalkDir(b.sessions, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == "subagents" {
			return filepath.SkipDir
		} else if err == nil && filepath.Ext(path) == ".jsonl" {
			files = append(files, path)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("no transcripts in %s", b.sessions)
	}
	return files, err
}

// readSession returns a transcript that ends in a newline.
func readSession(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	return append(bytes.TrimRight(content, "\n"), '\n'), err
}

// joinSessions writes different sessions one after another, up to the end of the line that reaches size.
// It takes them from all over the list, since neighbours come from one repository.
func (b *bench) joinSessions(out io.Writer, size int) error {
	files, err := b.sessionFiles()
	if err != nil {
		return err
	}
	left := size
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(files)) {
		session, err := readSession(files[i])
		if err != nil {
			return err
		}
		if len(session) > left {
			session = session[:left+bytes.IndexByte(session[left:], '\n')+1]
		}
		if _, err := out.Write(session); err != nil {
			return err
		}
		if left -= len(session); left <= 0 {
			return nil
		}
	}
	return fmt.Errorf("%w: %s holds under %d MB of sessions", errSkipped, b.sessions, size/megabyte)
}

// writeSessions puts each session in a home once, dated to one of the last twelve days.
// With dir set, that is where they all worked.
func writeSessions(home string, files []string, dir string) (size int, err error) {
	date, folder := regexp.MustCompile(`"timestamp":"\d{4}-\d\d-\d\d`), regexp.MustCompile(`"cwd":"[^"]*"`)
	for i, file := range files {
		session, err := readSession(file)
		if err != nil {
			return 0, err
		}
		day := time.Now().AddDate(0, 0, i*12/len(files)-12)
		session = date.ReplaceAllLiteral(session, []byte(`"timestamp":"`+day.Format(time.DateOnly)))
		if dir != "" {
			session = folder.ReplaceAllLiteral(session, []byte(`"cwd":`+strconv.Quote(dir)))
		}
		size += len(session)
		path := filepath.Join(home, ".claude", "projects", "project-"+strconv.Itoa(i%10), filepath.Base(file))
		if err := writeBytes(path, session); err != nil {
			return 0, err
		}
		if err := os.Chtimes(path, day, day); err != nil {
			return 0, err
		}
	}
	return size, nil
}

func writeBytes(path string, content []byte) error {
	return writeFile(path, func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
}
