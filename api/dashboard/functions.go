package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

// functions are the templates' helpers. None returns markup: every text is escaped by its template.
func functions() template.FuncMap {
	return template.FuncMap{
		"asset":     func(name string) string { return "/assets/" + name + "?v=" + assetVersion() },
		"runPath":   runPath,
		"gapPath":   gapPath,
		"query":     withQuery,
		"segment":   url.PathEscape,
		"isSession": queue.IsSession,
		"count":     func(n int) string { return humanize.Comma(int64(n)) },
		"plural":    plural,
		"percent":   percent,
		"ago":       ago,
		"millis":    func(n int64) time.Duration { return time.Duration(n) * time.Millisecond },
		"clip":      func(limit int, text string) string { return critic.Clip(plain(text), limit) },
		"plain":     plain,
		"version":   versionOf,
		"runTone":   runTone,
		"sentence":  sentence,
		"words":     func(name any) string { return sentence(strings.ReplaceAll(fmt.Sprint(name), "-", " ")) },
		"tone":      tone,
		"spans":     codeSpans,
		"contains":  strings.Contains,
		"span":      shortSpan,
		"title":     title,
		"join":      strings.Join,
		"has":       slices.Contains[[]string],
		"list":      func(items ...any) []any { return items },
		"minus":     func(a, b int) int { return a - b },
		"plus":      func(a, b int) int { return a + b },
		"colour":    func(category any) int { return slices.Index(critic.Categories, critic.Category(fmt.Sprint(category))) },
	}
}

func plural(n int, noun string) string { return english.Plural(n, noun, noun+"s") }

// percent rounds so that only none is 0 and only all is 100.
func percent(part, whole int) int {
	switch {
	case part <= 0 || whole <= 0:
		return 0
	case part >= whole:
		return 100
	}
	return min(max(int(100*float64(part)/float64(whole)+0.5), 1), 99)
}

func ago(at time.Time) string {
	if since := time.Since(at); since > -time.Second && since < time.Minute {
		return "just now"
	}
	return humanize.Time(at)
}

// shortSpan writes 24h0m0s as 24h.
func shortSpan(span store.Duration) string {
	return strings.Replace(strings.Replace(span.String(), "m0s", "m", 1), "h0m", "h", 1)
}

// generatedIDLength is the length from which an id is probably a UUID or a hash, and so makes a worse title than a file's name.
const generatedIDLength = 30

func title(run *store.Run) string {
	if id, isSession := strings.CutPrefix(run.ID, queue.SessionPrefix); isSession {
		return "Session " + id
	}
	name := run.ID
	if len(run.ID) >= generatedIDLength {
		name = cmp.Or(run.Files, run.ID)
	}
	return cmp.Or(strings.TrimSpace(plain(run.Goal)), name)
}

// runTone keeps a run that is complete, but has a failed stage, from looking like a success.
func runTone(run *store.Run) string {
	if run.Status == critic.StatusComplete && run.Loop.FailedStages > 0 {
		return "met"
	}
	return tone(run.Status)
}

// terminalCodes matches the sequences that colour a terminal, move its cursor, or set a title or link.
var terminalCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*\a?|[ -/]*[0-~])?`)
})

// plain takes a terminal's codes out of a program's output.
func plain(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalCodes().ReplaceAllString(text, "")
}

func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// tone names the colour and icon of any status or state.
func tone(state any) string {
	switch text := fmt.Sprint(state); text {
	case "complete", "success", "closed", "succeeded", "delivered", "ok", "exit 0":
		return "good"
	case "incomplete", "gap", "queued", "dispatched", "reported", "noted", "not-run":
		return "gap"
	case "unresolved", "error", "failed", "rejected", "denied":
		return "bad"
	case "reviewing", "waiting", "running", "pending", "provisional":
		return "busy"
	case "discharged", "unknown", "hollow":
		return "met"
	case "unverifiable":
		return "unsure"
	default:
		if strings.HasPrefix(text, "exit ") {
			return "bad"
		}
		return "aside"
	}
}

// span is a stretch of text that a template may set apart.
type span struct {
	Text   string
	Marked bool
}

// codeSpans marks what the critic put between backticks.
func codeSpans(text string) (spans []span) {
	parts := strings.Split(text, "`")
	if len(parts)%2 == 0 {
		return []span{{Text: text}}
	}
	for i, part := range parts {
		spans = append(spans, span{part, i%2 == 1})
	}
	return spans
}
