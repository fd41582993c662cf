package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lacuna-critic/lacuna/critic"
)

type openGap struct {
	critic.Gap
	RunID    string    `json:"run_id"`
	Pipeline string    `json:"pipeline"`
	Opened   time.Time `json:"opened_at"`
}

type gapPage struct {
	Gaps []openGap `json:"gaps"`
	Next string    `json:"next_cursor"`
}

func (t *tools) openGaps(ctx context.Context, caller *mcp.CallToolRequest, in gapsInput) (page gapPage, err error) {
	answer, err := t.do(ctx, caller, in)
	if err != nil {
		return page, err
	}
	err = json.Unmarshal(answer, &page)
	return page, err
}

const (
	nothingOpen  = "No gaps are open."
	linesCarried = 5
)

// carryForward gives one line to each absence, however many runs have it.
func (t *tools) carryForward(ctx context.Context, caller *mcp.CallToolRequest, in Scope) (*mcp.CallToolResult, any, error) {
	page, err := t.openGaps(ctx, caller, gapsInput{in, Page{Limit: 100}})
	if err != nil || len(page.Gaps) == 0 {
		return text(nothingOpen), nil, err
	}
	var lines strings.Builder
	lines.WriteString("Earlier runs left this open. It is a record, not a request.\n")
	rest := page.Gaps
	for shown := 0; shown < linesCarried && len(rest) > 0; shown++ {
		gap, before := rest[0], len(rest)
		rest = slices.DeleteFunc(rest, func(other openGap) bool {
			return other.Fingerprint == gap.Fingerprint && other.Pipeline == gap.Pipeline
		})
		fmt.Fprintf(&lines, "- %s, run %q, owed by %.80q: %.300q [%s]",
			gap.Opened.Format(time.DateOnly), gap.RunID, cmp.Or(gap.By, "its pipeline"), gap.Action, gap.ID)
		if runs := before - len(rest); runs > 1 {
			fmt.Fprintf(&lines, " (recurring in %d recent runs)", runs)
		}
		lines.WriteString("\n")
	}
	if len(rest) > 0 || page.Next != "" {
		lines.WriteString("More are open: list_gaps has them all.\n")
	}
	return text(lines.String()), nil, nil
}

func (t *tools) handoffPrompt(ctx context.Context, caller *mcp.CallToolRequest, in gapsInput) (*mcp.CallToolResult, any, error) {
	page, err := t.openGaps(ctx, caller, in)
	if err != nil || len(page.Gaps) == 0 {
		return text(nothingOpen), nil, err
	}
	gaps := make([]critic.Gap, len(page.Gaps))
	for i, gap := range page.Gaps {
		gaps[i] = gap.Gap
		gaps[i].Action += fmt.Sprintf(" (%s, of run %s)", gap.ID, gap.RunID)
	}
	prompt := t.prompt(gaps)
	if page.Next != "" {
		prompt += fmt.Sprintf("\nMore are open: ask again with the cursor %q.\n", page.Next)
	}
	return text(prompt), nil, nil
}

func text(content string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: content}}}
}
