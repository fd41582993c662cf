package dashboard

import (
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

type gapView struct {
	frame
	Gap     *store.Gap
	Run     *store.Run
	Absence string
	Prompt  string
	Excerpt []lineRow
	// Quoted is set where the excerpt has the quote.
	Quoted bool
	// Place is the gap's line, if the excerpt is of the record as it stands.
	Place *lineRow
	// Covered of Total is set where targets are missing.
	Covered, Total int
	Targets        capped[string]
	Related        capped[critic.Place]
	OwedAt         time.Time
	Attempts       capped[attempt]
	Elsewhere      capped[*store.Gap]
}

// attempt is one dispatch of a gap and what came of it. Number 0 holds results that came unasked.
type attempt struct {
	Number     int
	Deliveries []*store.Delivery
	Results    []*store.Part
}

func (d *Dashboard) gap(v *visit) (view, error) {
	gap, err := d.store.Gap(v.ctx, v.project, v.id())
	if err != nil {
		return nil, err
	}
	p := &gapView{
		frame: frame{template: "gap", Title: critic.Clip(gap.Action, 80), Section: "gaps", Here: gapPath(gap.ID), Live: liveRun(gap.RunID)},
		Gap:   gap, Absence: d.config.Absence(gap.Category), Prompt: d.config.Prompt([]critic.Gap{gap.Gap}),
		Targets: capAt(maxListed, gap.Expects.Targets), Related: capAt(maxNamed, gap.Related),
	}
	p.OwedAt, _ = time.Parse(time.RFC3339, gap.At.Time) // Many records have no times.
	if p.Run, err = d.store.Run(v.ctx, v.project, gap.RunID); err != nil {
		return nil, err
	}
	if err := d.readExcerpt(v, p); err != nil {
		return nil, err
	}
	if p.Attempts, err = d.attempts(v, gap); err != nil {
		return nil, err
	}
	if gap.Fingerprint == "" {
		return p, nil
	}
	// No index has both the fingerprint and the pipeline, so only the newest are looked at.
	alike, _, err := d.store.Gaps(v.ctx, v.project, store.GapFilter{Fingerprint: gap.Fingerprint}, store.Page{Limit: maxListed})
	p.Elsewhere = capAt(maxNamed, slices.DeleteFunc(alike, func(other *store.Gap) bool { return other.RunSeq == gap.RunSeq || other.Pipeline != gap.Pipeline }))
	return p, err
}

// readExcerpt uses the last pass that saw the gap open.
func (d *Dashboard) readExcerpt(v *visit, p *gapView) error {
	pass := p.Run.Pass
	if p.Gap.ClosedPass > 0 {
		pass = p.Gap.ClosedPass - 1
	}
	account, err := d.account(v, p.Run, pass)
	if err != nil {
		return err
	}
	p.Excerpt, p.Quoted = lineRows(account.Excerpts[p.Gap.ID], p.Gap.Quote)
	if i := slices.IndexFunc(p.Excerpt, func(line lineRow) bool { return line.Owes }); i >= 0 && pass == p.Run.Pass {
		p.Place = &p.Excerpt[i]
	}
	for _, owed := range account.Owed {
		if owed.Total > 0 && owed.Of(&p.Gap.Gap) {
			p.Covered, p.Total = owed.Covered, owed.Total
			break
		}
	}
	return nil
}

// attempts is the newest first.
func (d *Dashboard) attempts(v *visit, gap *store.Gap) (capped[attempt], error) {
	deliveries, _, err := d.store.Deliveries(v.ctx, v.project, store.DeliveryFilter{GapID: gap.ID}, store.Page{Limit: maxPasses})
	if err != nil {
		return capped[attempt]{}, err
	}
	results, err := d.store.Results(v.ctx, gap)
	var attempts []attempt
	for number := gap.Attempt; number >= 0; number-- {
		a := attempt{
			Number:     number,
			Deliveries: slices.DeleteFunc(slices.Clone(deliveries), func(d *store.Delivery) bool { return d.Attempt != number }),
			Results:    slices.DeleteFunc(slices.Clone(results), func(r *store.Part) bool { return r.Attempt != number }),
		}
		if number > 0 || len(a.Results) > 0 {
			attempts = append(attempts, a)
		}
	}
	return capAt(maxPasses, attempts), err
}

func (d *Dashboard) waiveGap(v *visit) (outcome, error) {
	_, err := d.loop.Waive(v.ctx, v.project, v.id(), queue.Waiving{
		Reason: d.config.Redact(v.field("reason")), By: v.token.Name,
		Fingerprint: v.field("fingerprint"), ForPipeline: v.field("scope") == "pipeline",
	})
	return done(gapPath(v.id()), "waived", err)
}

func (d *Dashboard) dispatchGap(v *visit) (outcome, error) {
	_, err := d.loop.Redispatch(v.ctx, v.project, v.id())
	return done(gapPath(v.id()), "dispatched", err)
}
