package critic

import "strings"

// Kind is a type of action, both as done (Action) and as owed (Expects).
type Kind string

// The kinds of action. Targets are paths unless said otherwise.
const (
	KindStage   Kind = "stage"   // stage names
	KindCover   Kind = "cover"   // items of Expects.Dimension
	KindCommand Kind = "command" // shell commands
	KindTool    Kind = "tool"    // tool names, or words of one; "a|b" accepts either

	KindRead    Kind = "read" // paths or URLs
	KindWrite   Kind = "write"
	KindDelete  Kind = "delete"
	KindSearch  Kind = "search"
	KindInstall Kind = "install"

	KindTest      Kind = "test"
	KindBuild     Kind = "build"
	KindLint      Kind = "lint"
	KindTypecheck Kind = "typecheck"
	KindFormat    Kind = "format"
	KindCI        Kind = "ci" // looking at the results of remote checks

	KindBranch      Kind = "branch"
	KindStageFiles  Kind = "git-add"
	KindCommit      Kind = "commit" // hashes
	KindPush        Kind = "push"
	KindMerge       Kind = "merge" // also a rebase or a pull
	KindPullRequest Kind = "pull-request"
	KindDeploy      Kind = "deploy"
	KindMessage     Kind = "message"
	KindDelegate    Kind = "delegate"
)

// The kinds that are only ever owed, because several actions would each do.
const (
	// KindCall is any call at all.
	KindCall Kind = "call"
	// KindCheck is any check or program run.
	KindCheck Kind = "check"
	// KindEvidence is a path, URL or command that a claim cites.
	KindEvidence Kind = "evidence"
)

// IsCheck reports whether an action of this kind passes or fails the code.
func (k Kind) IsCheck() bool {
	switch k {
	case KindTest, KindBuild, KindLint, KindTypecheck, KindFormat, KindCheck:
		return true
	default:
		return false
	}
}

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
	// Command is the simple command, or the tool's name, that did it. Wrappers and quotes
	// are left out, so that two spellings of one command are equal.
	Command string
	// Typed is a simple command as its script has it, or the name of a report.
	Typed   string
	Outcome Outcome
	Tests   Tally
	// Shown is what a test run's output says of its files. It is nil where it names none.
	Shown *ShownTests
	// Unrun is the line of output which says that a check, or a file of its tests, did not execute. A dry run has none.
	Unrun string
	// Partial is set on a run of some tests and on a read of some lines.
	Partial bool
	// Extensions limits a test run to the files that its runner can execute.
	Extensions []string
	// Lacks lists the checks that its kind usually includes and its program does not do, such as a build that checks no types.
	Lacks []Kind
	// Inert is set on an edit that cannot change a check's result.
	Inert bool
	// Opaque is set on a script or subagent whose work the record does not show.
	Opaque bool
	// Optional is set when its script could have ended as it did without it, and the output does not show that it ran.
	Optional bool
	// Conditional is set on an Optional action that could be skipped with nothing failing: in a branch, a loop or a background job.
	Conditional bool
	// OnlyAsks is set when the program did none of its work: it gave its help or version, or only asked about its argument.
	OnlyAsks bool
	// OnlyCopies is set when the program copies, packs or converts the files that it is given, and runs none.
	OnlyCopies bool
	// Missing is set when the program or tool does not exist.
	Missing bool
	// Setting is nil unless the command has one.
	Setting *Setting
	// Call is the call or command behind the action; nil for a stage's lists.
	Call *Call
	// Seq is its position in the timeline, from 1. Actions of one call share it.
	Seq    int
	At     Place
	Source Ref
}

// Setting is what makes one run of a command differ from another, beyond its words.
type Setting struct {
	// Dir is the folder that its script changed to.
	Dir string
	// Env holds the variables that its script set for it, as NAME=value.
	Env []string
	// Filters holds the arguments that leave some tests out, and Excluded the paths among them.
	Filters, Excluded []string
	// Shard counts from 1 to Shards, where the run took one share of the tests.
	Shard, Shards int
	// Shallow is set when the runner does not look inside folders.
	Shallow bool
}

// Ref names the element of the Record that an action came from.
type Ref struct {
	Stage int
	Field Field
	Index int
}

// Field is a list of a Stage. It is empty for the stage itself.
type Field string

// The parts of a stage that hold evidence.
const (
	FieldRead      Field = "read"
	FieldWrote     Field = "wrote"
	FieldArtifacts Field = "artifacts"
	FieldRan       Field = "ran"
	FieldReport    Field = "report"
	FieldEvents    Field = "events"
)

// Program is the first word of the action's command.
func (a *Action) Program() string {
	program, _, _ := strings.Cut(a.Command, " ")
	return program
}

// Ran reports whether the action really executed, however it ended.
func (a *Action) Ran() bool { return a.MayHaveWorked() || a.Outcome == Failed }

// IsEdit reports whether the action changed files in a way that could alter a check's result.
func (a *Action) IsEdit() bool {
	changes := a.Kind == KindWrite || a.Kind == KindDelete || a.Kind == KindMerge
	return changes && !a.Inert && a.MayHaveWorked()
}

// MayHaveWorked reports whether the action ran and is not known to have failed.
func (a *Action) MayHaveWorked() bool {
	return a.Outcome == Succeeded || a.Outcome == Unknown || a.Outcome == Running
}

// IsEvidence is false for a step that a pipeline's script may have skipped. An agent sees what its
// script did, but nobody watched a pipeline's. A write still counts, since a test that it wrote must be run.
func (a *Action) IsEvidence() bool {
	return !a.Conditional || a.Source.Field != FieldRan || a.Kind == KindWrite
}
