package dashboard

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

type gapView struct {
	frame
	Gap     gapRow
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
	// Needs holds the gaps that must close first, and Excuses the standing excuses for what this one lacks.
	Needs   capped[*store.Gap]
	Excuses capped[*store.Excuse]
}

// attempt is one dispatch of a gap and what came of it. Number 0 holds results that came unasked.
type attempt struct {
	Number     int
	Deliveries []*store.Delivery
	Results    []*store.Part
}

// Failed reports whether the last word on the attempt was an error.
func (a attempt) Failed() bool { return len(a.Results) > 0 && a.Results[len(a.Results)-1].Error != "" }

func (d *Dashboard) gap(v *visit) (view, error) {
	gap, err := d.store.Gap(v.ctx, v.project, v.id())
	if err != nil {
		return nil, err
	}
	p := &gapView{
		frame:   frame{template: "gap", Title: critic.Clip(gap.Action, 80), Section: "gaps", Here: gapPath(gap.ID), Live: liveRun(gap.RunID)},
		Absence: d.config.Absence(gap.Category), Targets: capAt(maxListed, gap.Expects.Targets), Related: capAt(maxNamed, gap.Related),
	}
	p.OwedAt, _ = time.Parse(time.RFC3339, gap.At.Time) // Many records have no times.
	if p.Run, err = d.store.Run(v.ctx, v.project, gap.RunID); err != nil {
		return nil, err
	}
	rows, err := d.gapRows(v, gap)
	if err != nil {
		return nil, err
	}
	p.Gap, p.Prompt = rows[0], d.config.Prompt(critic.Verdict{ID: gap.RunID, Pipeline: gap.Pipeline, Gaps: []critic.Gap{gap.Gap}}, p.Run.Goal)
	if err := cmp.Or(d.readExcerpt(v, p), d.readNeeds(v, p), d.readExcuses(v, p)); err != nil {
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
	p.Elsewhere = capAt(maxNamed, slices.DeleteFunc(alike, func(other *store.Gap) bool {
		return other.RunSeq == gap.RunSeq || other.Pipeline != gap.Pipeline
	}))
	return p, err
}

func (d *Dashboard) readNeeds(v *visit, p *gapView) error {
	ids := capAt(maxNamed, p.Gap.Needs)
	p.Needs.More = ids.More
	for _, id := range ids.Items {
		switch needed, err := d.store.Gap(v.ctx, v.project, id); {
		case err == nil:
			p.Needs.Items = append(p.Needs.Items, needed)
		case !errors.Is(err, store.ErrNotFound):
			return err
		}
	}
	return nil
}

func (d *Dashboard) readExcuses(v *visit, p *gapView) error {
	settings, err := d.store.Settings(v.ctx, v.project, p.Gap.Pipeline)
	if err != nil {
		return err
	}
	lacked := map[string]bool{p.Gap.Fingerprint: true}
	for _, absence := range p.Gap.Missing() {
		lacked[absence.Fingerprint] = true
	}
	p.Excuses = capAt(maxUnfolded, slices.DeleteFunc(settings.Excuses, func(e *store.Excuse) bool { return !lacked[e.Fingerprint] }))
	return nil
}

// Waivers lists each waiver given in this run or, for a gap that a standing excuse closed, that one.
func (p *gapView) Waivers() []store.Waiver {
	if len(p.Gap.Waivers) == 0 && p.Gap.Waiver != nil {
		return []store.Waiver{*p.Gap.Waiver}
	}
	return p.Gap.Waivers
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
		if owed.Total > 0 && owed.Of(&p.Gap.Gap.Gap) {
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

// attemptVersion keeps two reviewers from each sending the gap out.
func (d *Dashboard) attemptVersion(v *visit) (string, error) {
	gap, err := d.store.Gap(v.ctx, v.project, v.id())
	if err != nil {
		return "", err
	}
	return versionOf(gap.Attempt), nil
}
