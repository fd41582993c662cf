package agent

import (
	"os"
	"slices"
	"strings"
)

// laterCache remembers which of a repository's sessions did what. Without it, a gap
// that stays open would have every later session read again at every start.
//
// Its file is a table: a line of the sessions' versions, then a line for each
// question, with its hash and one letter for each session.
type laterCache struct {
	path     string
	versions []string
	// saved is the file's rows, by hash. column says where each session is in them, or -1.
	saved  map[string]string
	column []int

	// used holds the rows that this scan has looked at, by question.
	used    map[string][]answer
	changed bool
}

type answer byte

const unasked, no, yes answer = '?', 'n', 'y'

func (a *Agent) loadLaterCache(sessions []*Session) *laterCache {
	c := &laterCache{saved: map[string]string{}, used: map[string][]answer{}}
	c.path = a.path("summaries", fileName("answers "+sessions[0].Repository))
	data, _ := os.ReadFile(c.path)
	head, rows, _ := strings.Cut(string(data), "\n")
	columns := map[string]int{}
	for i, version := range strings.Fields(head) {
		columns[version] = i + 1
	}
	for _, s := range sessions {
		version := fileName(s.Path + string(a.stamp(s, 0)))
		c.versions, c.column = append(c.versions, version), append(c.column, columns[version]-1)
	}
	for row := range strings.Lines(rows) {
		if hash, letters, _ := strings.Cut(strings.TrimSpace(row), " "); len(letters) == len(columns) {
			c.saved[hash] = letters
		}
	}
	return c
}

// answersTo returns each session's answer to a question, for the caller to fill in.
func (c *laterCache) answersTo(question string) []answer {
	if c.used[question] == nil {
		row, saved := slices.Repeat([]answer{unasked}, len(c.versions)), c.saved[fileName(question)]
		for i, column := range c.column {
			if column >= 0 && column < len(saved) {
				row[i] = answer(saved[column])
			}
		}
		c.used[question] = row
	}
	return c.used[question]
}

// save keeps the rows that were used. Without them the work is only done again, so a failure is ignored.
func (c *laterCache) save() {
	if !c.changed {
		return
	}
	data := []byte(strings.Join(c.versions, " ") + "\n")
	for question, row := range c.used {
		data = append(data, fileName(question)+" "+string(row)+"\n"...)
	}
	_ = writeFile(c.path, data)
}
