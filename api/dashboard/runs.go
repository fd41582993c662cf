package dashboard

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

// maxSearchWords keeps a pasted paragraph from making a slow query.
const maxSearchWords = 8

var statuses = []critic.Status{
	critic.StatusIncomplete, critic.StatusUnresolved, critic.StatusError,
	critic.StatusWaiting, critic.StatusReviewing, critic.StatusComplete,
}

// paging is the foot of a list.
type paging struct {
	Before, Next int64
	// Unfinished is set where a search stopped for time, with the page not yet full.
	Unfinished bool
}

func pagingOf(page store.Page, found int, next int64) paging {
	return paging{Before: page.Before, Next: next, Unfinished: next != 0 && found < page.Limit}
}

type runsView struct {
	frame
	paging
	Search    store.RunSearch
	Kind      string
	Filtered  bool
	Runs      []*store.Run
	Pipelines []string
	Statuses  []critic.Status
	// Counts is under every filter but the status. With MoreToCount, each is only a lower bound.
	Counts      map[critic.Status]int
	MoreToCount bool
}

// Count is the number beside a status, if there is one.
func (p *runsView) Count(status critic.Status) string {
	switch n := p.Counts[status]; {
	case n == 0:
		return ""
	case p.MoreToCount || n >= store.MaxCount:
		return strconv.Itoa(n) + "+"
	default:
		return strconv.Itoa(n)
	}
}

func (d *Dashboard) runs(v *visit) (view, error) {
	p := &runsView{frame: frame{template: "runs", Title: "Runs", Section: "runs", Live: liveAll}, Statuses: statuses}
	words := strings.Fields(v.query("q"))
	p.Search = store.RunSearch{
		Text:      strings.Join(words[:min(len(words), maxSearchWords)], " "),
		RunFilter: store.RunFilter{Pipeline: v.query("pipeline"), User: v.query("user"), Branch: v.query("branch")},
	}
	if p.Kind = v.query("kind"); p.Kind == "sessions" || p.Kind == "pipelines" {
		p.Search.IDPrefix, p.Search.WithoutPrefix = queue.SessionPrefix, p.Kind == "pipelines"
	}
	var err error
	if p.Search == (store.RunSearch{}) {
		p.Counts, err = d.store.StatusCounts(v.ctx, v.project, statuses)
	} else {
		p.Counts, p.MoreToCount, err = d.store.CountSearch(v.ctx, v.project, p.Search)
	}
	if err != nil {
		return nil, err
	}
	p.Search.Status = critic.Status(v.query("status"))
	p.Filtered = p.Search != store.RunSearch{}
	runs, next, err := d.store.SearchRuns(v.ctx, v.project, p.Search, v.page())
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 && !p.Filtered && v.page().Before == 0 {
		return d.firstUse(v), nil
	}
	p.Runs, p.paging = runs, pagingOf(v.page(), len(runs), next)
	if err := d.putNamedRunFirst(v, p); err != nil {
		return nil, err
	}
	d.tallies.prepare(d, v)
	p.Pipelines, err = d.pipelineChoices(v, p.Search.Pipeline)
	return p, err
}

// putNamedRunFirst finds a whole id at once, however old its run.
func (d *Dashboard) putNamedRunFirst(v *visit, p *runsView) error {
	if p.Search.Text == "" || p.Search != (store.RunSearch{Text: p.Search.Text}) || p.Before != 0 {
		return nil
	}
	named, err := d.store.Run(v.ctx, v.project, v.query("q"))
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	p.Runs = append([]*store.Run{named}, slices.DeleteFunc(p.Runs, func(run *store.Run) bool { return run.Seq == named.Seq })...)
	return nil
}

// pipelineChoices lists the pipelines that have runs, and any others.
func (d *Dashboard) pipelineChoices(v *visit, others ...string) ([]string, error) {
	names, err := d.store.PipelinesOfRuns(v.ctx, v.project)
	names = slices.DeleteFunc(append(names, others...), func(name string) bool { return name == "" })
	slices.Sort(names)
	return slices.Compact(names), err
}
