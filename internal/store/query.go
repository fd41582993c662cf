package store

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
)

// Queries holds the reads, which work both on a Store and inside a Tx.
type Queries struct{ db querier }

type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// all reads every row into a T. fields gives a T's fields in the order of the columns.
func all[T any](ctx context.Context, db querier, fields func(*T) []any, query string, args ...any) ([]*T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found := []*T{}
	for rows.Next() {
		row := new(T)
		if err := rows.Scan(fields(row)...); err != nil {
			return nil, err
		}
		found = append(found, row)
	}
	return found, rows.Err()
}

// one is all for a single row, or ErrNotFound.
func one[T any](ctx context.Context, db querier, fields func(*T) []any, query string, args ...any) (*T, error) {
	found, err := all(ctx, db, fields, query, args...)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotFound
	}
	return found[0], nil
}

// itself is the fields of a one-column row.
func itself[T any](value *T) []any { return []any{value} }

func exec(ctx context.Context, db querier, query string, args ...any) error {
	_, err := db.ExecContext(ctx, query, args...)
	return err
}

// execOne is exec that returns ErrNotFound where no row changed.
func execOne(ctx context.Context, db querier, query string, args ...any) error {
	result, err := db.ExecContext(ctx, query, args...)
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed == 0 {
		return ErrNotFound
	}
	return err
}

// insertAll puts rows between head and tail as a VALUES list. Batches are small
// because Postgres prepares a statement for each size.
func insertAll[T any](ctx context.Context, db querier, head string, rows []*T, fields func(*T) []any, tail string) error {
	for batch := range slices.Chunk(rows, 20) {
		var args []any
		tuples := make([]string, len(batch))
		for i, row := range batch {
			values := fields(row)
			tuples[i] = tuple(len(args)+1, len(values))
			args = append(args, values...)
		}
		if err := exec(ctx, db, head+" VALUES "+strings.Join(tuples, ",")+" "+tail, args...); err != nil {
			return err
		}
	}
	return nil
}

// tuple returns count placeholders in brackets, numbered from first.
func tuple(first, count int) string {
	text := []byte{'('}
	for i := range count {
		text = append(strconv.AppendInt(append(text, '$'), int64(first+i), 10), ',')
	}
	text[len(text)-1] = ')'
	return string(text)
}

// where builds a WHERE clause. Each ? in a condition takes the next argument.
type where struct {
	conditions []string
	args       []any
}

func (w *where) add(condition string, args ...any) {
	for _, arg := range args {
		condition = strings.Replace(condition, "?", w.arg(arg), 1)
	}
	w.conditions = append(w.conditions, condition)
}

// equal adds column = value, unless value is empty.
func (w *where) equal(column, value string) {
	if value != "" {
		w.add(column+" = ?", value)
	}
}

// within limits rows to a project or, if runID is set, to that run of it. The
// project's own column is then left out, so that only the run's index applies.
func (w *where) within(project, runID string) {
	if runID == "" {
		w.add("project = ?", project)
		return
	}
	w.add("run_seq = (SELECT seq FROM runs WHERE project = ? AND id = ?)", project, runID)
}

func (w *where) arg(value any) string {
	w.args = append(w.args, value)
	return "$" + strconv.Itoa(len(w.args))
}

func (w *where) String() string { return " WHERE " + strings.Join(w.conditions, " AND ") }

// Page selects part of a list, newest first.
type Page struct {
	// Before is the cursor that the page before returned; 0 starts at the newest.
	Before int64
	// Limit defaults to 50.
	Limit int
}

// list reads a page and returns the next one's cursor, or 0. The first of fields is the row's seq.
func list[T any](ctx context.Context, db querier, fields func(*T) []any, selection string, w where, page Page) ([]*T, int64, error) {
	if page.Limit <= 0 {
		page.Limit = 50
	}
	if page.Before > 0 {
		w.add("seq < ?", page.Before)
	}
	rows, err := all(ctx, db, fields, selection+w.String()+" ORDER BY seq DESC LIMIT "+strconv.Itoa(page.Limit+1), w.args...)
	if err != nil || len(rows) <= page.Limit {
		return rows, 0, err
	}
	return rows[:page.Limit], *fields(rows[page.Limit-1])[0].(*int64), nil
}
