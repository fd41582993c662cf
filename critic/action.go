package critic

// Kind is a type of action, both as done (Action) and as owed (Expects).
type Kind string

// The kinds of action. Targets are given where they are not paths.
const (
	KindStage   Kind = "stage"   // stage names
	KindCover   Kind = "cover"   // items of Expects.Dimension
	KindCommand Kind = "command" // shell commands
	KindTool    Kind = "tool"    // tool names, or the words of one

	KindRead   Kind = "read" // paths or URLs
	KindWrite  Kind = "write"
	KindDelete Kind = "delete"
	KindSearch Kind = "search"

	KindTest      Kind = "test"
	KindBuild     Kind = "build"
	KindLint      Kind = "lint"
	KindTypecheck Kind = "typecheck"
	KindFormat    Kind = "format"

	KindCommit      Kind = "commit"
	KindPush        Kind = "push"
	KindMerge       Kind = "merge"
	KindPullRequest Kind = "pull-request"
	KindDeploy      Kind = "deploy"
	KindMessage     Kind = "message"
	KindDelegate    Kind = "delegate"
)

// Outcome is how an action ended, judged from its output as well as its exit code.
type Outcome string

// The outcomes of an action.
const (
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
	// Hollow means that it collected nothing, skipped everything or was a dry run.
	Hollow Outcome = "hollow"
	// Unknown means that it ran and the record does not show how it ended.
	Unknown Outcome = "unknown"
	Running Outcome = "running"
	// NeverRan means that it was rejected, or its program or tool does not exist.
	NeverRan Outcome = "never-ran"
	// Denied means that the human refused it.
	Denied Outcome = "denied"
)

// Action is one thing that was done: an entry of the ledger.
type Action struct {
	Kind    Kind
	Targets []string
	// Command is the simple command, or the tool's name, that did it.
	Command string
	Outcome Outcome
	Tests   Tally
	// Partial is set on a run of some tests and on a read of some lines.
	Partial bool
	// Seq is its position in the timeline, from 1. Actions of one call share it.
	Seq    int
	At     Place
	Source Ref
}

// Ref names the element of the Record that an action came from.
type Ref struct {
	Stage int
	Field Field
	Index int
}

// Field is a list of a Stage.
type Field string

// The parts of a stage that hold evidence.
const (
	FieldStage     Field = ""
	FieldRead      Field = "read"
	FieldWrote     Field = "wrote"
	FieldArtifacts Field = "artifacts"
	FieldRan       Field = "ran"
	FieldReport    Field = "report"
	FieldEvents    Field = "events"
)
