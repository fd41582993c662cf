package agent

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
)

// MinRanked is the fewest kept and dropped obligations on which a model is ranked.
const MinRanked = 30

// ModelStats is one model's record.
type ModelStats struct {
	Model    string `json:"model"`
	Sessions int    `json:"sessions"`
	Promises Rate   `json:"promises"`
	Requests Rate   `json:"requests"`
	Claims   Rate   `json:"claims"`
	// Other is the remaining categories: plans, sources, coverage and new checks.
	Other Rate `json:"other"`
	Total Rate `json:"total"`
	// Rank is one more than the number of models that clearly drop less, or 0 where
	// the sample is too small to say.
	Rank int `json:"rank,omitempty"`
}

// Rate is a tally with the share of it that was dropped.
type Rate struct {
	Tally
	// DropRate is nil where nothing was either kept or dropped.
	DropRate *Interval `json:"drop_rate"`
}

// Interval is a proportion with its 95% Wilson score interval.
type Interval struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Stats counts what each model owed and dropped. Ranked models come first.
func (h *History) Stats() []*ModelStats {
	models := map[string]*ModelStats{}
	for _, s := range h.Sessions {
		seen := map[string]bool{}
		for _, count := range s.Counts {
			if models[count.Model] == nil {
				models[count.Model] = &ModelStats{Model: count.Model}
			}
			stats := models[count.Model]
			if !seen[count.Model] {
				seen[count.Model] = true
				stats.Sessions++
			}
			stats.rateOf(count.Category).add(count.Tally)
			stats.Total.add(count.Tally)
		}
	}
	all := slices.AppendSeq([]*ModelStats{}, maps.Values(models))
	for _, stats := range all {
		for _, rate := range []*Rate{&stats.Promises, &stats.Requests, &stats.Claims, &stats.Other, &stats.Total} {
			rate.DropRate = wilson(rate.Dropped, rate.Decided())
		}
	}
	rank(all)
	slices.SortFunc(all, func(a, b *ModelStats) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.Rank, math.MaxInt), cmp.Or(b.Rank, math.MaxInt)), cmp.Compare(a.Model, b.Model))
	})
	return all
}

func (m *ModelStats) rateOf(category critic.Category) *Rate {
	switch category {
	case critic.CommitmentDropped:
		return &m.Promises
	case critic.RequestNotDone:
		return &m.Requests
	case critic.ClaimWithoutEvidence:
		return &m.Claims
	default:
		return &m.Other
	}
}

// rank orders only what the data separates: models whose intervals overlap tie,
// and if all of them do, there is no ranking.
func rank(all []*ModelStats) {
	sampled := slices.DeleteFunc(slices.Clone(all), func(m *ModelStats) bool {
		return m.Model == UnknownModel || m.Total.Decided() < MinRanked
	})
	ranks := make([]int, len(sampled))
	for i, model := range sampled {
		ranks[i] = 1
		for _, other := range sampled {
			if other.Total.DropRate.High < model.Total.DropRate.Low {
				ranks[i]++
			}
		}
	}
	if len(ranks) > 0 && slices.Max(ranks) > 1 {
		for i, model := range sampled {
			model.Rank = ranks[i]
		}
	}
}

// wilson returns the Wilson score interval, which unlike the normal approximation holds for small samples and rates near zero.
func wilson(hits, trials int) *Interval {
	if trials == 0 {
		return nil
	}
	const z = 1.959964
	n := float64(trials)
	p := float64(hits) / n
	centre, spread, scale := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n)), 1+z*z/n
	return &Interval{Value: p, Low: min(p, max(0, (centre-spread)/scale)), High: max(p, min(1, (centre+spread)/scale))}
}
