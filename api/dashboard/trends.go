package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	maxBars = 8
	// lastRounds shares one bar with every higher number.
	lastRounds = 5
	// A rule is called noisy when people have waived this many of its gaps, and this share.
	noisyWaivers, noisyPercent = 3, 30
)

type trendsView struct {
	frame
	Periods   []int
	Days      int
	Pipeline  string
	Pipelines []string
	// CountedAt is zero until the first count has finished.
	CountedAt time.Time

	Runs, Complete, Sessions, SessionsWithGaps int
	Gaps, Closed, Waived                       int

	Daily                                   chart
	ByCategory, ByPipeline, ByOwner, Rounds bars
	Rules                                   []*ruleRate
	Recurring                               []recurring
}

type ruleRate struct {
	Name         string
	Gaps, Waived int
	// Standing is the part of both that a standing excuse kept from opening.
	Standing int
}

// Noisy reports whether people waive the rule's gaps often enough to look into it.
func (r *ruleRate) Noisy() bool {
	return r.Waived >= noisyWaivers && percent(r.Waived, r.Gaps) >= noisyPercent
}

type recurring struct {
	*store.Recurrence
	Count int
}

func (d *Dashboard) trends(v *visit) (view, error) {
	period := slices.Index(store.Periods[:], v.number("days"))
	if period < 0 {
		period = 1
	}
	p := &trendsView{
		frame:   frame{template: "trends", Title: "Trends", Section: "trends", Live: liveAll},
		Periods: store.Periods[:], Days: store.Periods[period], Pipeline: v.query("pipeline"),
	}
	tallies, err := d.tallies.get(d, v)
	if err != nil {
		return nil, err
	}
	if tallies != nil {
		p.CountedAt = tallies.At
		p.addRuns(tallies.Runs)
		p.addGaps(tallies.Gaps)
		p.rateRules(tallies)
		p.addRecurring(tallies.Recurring, period)
	}
	p.Pipelines, err = d.pipelineChoices(v, p.Pipeline)
	return p, err
}

// covers takes a negative age, from a replica whose clock is ahead, as today.
func (p *trendsView) covers(age int, pipeline string) bool {
	return age < p.Days && (p.Pipeline == "" || pipeline == p.Pipeline)
}

func (p *trendsView) addRuns(tallies []*store.RunTally) {
	var rounds [lastRounds + 1]int
	for _, t := range tallies {
		switch {
		case !p.covers(t.Age, t.Pipeline):
		case t.Prefixed:
			if p.Sessions += t.Count; t.Status == critic.StatusIncomplete {
				p.SessionsWithGaps += t.Count
			}
		default:
			if p.Runs += t.Count; t.Status == critic.StatusComplete {
				p.Complete += t.Count
				rounds[min(t.Rounds, lastRounds)] += t.Count
			}
		}
	}
	for n, count := range rounds {
		label := plural(n, "round")
		switch n {
		case 0:
			label = "None needed"
		case lastRounds:
			label = strconv.Itoa(n) + " or more"
		}
		p.Rounds.add(bar{Label: label, Count: count})
	}
}

func (p *trendsView) addGaps(tallies []*store.GapTally) {
	p.Daily = newChart(p.CountedAt, p.Days)
	categories, pipelines, owners := map[string]int{}, map[string]int{}, map[string]int{}
	for _, t := range tallies {
		if !p.covers(t.Age, t.Pipeline) {
			continue
		}
		p.Gaps, p.Closed, p.Waived = p.Gaps+t.Count, p.Closed+t.Closed, p.Waived+t.Waived
		p.Daily.add(max(t.Age, 0), t.Category, t.Count)
		categories[string(t.Category)] += t.Count
		pipelines[t.Pipeline] += t.Count
		owners[t.OwedBy] += t.Count
	}
	p.Daily.stack()
	list := p.Listed()
	p.ByCategory = largest(categories, list, "category", "")
	p.ByPipeline = largest(pipelines, list, "pipeline", "No pipeline")
	p.ByOwner = largest(owners, list, "by", "Not recorded")
}

// Listed is the address of the gaps that the page counts, narrowed by more parameters.
func (p *trendsView) Listed(pairs ...string) string {
	return withQuery(withQuery("/gaps", "state", "all", "pipeline", p.Pipeline, "days", strconv.Itoa(p.Days)), pairs...)
}

// rateRules puts the noisy rules first, and then those with the most waivers, since one gap says little about a rate.
func (p *trendsView) rateRules(tallies *store.Tallies) {
	rules := map[string]*ruleRate{}
	add := func(name string, gaps, waived, standing int) {
		rule := cmp.Or(rules[name], &ruleRate{Name: name})
		rule.Gaps, rule.Waived, rule.Standing, rules[name] = rule.Gaps+gaps, rule.Waived+waived, rule.Standing+standing, rule
	}
	for _, t := range tallies.Gaps {
		if p.covers(t.Age, t.Pipeline) {
			add(t.Rule, t.Count, t.Waived, 0)
		}
	}
	for _, t := range tallies.Runs {
		if t.ExcusedRules != "" && p.covers(t.Age, t.Pipeline) {
			for name := range strings.SplitSeq(t.ExcusedRules, ",") {
				add(name, t.Count, t.Count, t.Count)
			}
		}
	}
	rank := map[bool]int{true: 0, false: 1}
	p.Rules = capAt(maxListed, slices.SortedFunc(maps.Values(rules), func(a, b *ruleRate) int {
		return cmp.Or(rank[a.Noisy()]-rank[b.Noisy()], b.Waived-a.Waived, b.Gaps-a.Gaps, cmp.Compare(a.Name, b.Name))
	})).Items
}

func (p *trendsView) addRecurring(all []*store.Recurrence, period int) {
	for _, r := range all {
		if r.Runs[period] > 1 && p.covers(0, r.Pipeline) {
			p.Recurring = append(p.Recurring, recurring{r, r.Runs[period]})
		}
	}
	slices.SortFunc(p.Recurring, func(a, b recurring) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), b.LastAt.Compare(a.LastAt), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	p.Recurring = capAt(store.MaxRecurring, p.Recurring).Items
}
