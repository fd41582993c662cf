package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/internal/agent"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
	"github.com/lacuna-critic/lacuna/internal/agent/view"
	"github.com/lacuna-critic/lacuna/internal/report"
)

// sessionFilters is the flags that select sessions for scan and stats.
type sessionFilters struct {
	repo, host, model, since, until string
}

func (f *sessionFilters) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.repo, "repo", "", "only the repository that holds `DIR`, with its other work trees")
	flags.StringVar(&f.host, "host", "", "only one `HOST`: "+strings.Join(host.Names(host.All), ", "))
	flags.StringVar(&f.model, "model", "", "only models whose name holds `TEXT`")
	flags.StringVar(&f.since, "since", "", "only sessions active since `TIME`: 12h, 7d, 2w or 2026-12-01")
	flags.StringVar(&f.until, "until", "", "only sessions begun by `TIME`; a date includes its day")
}

func (f *sessionFilters) query(paths []string) (q agent.Query, err error) {
	q.Paths, q.Model = paths, f.model
	if f.repo != "" {
		if q.Dir, err = filepath.Abs(f.repo); err != nil {
			return q, err
		}
	}
	if f.host != "" {
		if q.Host, err = host.Named(f.host, host.All); err != nil {
			return q, err
		}
	}
	if q.Since, err = parseMoment(f.since, 0); err != nil {
		return q, fmt.Errorf("--since %s: %w", f.since, err)
	}
	if q.Until, err = parseMoment(f.until, 1); err != nil {
		return q, fmt.Errorf("--until %s: %w", f.until, err)
	}
	if !q.Until.IsZero() && q.Until.Before(q.Since) {
		return q, fmt.Errorf("--until %s is before --since %s", f.until, f.since)
	}
	return q, nil
}

// parseMoment reads an age, a time, or a local date, to which it adds days.
func parseMoment(text string, days int) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	if date, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		return date.AddDate(0, 0, days), nil
	}
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		return moment, nil
	}
	// There is no "m", which could be minutes or months.
	unit := map[string]time.Duration{"h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}[strings.ToLower(text[len(text)-1:])]
	if count, err := strconv.ParseUint(text[:len(text)-1], 10, 13); err == nil && unit != 0 {
		return time.Now().Add(-time.Duration(count) * unit), nil
	}
	return time.Time{}, errors.New("give an age in hours, days or weeks (12h, 7d, 2w), a date (2026-12-01) or an RFC 3339 time")
}

// unreadableShown keeps a folder of other files from burying the report.
const unreadableShown = 5

func (f *sessionFilters) scan(cmd *cobra.Command, paths []string) (view.View, error) {
	q, err := f.query(paths)
	if err != nil {
		return view.View{}, err
	}
	a, err := newAgent()
	if err != nil {
		return view.View{}, err
	}
	if isTerminalStream(cmd.ErrOrStderr()) {
		q.Progress = view.Progress(cmd.ErrOrStderr(), "Reading sessions", 300*time.Millisecond)
	}
	defer makeHeapRoom(largeRoom)()
	history, err := a.Scan(cmd.Context(), q)
	if err != nil {
		return view.View{}, err
	}
	for _, cause := range history.Unreadable[:min(len(history.Unreadable), unreadableShown)] {
		fmt.Fprintln(cmd.ErrOrStderr(), "lacuna: skipped", report.Line(cause.Error()))
	}
	if more := len(history.Unreadable) - unreadableShown; more > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "lacuna: skipped %d more\n", more)
	}
	if len(history.Sessions) == 0 {
		// A repository that has been deleted may still have sessions, so this is asked only now.
		if _, err := os.Stat(cmp.Or(f.repo, ".")); err != nil {
			return view.View{}, fmt.Errorf("--repo %s: no such folder", f.repo)
		}
		if len(history.Unreadable) > 0 {
			return view.View{}, errors.New("no session could be read")
		}
	}
	return view.View{History: history, Agent: a, Paths: paths, Color: wantsColor(cmd.OutOrStdout())}, nil
}
