package critic

// Role says who an event of a conversation came from.
type Role string

// The roles of a conversation. Only RoleHuman and RoleAgent can create an obligation.
const (
	// RoleHuman is what a person typed, without anything that the client wrapped around it.
	RoleHuman Role = "human"
	// RoleAgent is prose that the agent showed. Hidden reasoning is left out.
	RoleAgent Role = "agent"
	// RoleCall is a tool call with its result.
	RoleCall Role = "call"
	// RoleNotice is machine text that is evidence only: hook output, a subagent's
	// report, a task notification, a compaction summary, Lacuna's own feedback.
	RoleNotice Role = "notice"
	// RoleBrief is an instruction that no person typed: an approved plan, an
	// expanded slash command or skill, a parent agent's prompt.
	RoleBrief Role = "brief"
	// RoleAttachment is a file that the client put in the agent's context. Text is its path.
	RoleAttachment Role = "attachment"
	// RoleInterrupt marks the human, or a client error, cutting a turn short.
	RoleInterrupt Role = "interrupt"
)

// Event is one step of a conversation, in file order.
type Event struct {
	Role  Role   `json:"role"`
	Text  string `json:"text,omitempty"`
	Call  *Call  `json:"call,omitempty"`
	Model string `json:"model,omitempty"`
	// Subagent is set on a subagent's events, which follow the call that
	// launched it. They are evidence only.
	Subagent bool `json:"subagent,omitempty"`
	// MidTurn is set on what the human said while the agent was working: a
	// queued prompt, the reason for refusing a tool, the answer to a question tool.
	MidTurn bool `json:"mid_turn,omitempty"`
	// Abandoned is set on a branch that the human rewound. Its calls did happen,
	// but its words owe nothing.
	Abandoned bool  `json:"abandoned,omitempty"`
	At        Place `json:"at,omitzero"`
}

// CallStatus is what the client recorded of a call's end.
type CallStatus string

// The ends of a call.
const (
	// CallUnknown means that no result was recorded.
	CallUnknown CallStatus = ""
	// CallOK means that it returned and the client flagged no error.
	CallOK CallStatus = "ok"
	// CallError means that it ran and failed.
	CallError CallStatus = "error"
	// CallRejected means that it never ran: an invalid input, a failed edit, a cancelled sibling.
	CallRejected CallStatus = "rejected"
	// CallDenied means that the human or a permission rule refused it.
	CallDenied CallStatus = "denied"
	// CallRunning means that it went to the background and its end was not recorded.
	CallRunning CallStatus = "running"
)

// Call is a tool call. A later poll or notification of a background job is
// folded into the call that started it.
type Call struct {
	// Tool is the tool's name as the client wrote it.
	Tool string `json:"tool"`
	// Input is the arguments as a JSON object, or the raw text of a free-form
	// tool such as apply_patch.
	Input    string     `json:"input,omitempty"`
	Output   string     `json:"output,omitempty"`
	Status   CallStatus `json:"status,omitempty"`
	ExitCode *int       `json:"exit_code,omitempty"`
	Dir      string     `json:"dir,omitempty"`
	// Background is set on a call that returned before its work ended.
	Background bool `json:"background,omitempty"`
	// ByHuman is set on a command that the human ran.
	ByHuman bool `json:"by_human,omitempty"`
	// Followed is set on a call that launched a subagent whose events are in the record.
	Followed bool `json:"followed,omitempty"`
	// CutOff is set on a call whose subagent was stopped before it gave its report.
	CutOff bool `json:"cut_off,omitempty"`
	// Partial is set where the client recorded that a read returned only part of its file.
	Partial bool `json:"partial,omitempty"`
}

// Exit is the call's exit code, or 0 if none was recorded.
func (c *Call) Exit() int {
	if c.ExitCode == nil {
		return 0
	}
	return *c.ExitCode
}
