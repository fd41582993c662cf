package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func init() {
	rows = append(rows, row{"scan", "every rule on 2,000 sessions, beside ccusage summing their tokens", scanRow})
}

func scanRow(ctx context.Context, b *bench) ([]result, error) {
	sessions, err := b.claudeSessions()
	if err != nil {
		return nil, err
	}
	ccusage, err := b.ccusage(ctx)
	if err != nil {
		return nil, err
	}
	home := filepath.Join(b.scratch, "scan")
	defer func() { _ = os.RemoveAll(home) }()
	size, err := writeSessions(home, sessions, 2000, "")
	if err != nil {
		return nil, err
	}
	scan := b.asUser(home, "scan")
	scan.want = "2000 sessions"
	peer := command{args: []string{ccusage, "claude", "daily", "--offline"}, env: []string{"CLAUDE_CONFIG_DIR=" + filepath.Join(home, ".claude")}, want: "Total"}
	costs, err := measure(ctx, min(b.runs, 7), forgetting(scan), scan, peer)
	if err != nil {
		return nil, err
	}
	first, repeat, theirs, name := costs[0], costs[1], costs[2], "ccusage "+ccusageVersion
	return []result{
		{what: fmt.Sprintf("first scan, %.1f GB", float64(size)/1e9), unit: "ms", ours: first.wall, theirs: theirs.wall, peer: name, must: 1, goal: 0.5},
		{what: "CPU time", unit: "ms", ours: first.cpu, theirs: theirs.cpu, peer: name},
		{what: "repeat scan", unit: "ms", ours: repeat.wall, theirs: theirs.wall, peer: name, goal: 0.1},
	}, nil
}

// claudeSessions returns the corpus's whole Claude Code sessions.
func (b *bench) claudeSessions() ([][]byte, error) {
	files, err := b.corpusFiles("claude-code/*__*-*-*-*-*.jsonl")
	if err != nil {
		return nil, err
	}
	return readAll(files)
}

// readAll returns the files, each ending in a newline.
func readAll(files []string) ([][]byte, error) {
	contents := make([][]byte, len(files))
	for i, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		contents[i] = append(bytes.TrimRight(content, "\n"), '\n')
	}
	return contents, nil
}

func writeBytes(path string, content []byte) error {
	return writeFile(path, func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
}

// writeSessions fills a home with copies of the sessions. Each has its own ids and
// one of the last twelve days. With dir set, that is where they all worked.
func writeSessions(home string, sessions [][]byte, count int, dir string) (size int, err error) {
	varying := regexp.MustCompile(`"sessionId":"[^"]*|"timestamp":"\d{4}-\d\d-\d\d|"cwd":"[^"]*"|"id":"msg_`)
	for n, session := range sessions {
		places := varying.FindAllIndex(session, -1)
		for i := n; i < count; i += len(sessions) {
			id, day := fmt.Sprintf("%08d-0000-4000-8000-000000000000", i), time.Now().AddDate(0, 0, i*12/count-12)
			var content bytes.Buffer
			done := 0
			for _, place := range places {
				content.Write(session[done:place[0]])
				found := string(session[place[0]:place[1]])
				switch done = place[1]; {
				case strings.HasPrefix(found, `"sessionId"`):
					found = `"sessionId":"` + id
				case strings.HasPrefix(found, `"timestamp"`):
					found = `"timestamp":"` + day.Format(time.DateOnly)
				case strings.HasPrefix(found, `"id"`):
					found += strconv.Itoa(i)
				case dir != "":
					found = `"cwd":` + strconv.Quote(dir)
				}
				content.WriteString(found)
			}
			content.Write(session[done:])
			size += content.Len()
			path := filepath.Join(home, ".claude", "projects", "project-"+strconv.Itoa(n%10), id+".jsonl")
			if err := writeBytes(path, content.Bytes()); err != nil {
				return 0, err
			}
			if err := os.Chtimes(path, day, day); err != nil {
				return 0, err
			}
		}
	}
	return size, nil
}
