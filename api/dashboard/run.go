package dashboard

import (
	"cmp"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue/account"
)

const (
	// maxListed caps each list of a run's page.
	maxListed   = 100
	maxPasses   = 20
	maxUnfolded = 20
	// maxNamed is how many gaps a pass names as opened or closed.
	maxNamed = 5
	// maxPrompted is how many gaps a prompt holds.
	maxPrompted = 500
)

type runView struct {
	frame
	Run     *store.Run
	Verdict *store.Verdict
	Account *account.Account
	// Open is the most severe first. Settled holds the closed and the waived.
	Open, Settled []gapRow
	MoreGaps      bool
	Prompt        string
	// Folded takes what was done out of a long Owed.
	Owed, Folded []owedRow
	Excused      capped[critic.Note]
	Unverifiable capped[critic.Note]
	Dropped      capped[critic.Dropped]
	Warnings     capped[critic.Warning]
	Failed       capped[critic.Failure]
	// Passes is the newest first.
	Passes capped[passRow]
}

// capped is the start of a list, and how many more there are.
type capped[T any] struct {
	Items []T
	More  int
}

func capAt[T any](limit int, items []T) capped[T] {
	return capped[T]{items[:min(len(items), limit)], max(len(items)-limit, 0)}
}

// Count is the length of the whole list.
func (c capped[T]) Count() int { return len(c.Items) + c.More }

type owedRow struct {
	account.Owed
	Gap *store.Gap
}

// Label says in a word what kind of thing was owed.
func (o owedRow) Label() string {
	return map[critic.Category]string{
		critic.CapabilityNeverRan: "Stage", critic.ClaimWithoutEvidence: "Claim", critic.SourceListedNotRead: "Source",
		critic.SubsetCoverage: "Targets", critic.AuthoredNotExecuted: "Check", critic.RequestNotDone: "Request",
		critic.CommitmentDropped: "Promise",
	}[o.Category]
}

// Result is how the cited action ended or, without one, the obligation's state. Only a success is green.
func (o owedRow) Result() string {
	if o.Evidence != nil {
		return string(o.Evidence.Outcome)
	}
	return string(o.State)
}

type passRow struct {
	*store.Pass
	Opens, Closes capped[*store.Gap]
}

func (d *Dashboard) run(v *visit) (view, error) {
	run, err := d.store.Run(v.ctx, v.project, v.id())
	if err != nil {
		return nil, err
	}
	p := &runView{frame: frame{template: "run", Title: run.ID, Section: "runs", Here: runPath(run.ID), Live: liveRun(run.ID)}, Run: run}
	if p.Verdict, err = d.store.Verdict(v.ctx, v.project, run.ID); err != nil {
		return nil, err
	}
	if p.Account, err = d.account(v, run, run.Pass); err != nil {
		return nil, err
	}
	gaps, more, err := d.store.Gaps(v.ctx, v.project, store.GapFilter{RunID: run.ID}, store.Page{Limit: maxListed})
	if p.MoreGaps = more != 0; p.MoreGaps && run.OpenGaps > 0 {
		// Closed gaps must not crowd the open ones out.
		gaps, _, err = d.store.Gaps(v.ctx, v.project, store.GapFilter{RunID: run.ID, State: store.GapOpen}, store.Page{Limit: maxListed})
	}
	if err != nil {
		return nil, err
	}
	passes, err := d.store.Passes(v.ctx, run)
	if err != nil {
		return nil, err
	}
	slices.Reverse(gaps)
	rows, err := d.gapRows(v, gaps...)
	if err != nil {
		return nil, err
	}
	p.sortGaps(rows)
	p.listOwed(gaps)
	p.tracePasses(passes, gaps)
	prompted := capAt(maxPrompted, p.Verdict.Gaps)
	p.Prompt = d.config.Prompt(critic.Verdict{
		ID: run.ID, Pipeline: run.Pipeline, Gaps: prompted.Items, MoreGaps: prompted.More + p.Verdict.MoreGaps,
	}, run.Goal)
	// A waived gap is listed among the gaps.
	excused := slices.DeleteFunc(p.Verdict.Excused, func(note critic.Note) bool {
		return slices.ContainsFunc(p.Settled, func(gap gapRow) bool { return gap.ID == note.ID && gap.Waiver != nil })
	})
	p.Excused, p.Unverifiable = capAt(maxListed, excused), capAt(maxListed, p.Verdict.Unverifiable)
	p.Dropped, p.Warnings = capAt(maxListed, p.Verdict.Dropped), capAt(maxNamed, p.Verdict.Warnings)
	p.Failed = capAt(maxListed, p.Verdict.Failed)
	return p, nil
}

func (d *Dashboard) account(v *visit, run *store.Run, pass int) (*account.Account, error) {
	encoded, err := d.store.Account(v.ctx, run, pass)
	if err != nil {
		return nil, err
	}
	return account.Decode(encoded)
}

// sortGaps parts the open from the settled.
func (p *runView) sortGaps(gaps []gapRow) {
	for _, gap := range gaps {
		if gap.IsOpen() {
			p.Open = append(p.Open, gap)
		} else {
			p.Settled = append(p.Settled, gap)
		}
	}
	order := []critic.Severity{critic.High, critic.Medium, critic.Low}
	slices.SortStableFunc(p.Open, func(a, b gapRow) int {
		return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
	})
}

// listOwed gives each open obligation its gap, and folds away the plain successes of a long list.
func (p *runView) listOwed(gaps []*store.Gap) {
	for i, owed := range p.Account.Owed {
		if i > 0 && owed.Repeats(&p.Account.Owed[i-1]) {
			continue
		}
		row := owedRow{Owed: owed}
		isItsGap := func(gap *store.Gap) bool { return gap.State != store.GapClosed && owed.Of(&gap.Gap) }
		if i := slices.IndexFunc(gaps, isItsGap); i >= 0 && owed.State == critic.Open {
			row.Gap = gaps[i]
		}
		if row.Gap != nil && row.Gap.Waiver != nil {
			row.State, row.Why = critic.Excused, critic.WaivedPrefix+row.Gap.Waiver.Reason
		}
		isPlainSuccess := row.State == critic.Discharged && row.Result() != string(critic.Failed) && !row.Cleared && row.Total == 0
		if isPlainSuccess && len(p.Account.Owed) > maxUnfolded {
			p.Folded = append(p.Folded, row)
		} else {
			p.Owed = append(p.Owed, row)
		}
	}
}

func (p *runView) tracePasses(passes []*store.Pass, gaps []*store.Gap) {
	byID := map[string]*store.Gap{}
	for _, gap := range gaps {
		byID[gap.ID] = gap
	}
	name := func(ids []string) (named capped[*store.Gap]) {
		for _, id := range ids {
			if gap := byID[id]; gap != nil && len(named.Items) < maxNamed {
				named.Items = append(named.Items, gap)
			}
		}
		named.More = len(ids) - len(named.Items)
		return named
	}
	slices.Reverse(passes)
	latest := capAt(maxPasses, passes)
	p.Passes.More = latest.More
	for _, pass := range latest.Items {
		p.Passes.Items = append(p.Passes.Items, passRow{pass, name(pass.Opened), name(pass.Closed)})
	}
}

func (d *Dashboard) retryRun(v *visit) (outcome, error) {
	_, err := d.loop.Retry(v.ctx, v.project, v.id())
	return done(runPath(v.id()), "retried", err)
}

func (d *Dashboard) deleteRun(v *visit) (outcome, error) {
	return done("/", "deleted", d.store.DeleteRun(v.ctx, v.project, v.id()))
}
