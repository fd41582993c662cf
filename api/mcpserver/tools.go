package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lacuna-critic/lacuna/critic"
)

type tools struct {
	api    http.Handler
	prompt func([]critic.Gap) string
}

func (t *tools) addTo(server *mcp.Server) {
	const reads, writes = true, false
	tool := func(name, title string, readOnly bool, description string) *mcp.Tool {
		return &mcp.Tool{Name: name, Title: title, Description: description, Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: readOnly, DestructiveHint: new(false), OpenWorldHint: new(false),
		}}
	}
	mcp.AddTool(server, tool("list_runs", "List runs", reads,
		"List the project's runs and shared agent sessions, newest first."), relay[runsInput](t))
	mcp.AddTool(server, tool("check_run", "Check a run", writes,
		"Get a run's verdict, or post a record and get its verdict. Only the status complete means that nothing is missing."),
		relay[checkInput](t))
	mcp.AddTool(server, tool("list_gaps", "List open gaps", reads,
		"List the project's open gaps, newest first."), relay[gapsInput](t))
	mcp.AddTool(server, tool("carry_forward", "What earlier runs left open", reads,
		"Say in a few dated lines what earlier runs and sessions left open."), t.carryForward)
	mcp.AddTool(server, tool("handoff_prompt", "Handoff prompt", reads,
		"Write open gaps as a prompt that hands them to another agent."), t.handoffPrompt)
	mcp.AddTool(server, tool("claim_gaps", "Claim gaps", writes,
		"Lease open gaps to work on. No one else gets them until the lease ends."), relay[claimInput](t))
	mcp.AddTool(server, tool("report_result", "Report a result", writes,
		"Report the work done for a gap, or why it could not be done. The next pass closes the gap if the work is evidence."),
		relay[reportInput](t))
}

// relay is a tool that is one call of the API, and answers with its JSON.
func relay[In input](t *tools) mcp.ToolHandlerFor[In, any] {
	return func(ctx context.Context, caller *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		answer, err := t.do(ctx, caller, in)
		if err != nil {
			return nil, nil, err
		}
		return nil, answer, nil
	}
}

// Page is the part of a tool's input that pages through a list.
type Page struct {
	Limit  int    `json:"limit,omitempty" jsonschema:"The most to return. Default: 20."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the page before."`
}

func (p Page) list(path string, filters url.Values) (request, error) {
	filters.Set("limit", strconv.Itoa(cmp.Or(p.Limit, 20)))
	filters.Set("cursor", p.Cursor)
	return request{method: http.MethodGet, path: path, query: filters}, nil
}

type runsInput struct {
	Status     string `json:"status,omitempty" jsonschema:"complete, incomplete, reviewing, waiting, unresolved or error."`
	Pipeline   string `json:"pipeline,omitempty"`
	Repository string `json:"repository,omitempty" jsonschema:"Only sessions of this repository, such as github.com/acme/shop."`
	Page
}

func (in runsInput) request() (request, error) {
	return in.list("/v1/runs", url.Values{"status": {in.Status}, "pipeline": {in.Pipeline}, "repository": {in.Repository}})
}

// Scope is the part of a tool's input that selects gaps.
type Scope struct {
	RunID    string `json:"run_id,omitempty"`
	Pipeline string `json:"pipeline,omitempty" jsonschema:"For shared agent sessions, their repository, such as github.com/acme/shop."`
	Category string `json:"category,omitempty" jsonschema:"A category of gap, such as claim-without-evidence."`
}

type gapsInput struct {
	Scope
	Page
}

func (in gapsInput) request() (request, error) {
	return in.list("/v1/gaps", url.Values{"state": {"open"}, "run_id": {in.RunID}, "pipeline": {in.Pipeline}, "category": {in.Category}})
}

type checkInput struct {
	RunID  string `json:"run_id,omitempty" jsonschema:"The run to get, or the id for a record that has none."`
	Record string `json:"record,omitempty" jsonschema:"The text of a run record, transcript or CI report to post."`
	Wait   string `json:"wait,omitempty" jsonschema:"How long to wait for a pass that is under way. Default: 30s."`
}

func (in checkInput) request() (request, error) {
	query := url.Values{"wait": {cmp.Or(in.Wait, "30s")}}
	switch {
	case in.Record != "":
		query.Set("id", in.RunID)
		return request{http.MethodPost, "/v1/runs", query, []byte(in.Record)}, nil
	case in.RunID != "":
		return request{http.MethodGet, "/v1/runs/" + url.PathEscape(in.RunID), query, nil}, nil
	default:
		return request{}, errors.New("give a run_id or a record")
	}
}

type claimInput struct {
	Scope
	Limit  int    `json:"limit,omitempty" jsonschema:"The most to claim. Default: 10."`
	Lease  string `json:"lease,omitempty" jsonschema:"How long the work may take, such as 15m. Default: the run's lease."`
	Worker string `json:"worker,omitempty" jsonschema:"A name to show for you."`
}

func (in claimInput) request() (request, error) {
	body, err := json.Marshal(in)
	return request{method: http.MethodPost, path: "/v1/gaps/claim", body: body}, err
}

type reportInput struct {
	GapID   string           `json:"gap_id"`
	Attempt int              `json:"attempt,omitempty" jsonschema:"The attempt that the claim gave."`
	Stages  []map[string]any `json:"stages,omitempty" jsonschema:"What you really did. A stage has a name, and any of: read and wrote (lists of paths), ran (a list of command, exit_code and output), covered (items by dimension), status, summary."` //nolint:lll // A struct tag cannot be split.
	Error   string           `json:"error,omitempty" jsonschema:"In place of stages: why the work could not be done."`
}

func (in reportInput) request() (request, error) {
	if in.GapID == "" {
		return request{}, errors.New("give a gap_id")
	}
	body, err := json.Marshal(struct {
		Attempt int              `json:"attempt,omitempty"`
		Stages  []map[string]any `json:"stages,omitempty"`
		Error   string           `json:"error,omitempty"`
	}{in.Attempt, in.Stages, in.Error})
	return request{method: http.MethodPost, path: "/v1/gaps/" + url.PathEscape(in.GapID) + "/result", body: body}, err
}
