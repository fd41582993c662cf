package critic

// Category is a kind of absence.
type Category string

// The categories of absence.
const (
	CapabilityNeverRan   Category = "capability-never-ran"
	ClaimWithoutEvidence Category = "claim-without-evidence"
	SourceListedNotRead  Category = "source-listed-not-read"
	SubsetCoverage       Category = "subset-coverage"
	AuthoredNotExecuted  Category = "authored-not-executed"
	RequestNotDone       Category = "request-not-done"
	CommitmentDropped    Category = "commitment-dropped"
)

// Categories lists every category, in the order that the docs use.
var Categories = []Category{
	CapabilityNeverRan, ClaimWithoutEvidence, SourceListedNotRead, SubsetCoverage,
	AuthoredNotExecuted, RequestNotDone, CommitmentDropped,
}

// Severity is how much an absence matters.
type Severity string

// The severities.
const (
	High   Severity = "high"
	Medium Severity = "medium"
	Low    Severity = "low"
)

// Expects is the typed action that would discharge an obligation.
type Expects struct {
	Kind Kind `json:"kind"`
	// Targets are stage names, paths, URLs, commands, tool names or items, as
	// Kind requires. Every one is owed; with none, any action of Kind will do.
	Targets []string `json:"targets,omitempty"`
	// Dimension and Stage narrow KindCover to one dimension and one capability's stages.
	Dimension string `json:"dimension,omitempty"`
	Stage     string `json:"stage,omitempty"`
	// Keys narrows KindStage to some shards.
	Keys []string `json:"keys,omitempty"`
	// Count is how many targets must be covered or tests passed.
	Count int `json:"count,omitempty"`
	// Passing demands a check that succeeded after the last relevant edit.
	Passing bool `json:"passing,omitempty"`
	// Whole demands the entire suite or the entire file.
	Whole bool `json:"whole,omitempty"`
	// OnDisk demands that a look at the checkout found each target done.
	OnDisk bool `json:"on_disk,omitempty"`
}

// Obligation is a place in the record that owes an action. It is a gap only
// if nothing meets or excuses it.
type Obligation struct {
	// Rule is the proposing rule's name, or ModelCritic.
	Rule     string   `json:"rule"`
	Category Category `json:"category"`
	Severity Severity `json:"severity"`
	// Action tells a worker, in the imperative, what to do. Left empty, it is
	// worded from what is still missing.
	Action  string  `json:"action"`
	Expects Expects `json:"expects"`
	Quote   string  `json:"quote,omitempty"`
	At      Place   `json:"at,omitzero"`
	By      string  `json:"by,omitempty"`
	// Related holds other places that owe the same action.
	Related []Place `json:"related,omitempty"`
	// Basis, where set, says why the action is owed. It opens the gap's evidence.
	Basis string `json:"basis,omitempty"`
	// Seq is the obligation's position in the ledger's timeline.
	Seq int `json:"seq,omitempty"`
	// Since is the position that evidence must follow; 0 accepts the whole record.
	Since int `json:"since,omitempty"`
	// Turn is the 1-based turn of a conversation; 0 outside one.
	Turn int `json:"turn,omitempty"`
	// Excuse is why the obligation is no gap even if nothing discharges it.
	Excuse string `json:"excuse,omitempty"`
	// Doubt, with Expects.OnDisk, is why the checkout cannot show whether it was met.
	Doubt string `json:"doubt,omitempty"`
	// Literal is set where the project asked for this very action, so no other call may stand for it.
	Literal bool `json:"literal,omitempty"`
	// Prose is set where a rule read the obligation from free text, so the model may clear it.
	Prose bool `json:"prose,omitempty"`
	// Some is set on a claim about only some of the tests, which a failure
	// elsewhere does not contradict.
	Some bool `json:"some,omitempty"`
	// Exact is set on a stage's "all tests pass", where Expects.Count is the size of the suite.
	Exact bool `json:"exact,omitempty"`
	// Key, where set, identifies one absence in place of Expects. Obligations with the same Group are still one gap.
	Key   string `json:"key,omitempty"`
	Group string `json:"group,omitempty"`
	// Absent is set by a rule that already knows the action to be missing. It is the gap's evidence, and settling is skipped.
	Absent string `json:"absent,omitempty"`
	// Rerun is set where something ran and executed nothing, so that only a run in its place will do.
	Rerun *Rerun `json:"rerun,omitempty"`
	// Cause is the command that an obligation is about. Where another gap already tells of that command, it is left out.
	Cause string `json:"cause,omitempty"`
}

// Rerun says what a later run must be to take the place of one that executed nothing.
type Rerun struct {
	// Stage and Key name the stage, a retry of which will do. With AnyKey, a stage of that name and any key is a retry.
	Stage  string `json:"stage,omitempty"`
	Key    string `json:"key,omitempty"`
	AnyKey bool   `json:"any_key,omitempty"`
	// Tests names the files, classes or packages, a run of any of which will do.
	Tests []string `json:"tests,omitempty"`
	// Why is the evidence that nothing executed.
	Why string `json:"why"`
}

// State is how an obligation was settled.
type State string

// The four ways to settle an obligation.
const (
	Discharged   State = "discharged"
	Excused      State = "excused"
	Unverifiable State = "unverifiable"
	Open         State = "gap"
)

// Settlement is an obligation held against the ledger.
type Settlement struct {
	Obligation
	State State `json:"state"`
	// Why is the evidence of absence, the excuse, or what cannot be seen.
	Why string `json:"why,omitempty"`
	// Evidence is the first action found for each thing owed. There may be others.
	Evidence []*Action `json:"-"`
	// Passed holds the latest runs that each bear out a claim that a check passes, so that the likeliest can be cited.
	Passed []*Action `json:"-"`
	// Missing is the part of Expects.Targets that is still owed.
	Missing []string `json:"missing,omitempty"`
	// Tried is the command that came nearest to meeting a gap, and that Why tells of.
	Tried string `json:"-"`
	// ToolMissing is set where the record shows the needed tool to be absent.
	ToolMissing bool `json:"tool_missing,omitempty"`
	// Covered of Total is how far an obligation of KindCover got.
	Covered int `json:"covered,omitempty"`
	Total   int `json:"total,omitempty"`
	// Unnamed is how many targets a count still lacks beside those in Missing.
	Unnamed int `json:"unnamed,omitempty"`
	// Contradicted is set where a run's failure or count speaks against a claim.
	Contradicted bool `json:"contradicted,omitempty"`
	// Cleared is set where a rule took this for a gap, and the model found that it is none.
	Cleared bool `json:"cleared,omitempty"`
	// TakenOnTrust is set when only the pipeline's own statement, such as a skip's reason, keeps this from being a gap.
	TakenOnTrust bool `json:"-"`

	// autoWorded is set when the rule gave no Action, so that it was worded from Expects.
	autoWorded bool
}

// Owed is Expects narrowed to the targets that are still missing.
func (s *Settlement) Owed() Expects {
	expects := s.Expects
	if len(s.Missing) > 0 || s.Unnamed > 0 {
		expects.Targets = s.Missing
	}
	return expects
}
