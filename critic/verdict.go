package critic

// Status is where a run stands. Only StatusComplete opens the gate.
type Status string

// The statuses of a run. A pass gives the first four, and the last for Prior.FailOnFailed.
const (
	StatusComplete   Status = "complete"
	StatusIncomplete Status = "incomplete"
	StatusWaiting    Status = "waiting"
	StatusError      Status = "error"
	StatusReviewing  Status = "reviewing"
	StatusUnresolved Status = "unresolved"
)

// The critics that a verdict can list.
const (
	RulesCritic = "rules"
	ModelCritic = "model"
)

// HistoryRule is the name of the rule that holds a run to its pipeline's habits.
const HistoryRule = "history"

// Verdict is the outcome of a pass.
type Verdict struct {
	ID       string   `json:"id"`
	Pipeline string   `json:"pipeline,omitempty"`
	Status   Status   `json:"status"`
	Revision int      `json:"revision"`
	Pass     int      `json:"pass"`
	Critics  []string `json:"critics"`
	// Gaps holds the open gaps; Resolved, those of earlier passes that have closed.
	Gaps         []Gap     `json:"gaps"`
	Resolved     []Gap     `json:"resolved"`
	Dropped      []Dropped `json:"dropped"`
	Excused      []Note    `json:"excused"`
	Unverifiable []Note    `json:"unverifiable"`
	Failed       []Failure `json:"failed"`
	// MoreGaps counts the open obligations past Prior.MostOpen, which Gaps leaves out.
	MoreGaps int `json:"more_gaps,omitempty"`
	// Checked counts the obligations settled, so that a run which owed nothing
	// does not look verified.
	Checked  int       `json:"checked"`
	Usage    Usage     `json:"usage"`
	Warnings []Warning `json:"warnings,omitempty"`
	// Notice says that the record has prose which no model read.
	Notice string `json:"notice,omitempty"`
	// Reason says why the status is error or unresolved.
	Reason string `json:"reason,omitempty"`
}

// Classification says whether a worker can close a gap unaided.
type Classification string

// The classifications of a gap.
const (
	AutoFixable  Classification = "auto-fixable"
	ManualReview Classification = "manual-review"
)

// Gap is what one piece of work would supply: one absence, or several alike.
type Gap struct {
	// ID is unique to its run, and stable over passes and rewordings.
	ID             string         `json:"id"`
	Category       Category       `json:"category"`
	Action         string         `json:"action"`
	Evidence       string         `json:"evidence"`
	Quote          string         `json:"quote"`
	Severity       Severity       `json:"severity"`
	Classification Classification `json:"classification"`
	Expects        Expects        `json:"expects"`
	// Fingerprint is the same for the same absences in another run.
	Fingerprint string    `json:"fingerprint"`
	Absences    []Absence `json:"absences,omitempty"`
	At          Place     `json:"at"`
	Related     []Place   `json:"related,omitempty"`
	// By is the model or worker that owed the action.
	By      string   `json:"by,omitempty"`
	FoundBy string   `json:"found_by"`
	Rule    string   `json:"rule"`
	Labels  []string `json:"labels,omitempty"`
	// Needs holds the ids of the verdict's other open gaps whose work must be done first. They never form a cycle.
	Needs []string `json:"needs,omitempty"`
}

// Note is an obligation that is neither discharged nor a gap, with the reason.
type Note struct {
	// ID is the id that it would have as a gap.
	ID       string   `json:"id"`
	Category Category `json:"category"`
	Action   string   `json:"action"`
	Reason   string   `json:"reason"`
	Quote    string   `json:"quote,omitempty"`
	At       Place    `json:"at"`
	Rule     string   `json:"rule"`
}

// DropReason is why a proposal of the model did not become a gap.
type DropReason string

// The reasons to drop a proposal.
const (
	NoAction      DropReason = "no-action"
	NoEvidence    DropReason = "no-evidence"
	QuoteNotFound DropReason = "quote-not-found"
	Refuted       DropReason = "refuted"
	Duplicate     DropReason = "duplicate"
)

// Dropped is a proposal of the model that grounding rejected.
type Dropped struct {
	Reason   DropReason `json:"reason"`
	Detail   string     `json:"detail,omitempty"`
	Category Category   `json:"category"`
	Action   string     `json:"action"`
	Evidence string     `json:"evidence,omitempty"`
	Quote    string     `json:"quote,omitempty"`
}

// Failure is a stage that ran and failed: an error, not an absence.
type Failure struct {
	Name   string `json:"name"`
	Key    string `json:"key,omitempty"`
	Reason string `json:"reason,omitempty"`
	At     Place  `json:"at"`
}

// Usage is what the model critic spent.
type Usage struct {
	Model            string `json:"model,omitempty"`
	Prompt           string `json:"prompt,omitempty"`
	Requests         int    `json:"requests,omitempty"`
	CacheHits        int    `json:"cache_hits,omitempty"`
	PromptTokens     int    `json:"prompt_tokens,omitempty"`
	CachedTokens     int    `json:"cached_tokens,omitempty"`
	CompletionTokens int    `json:"completion_tokens,omitempty"`
	LatencyMS        int64  `json:"latency_ms,omitempty"`
}

// Plus returns the sum of two usages, under the later one's model if it has one.
func (u Usage) Plus(later Usage) Usage {
	if later.Model != "" {
		u.Model, u.Prompt = later.Model, later.Prompt
	}
	u.Requests += later.Requests
	u.CacheHits += later.CacheHits
	u.PromptTokens += later.PromptTokens
	u.CachedTokens += later.CachedTokens
	u.CompletionTokens += later.CompletionTokens
	u.LatencyMS += later.LatencyMS
	return u
}

// NewVerdict returns a verdict whose lists encode as [] rather than null.
func NewVerdict(id string, status Status) Verdict {
	return Verdict{
		ID: id, Status: status, Critics: []string{}, Gaps: []Gap{}, Resolved: []Gap{},
		Dropped: []Dropped{}, Excused: []Note{}, Unverifiable: []Note{}, Failed: []Failure{},
	}
}
