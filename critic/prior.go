package critic

import (
	"cmp"
	"maps"
	"slices"
)

// Prior is what a pass knows beyond the record. The zero value is a first pass.
type Prior struct {
	// Scope makes gap ids unique to a run. It defaults to the record's id.
	Scope string
	// Opened holds the fingerprint of every absence that the run has had. A skip reason added afterwards does not excuse one.
	Opened map[string]bool
	// Waivers maps the fingerprint of an absence or a gap to the reason that excuses it in every run.
	Waivers map[string]string
	// RunWaivers does that for absences in this run alone, so it retires no habit.
	RunWaivers map[string]string
	// Debts is what the run's earlier posts left open.
	Debts []Debt
	// Baseline is the pipeline's latest complete runs, newest first.
	Baseline []Profile
	// Finished is set when nothing is still writing to the record, so that a damaged last line is lost for good.
	Finished bool
	// Memory is Result.Memory of the previous pass.
	Memory []byte
	// FailOnFailed makes a run with no gap unresolved if one of its stages failed.
	FailOnFailed bool
	// MostOpen, unless it is 0, is how many of the rules' open obligations are kept. Verdict.MoreGaps counts the rest.
	MostOpen int
	// VerdictOnly lets the pass count what was discharged, and leave it out of Result.Settled. A model and Debts need it kept.
	VerdictOnly bool
}

// byAbsence lists a waiver of a gap under each of its absences.
func byAbsence(waivers map[string]string) map[string]string {
	split := make(map[string]string, len(waivers))
	for _, fingerprint := range slices.Sorted(maps.Keys(waivers)) {
		for _, single := range SplitFingerprint(fingerprint) {
			split[single] = waivers[fingerprint]
		}
	}
	return split
}

func (p *Prior) waiverOf(absence Absence) string {
	return cmp.Or(p.RunWaivers[absence.Fingerprint], p.Waivers[absence.Fingerprint])
}

// hasOpened reports whether the run has had a gap for something that a settlement owes, or for its whole stage.
func (p *Prior) hasOpened(s *Settlement) bool {
	opened := func(a Absence) bool { return p.Opened[a.Fingerprint] }
	return len(p.Opened) > 0 && (p.Opened[s.Fingerprint()] || slices.ContainsFunc(s.Absences(), opened))
}

// waives reports whether all that a settlement owes is waived.
func (p *Prior) waives(s *Settlement) bool {
	if len(p.Waivers)+len(p.RunWaivers) == 0 {
		return false
	}
	return !slices.ContainsFunc(s.Absences(), func(a Absence) bool { return p.waiverOf(a) == "" })
}

// excusedTooLate reports whether a settlement rests only on what the pipeline said after the gap had opened.
func (p *Prior) excusedTooLate(s *Settlement) bool {
	// History's only excuse is a stage's own reason for its skip.
	return (s.TakenOnTrust || s.State == Excused && s.Rule == HistoryRule) && p.hasOpened(s)
}

// addGap adds what a group of open settlements lacks to the verdict: as a gap, or as excused where it is waived.
func (r *Result) addGap(id string, group []*Settlement, prior *Prior) {
	if len(prior.Waivers)+len(prior.RunWaivers) > 0 {
		group = r.excuse(id, group, prior.waiverOf)
	}
	for len(group) > 0 {
		gap := gapOf(id, group)
		reason := prior.Waivers[gap.Fingerprint]
		if reason == "" {
			r.Verdict.Gaps = append(r.Verdict.Gaps, gap)
			return
		}
		// A set's fingerprint stands for those that the gap lists, which may not be all.
		listed := map[string]string{}
		for _, absence := range gap.Absences {
			listed[absence.Fingerprint] = reason
		}
		group = r.excuse(id, group, func(absence Absence) string { return listed[absence.Fingerprint] })
	}
}

// WaivedPrefix starts the reason of a note that a waiver excused.
const WaivedPrefix = "waived: "

// excuse notes each part of a group that has a reason, and returns the rest.
func (r *Result) excuse(id string, group []*Settlement, reasonOf func(Absence) string) []*Settlement {
	byReason := map[string][]*Settlement{}
	for _, settled := range group {
		merged := map[string]*Settlement{}
		for part := range settled.parts {
			reason := reasonOf(part.absence())
			if into := merged[reason]; into != nil {
				into.Missing, into.Unnamed = append(into.Missing, part.Missing...), into.Unnamed+part.Unnamed
				into.Expects.Keys = append(into.Expects.Keys, part.Expects.Keys...)
				continue
			}
			merged[reason] = new(part)
			byReason[reason] = append(byReason[reason], merged[reason])
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		if reason != "" {
			gap := gapOf(id, byReason[reason])
			r.Verdict.Excused = append(r.Verdict.Excused, Note{
				ID: id, Category: gap.Category, Action: gap.Action, Reason: WaivedPrefix + reason, Quote: gap.Quote, At: gap.At, Rule: gap.Rule,
			})
		}
	}
	return byReason[""]
}
