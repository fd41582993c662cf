package agent

import (
	"bytes"
	"os"
	"slices"
	"strings"
)

// answers remembers which of a repository's sessions did what. Without it, a gap
// that stays open would be held against every later session at every start.
//
// Its file is a table: a line of the sessions' versions, then a line for each
// question, with its name and one letter for each session.
type answers struct {
	path     string
	sessions []string
	// saved is the file's rows; column says where each session is in them, or -1.
	saved  map[string]string
	column []int

	rows map[string][]byte
	// found counts the answers that the file did not have.
	found int
}

const unasked, no, yes = '?', 'n', 'y'

func (a *Agent) loadAnswers(sessions []*Session) *answers {
	table := &answers{path: a.path("summaries", fileName("answers "+sessions[0].Repository)), saved: map[string]string{}, rows: map[string][]byte{}}
	data, _ := os.ReadFile(table.path)
	head, rows, _ := strings.Cut(string(data), "\n")
	columns := map[string]int{}
	for i, version := range strings.Fields(head) {
		columns[version] = i + 1
	}
	for _, s := range sessions {
		version := fileName(s.Path + string(a.stamp(s, 0)))
		table.sessions, table.column = append(table.sessions, version), append(table.column, columns[version]-1)
	}
	for row := range strings.Lines(rows) {
		if name, letters, _ := strings.Cut(strings.TrimSpace(row), " "); len(letters) == len(columns) {
			table.saved[name] = letters
		}
	}
	return table
}

// to returns each session's answer to a question.
func (t *answers) to(question string) []byte { return t.row(fileName(question)) }

func (t *answers) row(name string) []byte {
	if t.rows[name] == nil {
		row, saved := bytes.Repeat([]byte{unasked}, len(t.sessions)), t.saved[name]
		for i, column := range t.column {
			if column >= 0 && column < len(saved) {
				row[i] = saved[column]
			}
		}
		t.rows[name] = row
	}
	return t.rows[name]
}

// ask returns one session's answer in a row, which it finds out if need be.
func (t *answers) ask(row []byte, session int, findOut func() bool) bool {
	if row[session] == unasked {
		row[session] = no
		t.found++
		if findOut() {
			row[session] = yes
		}
	}
	return row[session] == yes
}

// save keeps the rows that were used, or all of them. Without them the work is only done again.
func (t *answers) save(all bool) {
	if t.found == 0 {
		return
	}
	for name := range t.saved {
		if all {
			t.row(name)
		}
	}
	data := []byte(strings.Join(t.sessions, " ") + "\n")
	for name, row := range t.rows {
		data = append(data, slices.Concat([]byte(name+" "), row, []byte("\n"))...)
	}
	_ = writeFile(t.path, data)
}
