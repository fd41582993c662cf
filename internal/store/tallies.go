package store

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// Periods are the spans, in days, that tallies can be read for, shortest first.
var Periods = [...]int{7, 30, 90}

// MaxRecurring is how many recurring gaps are kept for each pipeline and period.
const MaxRecurring = 10

const day = 24 * time.Hour

// Tallies counts a project's runs and gaps of the longest period, by day in UTC.
type Tallies struct {
	// At is when counting began.
	At        time.Time
	Runs      []*RunTally
	Gaps      []*GapTally
	Recurring []*Recurrence
}

// Rows is how many runs and gaps were counted.
func (t *Tallies) Rows() (rows int) {
	for _, runs := range t.Runs {
		rows += runs.Count
	}
	for _, gaps := range t.Gaps {
		rows += gaps.Count
	}
	return rows
}

// RunTally counts runs that are alike.
type RunTally struct {
	// Age is in days: 0 is the day of Tallies.At.
	Age, Rounds, Count int
	Pipeline           string
	Status             critic.Status
	// Prefixed is set where the runs' ids have the prefix that Tally was given.
	Prefixed bool
	// ExcusedRules is as in Run.
	ExcusedRules string
}

// GapTally counts gaps that are alike.
type GapTally struct {
	Age, Count, Closed, Waived int
	Pipeline, Rule, OwedBy     string
	Category                   critic.Category
}

// Recurrence is one absence that several runs of a pipeline have had.
type Recurrence struct {
	Pipeline, Fingerprint string
	// Runs is for each of Periods.
	Runs [len(Periods)]int
	// Latest is the newest gap that had it, with the action for this absence alone.
	Latest critic.Gap
	LastAt time.Time
}

// Tally reads all of the period's runs and gaps, so its cost grows with them.
func (q Queries) Tally(ctx context.Context, project, idPrefix string) (t *Tallies, err error) {
	t = &Tallies{At: Now()}
	tomorrow := t.At.Truncate(day).Add(day)
	since := func(period int) string {
		return strconv.FormatInt(tomorrow.Add(-time.Duration(Periods[period])*day).UnixMicro(), 10)
	}
	age := func(column string) string {
		return "(" + strconv.FormatInt(tomorrow.UnixMicro()-1, 10) + " - " + column + ") / " + strconv.FormatInt(day.Microseconds(), 10)
	}
	longest := since(len(Periods) - 1)

	t.Runs, err = all(ctx, q.db, func(r *RunTally) []any {
		return []any{&r.Age, &r.Pipeline, (*string)(&r.Status), &r.Rounds, &r.Prefixed, &r.ExcusedRules, &r.Count}
	}, `SELECT `+age("created_at")+`, pipeline, status, round, substr(id, 1, $2) = $3, excused_rules, count(*)
		FROM runs WHERE project = $1 AND created_at >= `+longest+` GROUP BY 1, 2, 3, 4, 5, 6`, project, len(idPrefix), idPrefix)
	if err != nil {
		return nil, err
	}
	gaps := ` FROM gaps WHERE project = $1 AND state <> 'provisional' AND opened_at >= ` + longest
	t.Gaps, err = all(ctx, q.db, func(g *GapTally) []any {
		return []any{&g.Age, &g.Pipeline, (*string)(&g.Category), &g.Rule, &g.OwedBy, &g.Count, &g.Closed, &g.Waived}
	}, `SELECT `+age("opened_at")+`, pipeline, category, rule, owed_by,
		count(*), count(*) FILTER (WHERE state = 'closed'), count(*) FILTER (WHERE state = 'waived')`+gaps+` GROUP BY 1, 2, 3, 4, 5`, project)
	if err != nil {
		return nil, err
	}
	var counts, ranks, columns, kept string
	for period := range Periods {
		n := strconv.Itoa(period)
		counts += `, count(DISTINCT gaps.run_seq) FILTER (WHERE opened_at >= ` + since(period) + `) AS runs` + n
		ranks += `, row_number() OVER (PARTITION BY pipeline ORDER BY runs` + n + ` DESC, latest DESC) AS rank` + n
		columns += `, runs` + n
		kept += ` OR rank` + n + ` <= ` + strconv.Itoa(MaxRecurring)
	}
	t.Recurring, err = all(ctx, q.db, func(r *Recurrence) []any {
		fields := []any{&r.Pipeline, &r.Fingerprint, asJSON{&r.Latest}, micros{&r.LastAt}}
		for period := range r.Runs {
			fields = append(fields, &r.Runs[period])
		}
		return fields
	}, `WITH counted AS (SELECT pipeline, absences.fingerprint, max(seq) AS latest`+counts+` FROM absences JOIN gaps ON seq = gap_seq
			WHERE absences.project = $1 AND state <> 'provisional' AND opened_at >= `+longest+` GROUP BY 1, 2 HAVING count(*) > 1),
		ranked AS (SELECT counted.*`+ranks+` FROM counted)
		SELECT ranked.pipeline, ranked.fingerprint, body, opened_at`+columns+` FROM ranked JOIN gaps ON seq = latest WHERE false`+kept, project)
	for _, r := range t.Recurring {
		if i := slices.IndexFunc(r.Latest.Absences, func(a critic.Absence) bool { return a.Fingerprint == r.Fingerprint }); i >= 0 {
			r.Latest.Action = r.Latest.Absences[i].Action
		}
	}
	return t, err
}
