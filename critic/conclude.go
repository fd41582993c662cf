package critic

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// conclude turns the settlements into the verdict: one gap for each absence.
func (r *Result) conclude(prior Prior) {
	record, verdict := r.Ledger.Record, &r.Verdict
	verdict.Pipeline, verdict.Warnings = record.Pipeline, record.Warnings
	verdict.Revision, verdict.Pass, verdict.Checked = 1, 1, len(r.Settled)
	scope := cmp.Or(prior.Scope, record.ID)

	var absences []string
	open := map[string][]Settlement{}
	for i := range r.Settled {
		settled := &r.Settled[i]
		if settled.OwnWord && prior.Opened[settled.GapID(scope)] {
			settled.State = Open
			settled.Why += "; that came after the gap opened, so it needs evidence or a waiver"
		}
		switch settled.State {
		case Open:
			absence := settled.Absence()
			if open[absence] == nil {
				absences = append(absences, absence)
			}
			open[absence] = append(open[absence], *settled)
		case Excused:
			verdict.Excused = append(verdict.Excused, settled.note(scope, settled.Why))
		case Unverifiable:
			verdict.Unverifiable = append(verdict.Unverifiable, settled.note(scope, settled.Why))
		case Discharged:
		}
	}
	for _, absence := range absences {
		gap, first := gapOf(open[absence], scope)
		if reason := cmp.Or(prior.Waivers[gap.ID], prior.Waivers[gap.Fingerprint]); reason != "" {
			verdict.Excused = append(verdict.Excused, first.note(scope, "waived: "+reason))
			continue
		}
		verdict.Gaps = append(verdict.Gaps, gap)
	}
	slices.SortStableFunc(verdict.Gaps, func(a, b Gap) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line))
	})
	verdict.Failed = append(verdict.Failed, r.Ledger.failures()...)

	switch {
	case r.Ledger.stageRunning():
		verdict.Status = StatusWaiting
	case len(verdict.Gaps) > 0:
		verdict.Status = StatusIncomplete
	default:
		verdict.Status = StatusComplete
	}
}

// Absence identifies what is missing, whoever owed it and however it was worded.
// Open obligations with the same absence are one gap.
func (o *Obligation) Absence() string {
	if o.Key != "" {
		return o.Key
	}
	expects := o.Expects
	switch expects.Kind {
	case KindCover:
		return "cover|" + NormalDimension(expects.Dimension) + "|" + NormalName(expects.Stage)
	case KindTest, KindBuild, KindLint, KindTypecheck, KindFormat, KindCheck, KindCommit, KindPullRequest:
		return string(expects.Kind)
	case KindStage:
		return "stage|" + joinSorted(expects.Targets, NormalName)
	case KindRead, KindEvidence:
		// A source that is both listed and cited is one absence.
		return "read|" + joinSorted(expects.Targets, NormalPath)
	default:
		return string(expects.Kind) + "|" + joinSorted(expects.Targets, NormalPath)
	}
}

// GapID is the id that the obligation has as a gap in the run named by scope.
// The turn tells an absence from the same one opening again later in a session.
func (o *Obligation) GapID(scope string) string {
	return "gap_" + digest(scope, o.Absence(), strconv.Itoa(o.Turn))
}

// Fingerprint is the same for the same absence in any run.
func (o *Obligation) Fingerprint() string {
	return digest(Untagged(o.Absence()))
}

// mostRelated keeps a gap, which is also a webhook, small.
const mostRelated = 32

// gapOf merges the open obligations of one absence. The earliest one leads.
func gapOf(group []Settlement, scope string) (Gap, Settlement) {
	slices.SortStableFunc(group, func(a, b Settlement) int { return cmp.Compare(a.Seq, b.Seq) })
	first := group[0]
	gap := Gap{
		ID: first.GapID(scope), Fingerprint: first.Fingerprint(), Category: first.Category,
		Action: first.Action, Evidence: first.Why, Quote: first.Quote, Severity: first.Severity,
		Classification: AutoFixable, Expects: first.Expects, At: first.At, By: first.By,
		FoundBy: RulesCritic, Rule: first.Rule,
	}
	if first.Rule == ModelCritic {
		gap.FoundBy = ModelCritic
	}
	gap.Expects.Targets = nil
	if first.By != "" {
		gap.Labels = []string{"missed-by-" + first.By}
	}
	placed := map[Place]bool{first.At: true}
	for _, settled := range group {
		if settled.ToolMissing {
			gap.Classification = ManualReview
		}
		if settled.Severity == High || gap.Severity == Low {
			gap.Severity = settled.Severity
		}
		gap.Expects.Targets = append(gap.Expects.Targets, settled.Owed().Targets...)
		gap.Expects.Passing = gap.Expects.Passing || settled.Expects.Passing
		gap.Expects.Whole = gap.Expects.Whole || settled.Expects.Whole
		for _, at := range append([]Place{settled.At}, settled.Related...) {
			if !placed[at] && len(gap.Related) < mostRelated {
				placed[at] = true
				gap.Related = append(gap.Related, at)
			}
		}
	}
	gap.Expects.Targets = distinct(gap.Expects.Targets, NormalPath)
	if first.worded {
		gap.Action = gap.Expects.Describe()
	}
	if named := first.Owed().Targets; len(named) > 0 && len(gap.Expects.Targets) > len(named) {
		gap.Evidence += ", nor of " + strconv.Itoa(len(gap.Expects.Targets)-len(named)) + " more"
	}
	return gap, first
}

func (s *Settlement) note(scope, reason string) Note {
	return Note{ID: s.GapID(scope), Category: s.Category, Action: s.Action, Reason: reason, Quote: s.Quote, At: s.At, Rule: s.Rule}
}

func joinSorted(items []string, normal func(string) string) string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = normal(item)
	}
	slices.Sort(keys)
	return strings.Join(keys, ",")
}

// digest keeps 96 bits, so ids do not collide among billions of gaps.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}
