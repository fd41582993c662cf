package critic

// Record is one run, whatever format it arrived in. Its JSON form is what the
// service stores, so a field may be added but never renamed or retyped.
type Record struct {
	ID       string   `json:"id,omitempty"`
	Pipeline string   `json:"pipeline,omitempty"`
	Goal     string   `json:"goal,omitempty"`
	Format   string   `json:"format,omitempty"`
	Declared Declared `json:"declared,omitzero"`
	Stages   []Stage  `json:"stages,omitempty"`
	// Context is free text and unknown keys. Only the model reads it.
	Context  string    `json:"context,omitempty"`
	Session  Session   `json:"session,omitzero"`
	Warnings []Warning `json:"warnings,omitempty"`
}

// Place is where something stands in the input.
type Place struct {
	// File is set only when a record was read from several files.
	File string `json:"file,omitempty"`
	// Line is 1-based; 0 means that the input has no such line.
	Line    int    `json:"line,omitempty"`
	Pointer string `json:"pointer,omitempty"`
	// Time is RFC 3339.
	Time string `json:"time,omitempty"`
}

// Warning is a part of the input that could not be read. The rest is still judged.
type Warning struct {
	Message string `json:"message"`
	At      Place  `json:"at,omitzero"`
}

// Session identifies the agent session that a transcript came from.
type Session struct {
	ID     string `json:"id,omitempty"`
	Dir    string `json:"dir,omitempty"`
	Branch string `json:"branch,omitempty"`
	// FirstMessage is the id of the conversation's first message, which its forks share.
	FirstMessage string `json:"first_message,omitempty"`
	// Planning is set where the transcript ends in a mode that lets the agent only plan.
	Planning bool `json:"planning,omitempty"`
}

// StageStatus says whether a stage ran.
type StageStatus string

// The statuses of a stage. Readers map synonyms onto these.
const (
	StageSuccess StageStatus = "success"
	StageFailed  StageStatus = "failed"
	StageSkipped StageStatus = "skipped"
	StageNotRun  StageStatus = "not-run"
	StageRunning StageStatus = "running"
)

// Stage is one step of a run. A transcript is one successful stage with Events.
// The same Name and Key again is a retry; another Key is a shard.
type Stage struct {
	Name      string              `json:"name,omitempty"`
	Key       string              `json:"key,omitempty"`
	Status    StageStatus         `json:"status"`
	Reason    string              `json:"reason,omitempty"`
	Summary   Text                `json:"summary,omitzero"`
	By        string              `json:"by,omitempty"`
	Read      []Text              `json:"read,omitempty"`
	Wrote     []Text              `json:"wrote,omitempty"`
	Artifacts []Text              `json:"artifacts,omitempty"`
	Ran       []Command           `json:"ran,omitempty"`
	Report    *TestReport         `json:"report,omitempty"`
	Covered   map[string]Coverage `json:"covered,omitempty"`
	Claims    []Claim             `json:"claims,omitempty"`
	Events    []Event             `json:"events,omitempty"`
	// CutAt is the number of its file's last line, where that could not be read.
	CutAt int `json:"cut_at,omitempty"`
	// Answers is the id of the gap that a worker did this stage for. Only the loop sets it.
	Answers string `json:"answers,omitempty"`
	// Revision is the one that first had the stage or, with Answers, the one at which its gap went out. Only the loop sets it.
	Revision int `json:"-"`
	// Needs names the stages that must run before this one.
	Needs []string `json:"needs,omitempty"`
	// Found holds what a look at the checkout showed: the test files that executed, and the files that were written.
	Found map[Kind][]string `json:"found,omitempty"`
	At    Place             `json:"at,omitzero"`
}

// StageID is the same for a stage and its retries.
type StageID struct{ Name, Key string }

// NewStageID folds a stage's name and key, so that their spelling does not matter.
func NewStageID(name, key string) StageID { return StageID{NormalName(name), NormalItem(key)} }

// ID is the same for the stage and its retries.
func (s *Stage) ID() StageID { return NewStageID(s.Name, s.Key) }

// Ended reports whether the stage ran to an end, whether it succeeded or failed.
func (s *Stage) Ended() bool { return s.Status == StageSuccess || s.Status == StageFailed }

// Idle reports whether the stage is listed and did not run.
func (s *Stage) Idle() bool { return s.Status == StageSkipped || s.Status == StageNotRun }

// SamePost reports whether two stages arrived together: in one revision, or in one result for a gap.
func (s *Stage) SamePost(other *Stage) bool {
	return s.Revision == other.Revision && s.Answers == other.Answers
}

// Text is a string of the record, with its place.
type Text struct {
	Value string `json:"value"`
	At    Place  `json:"at,omitzero"`
}

// Command is a shell command that a stage ran.
type Command struct {
	Command  string `json:"command"`
	ExitCode *int   `json:"exit_code,omitempty"`
	Output   string `json:"output,omitempty"`
	At       Place  `json:"at,omitzero"`
}

// Claim is an assertion with the paths, URLs or commands said to back it.
type Claim struct {
	Text     string   `json:"text"`
	Evidence []string `json:"evidence,omitempty"`
	At       Place    `json:"at,omitzero"`
}
