package dashboard

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
	"github.com/lacuna-critic/lacuna/queue/account"
)

const (
	linesPerPage = 200
	// lineText is the bytes shown of each line, but for the one that was asked for.
	lineText = 4000
	// recordKept is how long the record that was last read stays in memory.
	recordKept = 2 * time.Minute
)

// lineRow is a line of a record, with the quote in it marked.
type lineRow struct {
	account.Line
	Spans []span
	// Skips is set where lines before it are left out.
	Skips bool
	// File is set where the line is from another file than the one before.
	File string
	// Cut is set where the record page has more of the line to show.
	Cut bool
}

// lineRows also reports whether a line has the quote.
func lineRows(lines []account.Line, quote string) (rows []lineRow, quoted bool) {
	file := ""
	for i, line := range lines {
		line.Text, line.Output = plain(line.Text), plain(line.Output)
		row := lineRow{Line: line, Spans: []span{{Text: line.Text}}, Skips: i > 0 && line.Index != lines[i-1].Index+1}
		if line.At != (critic.Place{}) && line.At.File != file {
			file, row.File = line.At.File, cmp.Or(line.At.File, "the posted record")
		}
		if before, after, found := strings.Cut(line.Text, quote); found && line.Owes && quote != "" {
			row.Spans, quoted = []span{{Text: before}, {quote, true}, {Text: after}}, true
		}
		rows = append(rows, row)
	}
	return rows, quoted
}

type recordView struct {
	frame
	Run   *store.Run
	Lines []lineRow
	// From and To bound the lines shown, of Total.
	From, To, Total, Earlier int
}

// record shows the page of the record that has the line named by ?at= or ?from=.
// The line of ?at= is shown whole, with the quote of ?gap= marked.
func (d *Dashboard) record(v *visit) (view, error) {
	run, err := d.store.Run(v.ctx, v.project, v.id())
	if err != nil {
		return nil, err
	}
	if queue.IsSession(run.ID) {
		return nil, refuse(http.StatusNotFound, "a hook sends only its verdict; the transcript stays on the agent's machine")
	}
	lines, err := d.records.lines(d, v, run)
	if err != nil {
		return nil, err
	}
	p := &recordView{frame: frame{template: "record", Title: "Record of " + run.ID, Section: "runs"}, Run: run, Total: len(lines)}
	p.From = min(cmp.Or(v.number("at"), v.number("from")), max(len(lines)-1, 0)) / linesPerPage * linesPerPage
	p.To, p.Earlier = min(p.From+linesPerPage, len(lines)), p.From-linesPerPage
	quote := ""
	if gap, err := d.store.Gap(v.ctx, v.project, v.query("gap")); err == nil {
		quote = gap.Quote
	}
	var shown []account.Line
	cut := map[int]bool{}
	for _, line := range lines[p.From:p.To] {
		kept, whole := line.Brief("", lineText), line.Whole()
		if v.query("at") == strconv.Itoa(line.Index) {
			kept = whole
			kept.Owes = true
		}
		shown, cut[line.Index] = append(shown, kept), kept.Text != whole.Text || kept.Output != whole.Output
	}
	p.Lines, _ = lineRows(shown, quote)
	for i := range p.Lines {
		p.Lines[i].Cut = cut[p.Lines[i].Index]
	}
	return p, nil
}

// recordCache holds one record, so that paging through a long one decodes it
// once, and so that readers never have two large ones in memory.
type recordCache struct {
	mu     sync.Mutex
	key    [2]int64
	kept   []account.Line
	expiry *time.Timer
}

func (c *recordCache) lines(d *Dashboard, v *visit, run *store.Run) ([]account.Line, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := [2]int64{run.Seq, run.UpdatedAt.UnixMicro()}
	if c.kept != nil && c.key == key {
		return c.kept, nil
	}
	record, err := d.loop.Record(v.ctx, run)
	if err != nil {
		return nil, err
	}
	settings, err := d.store.Settings(v.ctx, v.project, run.Pipeline)
	if err != nil {
		return nil, err
	}
	// As the pass reads it, so that an account's line numbers hold here.
	if !settings.Declared.IsZero() {
		record.Declared = record.Declared.Merge(settings.Declared)
	}
	if c.expiry != nil {
		c.expiry.Stop()
	}
	c.key, c.kept, c.expiry = key, account.Lines(record), time.AfterFunc(recordKept, c.forget)
	return c.kept, nil
}

func (c *recordCache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept = nil
}
