package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"iter"
	"math/bits"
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

// column reads the rows of a query that selects one column.
func column[T any](ctx context.Context, db querier, query string, args ...any) ([]T, error) {
	rows, err := all(ctx, db, func(value *T) []any { return []any{value} }, query, args...)
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = *row
	}
	return values, err
}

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

// insertAll puts rows between head and tail as a VALUES list.
func insertAll[T any](ctx context.Context, db querier, head string, rows []*T, fields func(*T) []any, tail string) error {
	for query, args := range inserts(head, rows, fields, tail) {
		if err := exec(ctx, db, query, args...); err != nil {
			return err
		}
	}
	return nil
}

// inserts yields insertAll's statements. Each has a power of two of rows,
// because every connection prepares and plans each size afresh.
func inserts[T any](head string, rows []*T, fields func(*T) []any, tail string) iter.Seq2[string, []any] {
	return func(yield func(string, []any) bool) {
		for len(rows) > 0 {
			count := min(1<<(bits.Len(uint(len(rows)))-1), 32)
			query, args := append([]byte(head), " VALUES "...), []any(nil)
			for _, row := range rows[:count] {
				values := fields(row)
				query = append(appendTuple(query, len(args)+1, len(values)), ',')
				args = append(slices.Grow(args, count*len(values)-len(args)), values...)
			}
			query[len(query)-1], rows = ' ', rows[count:]
			if !yield(string(query)+tail, dereference(args)) {
				return
			}
		}
	}
}

// dereference replaces fields by their values, which the drivers encode without reflection.
func dereference(fields []any) []any {
	for i, field := range fields {
		switch field := field.(type) {
		case *string:
			fields[i] = *field
		case *int:
			fields[i] = int64(*field)
		case *int64:
			fields[i] = *field
		case driver.Valuer:
			// The driver will meet an error again, and report it.
			if value, err := field.Value(); err == nil {
				fields[i] = value
			}
		}
	}
	return fields
}

// Key names a run or a gap.
type Key struct{ Project, ID string }

// byKey finds a row through the index that starts with its id. The empty string is appended so that the planner
// cannot use the index on project, which it may prefer while a table is small and then keep using.
const byKey = ` WHERE project || '' = $1 AND id = $2`

// allByKeys returns the rows that query finds for each key, which it has as $1 and
// $2, in the keys' order. On Postgres that is one round trip, and unlike an IN
// list it is planned as index look-ups however small the table once was.
func allByKeys[T any](ctx context.Context, s *Store, db querier, fields func(*T) []any, query string, keys []Key) (found []*T, err error) {
	if len(keys) > 1 && s.isPostgres() {
		projects, ids := make([]string, len(keys)), make([]string, len(keys))
		for i, key := range keys {
			projects[i], ids[i] = key.Project, key.ID
		}
		query = strings.ReplaceAll(strings.ReplaceAll(query, "$1", "wanted.project"), "$2", "wanted.id")
		return all(ctx, db, fields, `SELECT found.* FROM unnest($1::text[], $2::text[]) wanted (project, id),
			LATERAL (`+query+` OFFSET 0) found`, projects, ids)
	}
	for _, key := range keys {
		rows, err := all(ctx, db, fields, query, key.Project, key.ID)
		if err != nil {
			return nil, err
		}
		found = append(found, rows...)
	}
	return found, nil
}

// appendTuple appends count placeholders in brackets, numbered from first.
func appendTuple(text []byte, first, count int) []byte {
	text = append(text, '(')
	for i := range count {
		text = append(strconv.AppendInt(append(text, '$'), int64(first+i), 10), ',')
	}
	text[len(text)-1] = ')'
	return text
}

// assignAll returns the SET list of an upsert that overwrites columns.
func assignAll(columns string) string {
	names := strings.Fields(strings.ReplaceAll(columns, ",", " "))
	return "(" + strings.Join(names, ", ") + ") = (excluded." + strings.Join(names, ", excluded.") + ")"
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
	w.add("run_seq = (SELECT seq FROM runs WHERE project || '' = ? AND id = ?)", project, runID)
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
	query := selection + w.String() + " ORDER BY seq DESC LIMIT " + strconv.Itoa(page.Limit+1)
	rows, err := all(ctx, db, fields, query, replanned(db, w.args)...)
	if err != nil || len(rows) <= page.Limit {
		return rows, 0, err
	}
	return rows[:page.Limit], *fields(rows[page.Limit-1])[0].(*int64), nil
}
