package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
)

// earlierRun is an entry of a baseline folder: one file, or a folder of them.
type earlierRun struct {
	path     string
	files    []string
	modified time.Time
}

// readBaseline returns the profiles of a pipeline's complete runs in dir, newest first, leaving out the run made of the current files.
// It judges every run, oldest first, so that what was usual long ago is still expected. A run that it cannot judge becomes a warning.
func readBaseline(
	ctx context.Context, judge *critic.Critic, dir, pipeline string, current []string, waivers map[string]string,
) ([]critic.Profile, []critic.Warning, error) {
	runs, err := listEarlierRuns(dir)
	if err != nil {
		return nil, nil, err
	}
	var profiles []critic.Profile
	var warnings []critic.Warning
	for _, run := range slices.Backward(runs) {
		if slices.ContainsFunc(run.files, func(file string) bool { return isOneOf(file, current...) }) {
			continue
		}
		result, err := run.judge(ctx, judge, critic.Prior{Waivers: waivers, Baseline: profiles})
		if err != nil {
			warnings = append(warnings, critic.Warning{Message: "left out of the baseline: " + err.Error(), At: critic.Place{File: run.path}})
			continue
		}
		theirs := result.Verdict.Pipeline
		samePipeline := pipeline == "" || theirs == "" || critic.NormalName(pipeline) == critic.NormalName(theirs)
		// Gaps of the history rule do not disqualify a run: it may have had waivers for them, which this check was not given.
		incomplete := slices.ContainsFunc(result.Verdict.Gaps, func(gap critic.Gap) bool { return gap.Rule != critic.HistoryRule })
		if samePipeline && !incomplete && result.Verdict.Status != critic.StatusWaiting {
			profiles = append([]critic.Profile{result.Profile()}, profiles[:min(len(profiles), critic.BaselineRuns-1)]...)
		}
	}
	if len(profiles) == 0 {
		const message = "no complete earlier run of this pipeline, so history was not checked"
		warnings = append(warnings, critic.Warning{Message: message, At: critic.Place{File: dir}})
	}
	return profiles, warnings, nil
}

func (r earlierRun) judge(ctx context.Context, judge *critic.Critic, prior critic.Prior) (*critic.Result, error) {
	record, err := formats.ReadFiles(r.files...)
	if err != nil {
		return nil, err
	}
	return judge.Pass(ctx, record, prior)
}

// listEarlierRuns lists the runs in dir, newest first.
func listEarlierRuns(dir string) ([]earlierRun, error) {
	paths, err := visibleEntries(dir)
	if err != nil {
		return nil, err
	}
	var runs []earlierRun
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		run := earlierRun{path: path, files: []string{path}, modified: info.ModTime()}
		if info.IsDir() {
			if run.files, err = visibleEntries(path); err != nil {
				return nil, err
			}
		}
		if len(run.files) > 0 {
			runs = append(runs, run)
		}
	}
	// Longer names first puts run-10 after run-9 where an archive gave both one time.
	slices.SortFunc(runs, func(a, b earlierRun) int {
		return cmp.Or(b.modified.Compare(a.modified), cmp.Compare(len(b.path), len(a.path)), cmp.Compare(b.path, a.path))
	})
	return runs, nil
}

func visibleEntries(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}
