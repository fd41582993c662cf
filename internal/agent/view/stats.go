package view

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/lacuna-critic/lacuna/internal/agent"
)

// row is one line of a model's record.
type row struct {
	Name string
	agent.Rate
}

func rowsOf(m *agent.ModelStats) []row {
	rows := []row{{"promises", m.Promises}, {"requests", m.Requests}, {"claims", m.Claims}}
	if m.Other.Made > 0 {
		rows = append(rows, row{"other", m.Other})
	}
	return append(rows, row{"all", m.Total})
}

// standing says what a model's record supports.
func standing(m *agent.ModelStats) string {
	switch {
	case m.Rank > 0:
		return fmt.Sprintf("rank %d", m.Rank)
	case m.Total.Decided() < agent.MinRanked:
		return "too few to rank"
	default:
		return "not ranked"
	}
}

func rankingNote(models []*agent.ModelStats) string {
	note := fmt.Sprintf("Ranking takes %d kept or dropped obligations, and models whose intervals overlap tie. ", agent.MinRanked)
	if !slices.ContainsFunc(models, func(m *agent.ModelStats) bool { return m.Rank > 0 }) {
		note = "No ranking: the sample is too small to tell any two models apart. "
	}
	return note + "Models that were given different tasks are not a fair comparison."
}

// StatsText writes a small table for each model.
func (v View) StatsText(w io.Writer) error {
	defer v.skimmed(w)
	models := v.Stats()
	if len(models) == 0 {
		_, err := fmt.Fprintf(w, "No promises, requests or claims were found in %s.\n", count(len(v.Sessions), "session"))
		return err
	}
	for _, m := range models {
		fmt.Fprintf(w, "%s · %s · %s\n", v.paint(bold, v.Agent.Line(m.Model)), count(m.Sessions, "session"), standing(m))
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
		fmt.Fprintln(table, "\tmade\tkept\tdropped\texcused\tunverifiable\tdrop rate\t95% interval\t")
		for _, r := range rowsOf(m) {
			rate, interval := "–", "–"
			if r.DropRate != nil {
				rate, interval = percent(r.DropRate.Value), percent(r.DropRate.Low)+" to "+percent(r.DropRate.High)
			}
			fmt.Fprintf(table, "%-8s\t%d\t%d\t%d\t%d\t%d\t%s\t%s\t\n", r.Name, r.Made, r.Kept, r.Dropped, r.Excused, r.Unverifiable, rate, interval)
		}
		if err := table.Flush(); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	_, err := fmt.Fprintf(w, "The drop rate is dropped / (kept + dropped).\n%s\n", rankingNote(models))
	return err
}
