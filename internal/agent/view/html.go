package view

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/internal/agent"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// HTML writes the history as one page that needs no server and loads nothing.
func (v View) HTML(w io.Writer) error {
	models := v.Stats()
	widest := 0.05
	for _, m := range models {
		if m.Total.DropRate != nil {
			widest = max(widest, m.Total.DropRate.High)
		}
	}
	page, err := template.New("page").Funcs(template.FuncMap{
		"count": count, "percent": percent, "noun": noun, "outcome": outcomeOf, "detail": detail,
		"moment": moment, "standing": standing, "host": host.Title, "join": strings.Join, "owed": owed, "spans": spans,
		"judge": judge, "closedLater": closedLater, "dismissal": v.dismissal,
		"line":     v.Agent.Line,
		"path":     func(path string) string { return v.Agent.Line(v.short(path)) },
		"name":     func(path string) string { return v.Agent.Line(filepath.Base(path)) },
		"handoff":  func(gap *agent.Gap) string { return v.Agent.Handoff([]*agent.Gap{gap}) },
		"along":    func(rate float64) string { return fmt.Sprintf("%.1f%%", 100*rate/widest) },
		"headline": func(gap *agent.Gap) string { return strings.TrimSuffix(gap.Action, ": "+gap.Quote) },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	err = page.Execute(out, map[string]any{
		"History": v.History, "Total": v.Tally(), "Models": models, "RankingNote": rankingNote(models),
		"ClosedLater": v.countClosedLater(), "Owing": v.owing(),
		"Handoff": v.Agent.Handoff(v.Gaps), "Written": time.Now(),
		"Style": template.CSS(pageStyle), "Script": template.JS(pageScript),
		// Only these two may run, so text that escaped its quoting would still be inert.
		"Policy": fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s",
			source(pageStyle), source(pageScript)),
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// span is a run of prose, or of code between backticks.
type span struct {
	Text string
	Code bool
}

func spans(text string) []span {
	var all []span
	parts := strings.Split(text, "`")
	if len(parts)%2 == 0 {
		return []span{{Text: text}}
	}
	for i, part := range parts {
		all = append(all, span{part, i%2 == 1})
	}
	return all
}

// source names inline content in a content security policy.
func source(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
