package store

import (
	"context"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

const (
	// No index serves a search, so it reads searchStride rows at a time and starts
	// no more after searchTime: it costs the same however much is stored.
	searchStride = 4000
	searchTime   = 20 * time.Millisecond
	// MaxCount is where StatusCounts stops counting.
	MaxCount = 1000
	// maxPipelines caps PipelinesOfRuns.
	maxPipelines = 200
)

// RunSearch selects runs by more than an index can.
type RunSearch struct {
	RunFilter
	// Text is words, each of which must be in a run's id, pipeline, goal, files or origin.
	Text string
	// IDPrefix must start the id or, with WithoutPrefix, must not.
	IDPrefix      string
	WithoutPrefix bool
}

// SearchRuns is Runs for a search. A page may be short, even empty, and still have a next.
func (q Queries) SearchRuns(ctx context.Context, project string, search RunSearch, page Page) ([]*Run, int64, error) {
	return searchRuns(ctx, q.db, (*Run).fields, selectRuns, project, search, page)
}

// CountSearch counts by status the newest MaxCount runs that a search finds in its time. more is set if there may be others.
func (q Queries) CountSearch(ctx context.Context, project string, search RunSearch) (counts map[critic.Status]int, more bool, err error) {
	fields := func(r *Run) []any { return []any{&r.Seq, (*string)(&r.Status)} }
	runs, next, err := searchRuns(ctx, q.db, fields, `SELECT seq, status FROM runs`, project, search, Page{Limit: MaxCount})
	counts = map[critic.Status]int{}
	for _, run := range runs {
		counts[run.Status]++
	}
	return counts, next != 0, err
}

func searchRuns(
	ctx context.Context, db querier, fields func(*Run) []any, selection, project string, search RunSearch, page Page,
) ([]*Run, int64, error) {
	w := search.where(project)
	for word := range strings.FieldsSeq(search.Text) {
		w.add(`lower(id || ' ' || pipeline || ' ' || goal || ' ' || files || ' ' || user_name || ' ' || branch || ' ' || model)
			LIKE lower(?) ESCAPE '\'`, "%"+escapeLike(word)+"%")
	}
	if search.IDPrefix != "" {
		w.add(`(substr(id, 1, ?) = ?) <> ?`, len(search.IDPrefix), search.IDPrefix, search.WithoutPrefix)
	}
	if len(w.conditions) <= 2 && search.Text == "" && search.IDPrefix == "" {
		return list(ctx, db, fields, selection, w, page)
	}
	return listInStrides(ctx, db, fields, "runs", selection, project, w, page)
}

// GapSearch selects gaps by more than an index can.
type GapSearch struct {
	GapFilter
	Rule, OwedBy string
	// Days, unless it is 0, keeps the gaps that a tally of that period counts.
	Days int
}

// SearchGaps is Gaps for a search. A page may be short, even empty, and still have a next.
func (q Queries) SearchGaps(ctx context.Context, project string, search GapSearch, page Page) ([]*Gap, int64, error) {
	w := search.where(project)
	w.equal("rule", search.Rule)
	w.equal("owed_by", search.OwedBy)
	if search.Days > 0 {
		w.add("state <> 'provisional' AND opened_at >= ?", Now().Truncate(day).AddDate(0, 0, 1-search.Days).UnixMicro())
	}
	if search.RunID != "" || len(w.conditions) <= 2 && search == (GapSearch{GapFilter: search.GapFilter}) {
		return list(ctx, q.db, (*Gap).fields, selectGaps, w, page)
	}
	return listInStrides(ctx, q.db, (*Gap).fields, "gaps", selectGaps, project, w, page)
}

func escapeLike(word string) string {
	return strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(word)
}

// listInStrides is list in strides. page.Limit must be set.
func listInStrides[T any](
	ctx context.Context, db querier, fields func(*T) []any, table, selection, project string, w where, page Page,
) (found []*T, next int64, err error) {
	var oldest, newest int64
	ends := `SELECT COALESCE((SELECT min(seq) FROM ` + table + ` WHERE project = $1), 0),
		COALESCE((SELECT max(seq) FROM ` + table + ` WHERE project = $1), -1)`
	if err := db.QueryRowContext(ctx, ends, project).Scan(&oldest, &newest); err != nil {
		return nil, 0, err
	}
	if next = newest + 1; page.Before > 0 {
		next = min(next, page.Before)
	}
	w.add("seq >= ?", int64(0))
	for started := time.Now(); next > oldest; next -= searchStride {
		if len(found) == page.Limit || time.Since(started) > searchTime {
			return found, next, nil
		}
		w.args[len(w.args)-1] = next - searchStride
		rows, more, err := list(ctx, db, fields, selection, w, Page{Before: next, Limit: page.Limit - len(found)})
		if found = append(found, rows...); err != nil || more != 0 {
			return found, more, err
		}
	}
	return found, 0, nil
}

// StatusCounts counts a project's runs of each status, up to MaxCount.
func (q Queries) StatusCounts(ctx context.Context, project string, statuses []critic.Status) (map[critic.Status]int, error) {
	counts := map[critic.Status]int{}
	for _, status := range statuses {
		// The ORDER BY makes Postgres use the index. Without it, Postgres scans the table and expects to reach the LIMIT early.
		count, err := column[int](ctx, q.db, `SELECT count(*) FROM
			(SELECT 1 FROM runs WHERE project = $1 AND status = $2 ORDER BY seq DESC LIMIT $3) AS some_runs`,
			replanned(q.db, []any{project, string(status), MaxCount})...)
		if err != nil {
			return nil, err
		}
		counts[status] = count[0]
	}
	return counts, nil
}

// PipelinesOfRuns names the pipelines that have runs. It hops along the index from one name to the next.
func (q Queries) PipelinesOfRuns(ctx context.Context, project string) ([]string, error) {
	return column[string](ctx, q.db, `WITH RECURSIVE names (name) AS (
			SELECT min(pipeline) FROM runs WHERE project = $1 AND pipeline > ''
			UNION ALL
			SELECT (SELECT min(pipeline) FROM runs WHERE project = $1 AND pipeline > name) FROM names WHERE name IS NOT NULL)
		SELECT name FROM names WHERE name IS NOT NULL LIMIT $2`, project, maxPipelines)
}
