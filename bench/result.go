package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// result is one figure beside its peer's. Its ratio is ours / theirs.
type result struct {
	what, unit   string
	ours, theirs float64
	peer         string
	// floor is the ratio that fails the run if it is missed, and goal one that is only reported. Zero means that none is set.
	floor, goal float64
	// isRate is set where more is better.
	isRate bool
}

func printResults(out io.Writer, results []result) {
	if len(results) == 0 {
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  measure\tlacuna\tbeside\t\tratio\tfloor\tgoal")
	for _, r := range results {
		fmt.Fprintf(table, "  %s\t%.1f %s\t%.1f %s\t%s\t%.3f\t%s\t%s\n",
			r.what, r.ours, r.unit, r.theirs, r.unit, r.peer, r.ours/r.theirs, r.against(r.floor), r.against(r.goal))
	}
	_ = table.Flush()
}

func (r result) meets(target float64) bool {
	if r.isRate {
		return r.ours/r.theirs >= target
	}
	return target == 0 || r.ours/r.theirs <= target
}

func (r result) against(target float64) string {
	if target == 0 {
		return "-"
	}
	sign, outcome := "≤", "met"
	if r.isRate {
		sign = "≥"
	}
	if !r.meets(target) {
		outcome = "MISSED"
	}
	return fmt.Sprintf("%s %g %s", sign, target, outcome)
}
