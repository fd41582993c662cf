package dashboard

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

type gapsView struct {
	frame
	paging
	Search     store.GapSearch
	State      string
	Gaps       []gapRow
	Pipelines  []string
	Categories []critic.Category
}

func (d *Dashboard) gaps(v *visit) (view, error) {
	p := &gapsView{frame: frame{template: "gaps", Title: "Gaps", Section: "gaps", Live: liveAll}, Categories: critic.Categories}
	p.Search = store.GapSearch{Rule: v.query("rule"), OwedBy: v.query("by"), GapFilter: store.GapFilter{
		Category: critic.Category(v.query("category")), RunID: v.query("run"),
		Pipeline: v.query("pipeline"), Fingerprint: v.query("fingerprint"),
	}}
	if days := v.number("days"); slices.Contains(store.Periods[:], days) {
		p.Search.Days = days
	}
	switch p.State = v.query("state"); p.State {
	case "all":
	case "closed", "waived":
		p.Search.State = store.GapState(p.State)
	default:
		p.State, p.Search.State = "open", store.GapOpen
	}
	gaps, next, err := d.store.SearchGaps(v.ctx, v.project, p.Search, v.page())
	if err != nil {
		return nil, err
	}
	if p.Gaps, err = d.gapRows(v, gaps...); err != nil {
		return nil, err
	}
	p.paging = pagingOf(v.page(), len(gaps), next)
	p.Pipelines, err = d.pipelineChoices(v, p.Search.Pipeline)
	return p, err
}
