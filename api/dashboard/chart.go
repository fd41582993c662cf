package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// bars is a chart of labelled counts.
type bars struct {
	Bars []bar
	Most int
}

type bar struct {
	Label, Link string
	Count       int
}

func (b *bars) add(added bar) { b.Bars, b.Most = append(b.Bars, added), max(b.Most, added.Count) }

// largest charts the highest counts, each linked to list with parameter set to its name, and sums the rest.
func largest(counts map[string]int, list, parameter, unnamed string) (chart bars) {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	rest := 0
	for i, name := range names {
		switch {
		case i >= maxBars:
			rest += counts[name]
		case name == "":
			chart.add(bar{Label: unnamed, Count: counts[name]})
		default:
			chart.add(bar{Label: name, Count: counts[name], Link: withQuery(list, parameter, name)})
		}
	}
	if rest > 0 {
		chart.add(bar{Label: plural(len(names)-maxBars, "other"), Count: rest})
	}
	return chart
}

// chart is a column a day, oldest first, stacked by category.
type chart struct {
	Columns []column
	// Top is the count at the top of the scale.
	Top int
}

type column struct {
	Label  string
	Total  int
	Blocks []block
}

// block is Count high, with its upper edge Y below the top of the scale.
type block struct {
	Category critic.Category
	Count, Y int
}

func newChart(today time.Time, days int) (c chart) {
	for age := days - 1; age >= 0; age-- {
		day := column{Label: today.AddDate(0, 0, -age).Format("2 Jan")}
		for _, category := range critic.Categories {
			day.Blocks = append(day.Blocks, block{Category: category})
		}
		c.Columns = append(c.Columns, day)
	}
	return c
}

func (c *chart) add(age int, category critic.Category, count int) {
	if i := slices.Index(critic.Categories, category); i >= 0 {
		day := &c.Columns[len(c.Columns)-1-age]
		day.Blocks[i].Count += count
		day.Total += count
	}
}

// stack sets a round scale and places the blocks on it.
func (c *chart) stack() {
	most := slices.MaxFunc(c.Columns, func(a, b column) int { return cmp.Compare(a.Total, b.Total) }).Total
	step := 2
	for most > 10*step {
		step *= 10
	}
	c.Top = max((most+step-1)/step, 1) * step
	for i := range c.Columns {
		day, y := &c.Columns[i], c.Top
		day.Blocks = slices.DeleteFunc(day.Blocks, func(b block) bool { return b.Count == 0 })
		for b := range day.Blocks {
			y -= day.Blocks[b].Count
			day.Blocks[b].Y = y
		}
	}
}

// Half is the count at the middle of the scale.
func (c chart) Half() int { return c.Top / 2 }

// Marks are the days that label the axis.
func (c chart) Marks() []string {
	return []string{c.Columns[0].Label, c.Columns[len(c.Columns)/2].Label, c.Columns[len(c.Columns)-1].Label}
}
